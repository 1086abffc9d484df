"""A PDF's lines, grouped into paragraphs, code and tables."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from statistics import median
from typing import Literal, NamedTuple

from bertchunker.reading.pdf.grids import find_tables
from bertchunker.reading.pdf.ordering import Line
from bertchunker.reading.wrapping import LEADER, ends_sentence, runs_on
from bertchunker.text.patterns import CAPTION, LIST_ITEM

LARGE = 1.12  # times the size of the body
LABEL_LINE = re.compile(r"(?:[^\W\d]+ |第 ?)?(?:\d{1,2}|[IVX]{1,5}|[A-Z])(?: ?章)?\.?")
SECTION_NUMBER = re.compile(r"((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.?\s+(?=[^\W\d])")

_NEARBY_LINES = 4
_MOST_ASIDES = 12
_LONGEST_VALUE = 25  # characters
_PARAGRAPH_GAP = 1.25  # times the usual distance between lines


class Part(NamedTuple):
    """Lines that belong together."""

    kind: Literal["text", "code", "table", "rows", "heading"]
    lines: Sequence[Line]
    page: int
    breaks: frozenset[int] = frozenset()
    """In a text, the lines that the author ended. The margin ended the others."""
    rows: Sequence[Sequence[str]] = ()
    level: int = 0


class Body(NamedTuple):
    """The type of most of a document."""

    size: float
    is_bold: bool
    is_monospaced: bool
    leading: float  # the distance between lines, in ems

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Body:
        """Measure it."""
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        [(size, _)] = sizes.most_common(1)
        own = [line for line in lines if line.size == size]
        steps = sorted((a.y - b.y) / size for a, b in pairwise(own) if 0.8 < (a.y - b.y) / size < 3)
        return cls(
            size,
            2 * sum(line.is_bold for line in own) > len(own),
            5 * sum(line.is_monospaced for line in lines) > 4 * len(lines),
            steps[len(steps) // 4] if steps else 1.2,
        )

    def stands_out(self, line: Line) -> bool:
        """Tell whether a line is larger or bolder."""
        is_bolder = line.is_bold and not self.is_bold and line.size > 0.9 * self.size
        return is_bolder or line.size > LARGE * self.size


def find_parts(lines: Sequence[Line], body: Body) -> list[Part]:
    """Group lines, in their order."""
    parts: list[Part] = []
    done = 0
    for start, stop, rows in find_tables(lines):
        # Two columns without a header are more often terms and their definitions.
        has_values = median(len(row[-1]) for row in rows) < _LONGEST_VALUE
        is_table = len(rows) > 1 and (len(rows[0]) > 2 or lines[start].is_bold or has_values)
        parts += _paragraphs(lines[done:start], body)
        parts.append(
            Part("table" if is_table else "rows", lines[start:stop], lines[start].page, rows=rows)
        )
        done = stop
    return [*parts, *_paragraphs(lines[done:], body)]


def without_interruptions(parts: list[Part], body: Body) -> Iterator[Part]:
    """Make a sentence whole that footnotes, a caption or a table interrupt. Each keeps its page."""
    waiting = parts[::-1]
    while waiting:
        part = waiting.pop()
        last, following = part.lines[-1], waiting[-_MOST_ASIDES:][::-1]
        is_open = part.kind == "text" and last.size == body.size and not ends_sentence(last.text)
        asides = list(takewhile(lambda other: _is_aside(other, body), following)) if is_open else []
        rest = following[len(asides)] if 0 < len(asides) < len(following) else None
        if (
            rest
            and rest.kind == "text"
            and rest.lines[0].text[0].islower()
            and len(last.text) > _LONGEST_VALUE
        ):
            before = [each for each in asides if each.lines[-1].page == part.page]
            after = [each for each in asides if each.page == rest.lines[-1].page != part.page]
            if len(before) + len(after) == len(asides):
                breaks = part.breaks | {len(part.lines) + n for n in rest.breaks}
                whole = part._replace(lines=[*part.lines, *rest.lines], breaks=breaks)
                waiting[-len(asides) - 1 :] = [*after[::-1], whole]
                yield from before
                continue
        yield part


def _is_aside(part: Part, body: Body) -> bool:
    first = part.lines[0]
    is_slight = (
        first.size < 0.95 * body.size
        or CAPTION.match(first.text)
        or (len(part.lines) == 1 and not first.text[0].islower() and not ends_sentence(first.text))
    )
    return part.kind != "heading" and (part.kind != "text" or bool(is_slight))


def _paragraphs(lines: Sequence[Line], body: Body) -> Iterator[Part]:
    joints = [_joint(lines, index, body) for index in range(1, len(lines))]
    starts = [0, *(index for index, joint in enumerate(joints, 1) if joint == "paragraph")]
    parts = []
    for start, stop in pairwise([*starts, len(lines)] if lines else []):
        own = lines[start:stop]
        is_code = not body.is_monospaced and all(line.is_monospaced for line in own)
        breaks = frozenset(n for n, joint in enumerate(joints[start : stop - 1]) if joint == "line")
        parts.append(Part("code" if is_code else "text", own, own[0].page, breaks))
    for kind, run in groupby(parts, lambda part: part.kind):
        if kind == "code":
            code = [line for part in run for line in part.lines]
            yield Part("code", code, code[0].page)
        else:
            yield from run


def _joint(lines: Sequence[Line], index: int, body: Body) -> Literal["wrap", "line", "paragraph"]:
    """Say what comes between a line and the one before it."""
    above, line = lines[index - 1], lines[index]
    size = max(above.size, line.size)
    drop = (above.y - line.y) / size
    is_below = above.page == line.page and drop > -1 and line.left < above.right + size
    is_full = _is_full(lines, index)
    is_like = min(above.size, line.size) * LARGE > size
    is_prominent = body.stands_out(above), body.stands_out(line)
    is_code = not body.is_monospaced and (above.is_monospaced or line.is_monospaced)
    if not is_below:  # It opens a page or a column.
        is_like &= not is_code and not any(is_prominent)
        is_full &= above.size == line.size
        return "wrap" if is_like and runs_on(above.text, line.text, is_full) else "paragraph"
    is_finished = ends_sentence(above.text)
    goes_on = line.text[0].islower() and not is_finished and not LIST_ITEM.match(line.text)
    if drop > body.leading * (1.6 if goes_on and is_full and not is_code else _PARAGRAPH_GAP):
        return "paragraph"
    if is_code and above.is_monospaced == line.is_monospaced:
        return "line"
    if is_code:
        is_inline = is_full and not is_finished and line.left < above.left + size
        return "wrap" if is_inline else "paragraph"
    if goes_on and is_full:
        return "wrap"
    if not is_like or (is_prominent[0] != is_prominent[1] and (is_finished or not is_full)):
        return "paragraph"
    if all(is_prominent) and (is_full or not is_finished or size > LARGE * body.size):
        is_next = SECTION_NUMBER.match(line.text) or abs(line.size - above.size) > size / 25
        return "paragraph" if is_next else "wrap"
    if LEADER.search(above.text) or (above.cells and line.cells):
        return "line"
    if LIST_ITEM.match(line.text) and (
        is_finished or not is_full or line.text[0] not in "-–(0123456789"
    ):
        return "paragraph"
    if is_finished and (not is_full or _is_indented(lines, index)):
        return "paragraph"
    return "wrap" if is_full else "line"


def _is_full(lines: Sequence[Line], index: int) -> bool:
    """Tell whether the first word of a line would not have fitted on the line before."""
    above, line = lines[index - 1], lines[index]
    margin = max(
        other.right
        for other in lines[max(0, index - _NEARBY_LINES) : index + _NEARBY_LINES]
        if other is above or abs(other.left - above.left) < 4 * above.size
    )
    word = min(len(line.text.partition(" ")[0]), 30)
    is_wide = above.right - above.left > 12 * above.size
    # A small letter shows that the sentence goes on, however ragged the margin is.
    play = (margin - above.left) / 4 if line.text[0].islower() else 0
    return is_wide and above.right + max(play, (0.6 * word + 2) * above.size) > margin


def _is_indented(lines: Sequence[Line], index: int) -> bool:
    above, line, *below = lines[index - 1 : index + 2]
    return all(line.left - other.left > 0.8 * line.size for other in (above, *below)) and (
        not LIST_ITEM.match(above.text)
    )
