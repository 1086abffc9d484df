"""Headings of a PDF without an outline, from their type or else their text.

A false heading mislabels all that follows it, so a doubtful line stays a paragraph.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from bertchunker.reading.pdf.flow import LABEL_LINE, LARGE, SECTION_NUMBER, Body, Part
from bertchunker.reading.pdf.ordering import Line
from bertchunker.reading.wrapping import LEADER, ends_sentence
from bertchunker.text.patterns import CAPTION
from bertchunker.text.plain_headings import read_number

_LONGEST = 160
_MOST_IN_A_ROW = 4
_DIVISION = re.compile(
    r"(part|chapter|appendix|article|item|section) (?:\d+[A-Z]?|[IVX]+|[A-Z])\b", re.I
)
_DIVISIONS = "part", "chapter", "appendix", "article", "item", "section"
_RUN_IN = re.compile(r"[\"“]?([A-Z][A-Z'\"”&, -]{2,40}?)[\"”]?[:.]+ (?=\W*[A-Z][a-z ])")

_Rank = tuple[float, ...]


def with_headings(parts: Sequence[Part], body: Body) -> list[Part]:
    """Return the parts, with those that are headings marked."""
    parts = list(_with_labels_joined(parts, body))
    chosen = _followed_by_text(parts, [_is_prominent(part, body) for part in parts], body)
    if len(chosen) < 3:  # Perhaps only the title has a type of its own.
        flags = [_is_worded_as_heading(p) and not _is_listed(parts, n) for n, p in enumerate(parts)]
        worded = _followed_by_text(parts, flags, body)
        chosen |= worded if len(worded) > 1 else set()
    ranks = {index: _rank(parts[index], body) for index in chosen}
    if (title := title_part(parts, body)) is not None:
        ranks = _under_title(ranks, title, parts, body)
    opened: list[int] = []
    for index in sorted(ranks):
        outer = (n for n in opened if ranks[n] < ranks[index])
        opened = [*(n for n in outer if _may_hold(parts[n], parts[index])), index]
        parts[index] = parts[index]._replace(kind="heading", level=len(opened))
    return list(_with_run_in_headings(parts))


def _may_hold(outer: Part, inner: Part) -> bool:
    """Tell whether their numbers agree. Section 3.1 is not in chapter 2, though 3 be missing."""
    ours, theirs = read_number(text_of(outer)), read_number(text_of(inner))
    return not (ours and theirs[1:]) or theirs[:-1][: len(ours)] == ours


def _with_labels_joined(parts: Sequence[Part], body: Body) -> Iterator[Part]:
    """Join "Chapter 2", or a firm's name above each of its statements, to the title under it."""
    tops = {n for n, part in enumerate(parts) if n == 0 or parts[n - 1].page < part.page}
    uses = Counter(text_of(parts[index]) for index in tops)

    def is_label(index: int) -> bool:
        part, following = parts[index : index + 2]
        if not (
            part.kind == "text" and body.stands_out(part.lines[0]) and _is_above(part, following)
        ):
            return False
        is_number = (
            LABEL_LINE.fullmatch(text_of(part)) and part.lines[0].size <= following.lines[0].size
        )
        is_name = index in tops and uses[text_of(part)] >= 3
        return bool(is_number or is_name) and _is_prominent(following, body)

    label: Sequence[Line] = ()
    for index, part in enumerate(parts):
        if not label and index + 1 < len(parts) and is_label(index):
            label = [line._replace(size=parts[index + 1].lines[0].size) for line in part.lines]
            continue
        yield part._replace(lines=[*label, *part.lines]) if label else part
        label = ()


def _under_title(
    ranks: dict[int, _Rank], title: int, parts: Sequence[Part], body: Body
) -> dict[int, _Rank]:
    """Add the title, and leave out the subtitles and the authors' names around it."""
    page = parts[title].page
    texts = (n for n, part in enumerate(parts) if part.page > page or is_prose(part, body))
    first_text, own = next(texts, title), _rank(parts[title], body)
    later = {rank for index, rank in ranks.items() if index >= first_text}
    kept = {
        index: rank
        for index, rank in ranks.items()
        if index > title and (index >= first_text - 1 or rank in later)
    }
    # The title is a level above the rest only if no heading looks like it.
    return kept | {title: own if own in kept.values() else (-float("inf"),)}


def is_prose(part: Part, body: Body) -> bool:
    """Tell whether a part is of the body, and not a line on a cover."""
    is_plain = not body.stands_out(part.lines[0])
    return is_plain and (part.kind != "text" or any(ends_sentence(n.text) for n in part.lines))


def title_part(parts: Sequence[Part], body: Body) -> int | None:
    """Return the index of the largest text on the first page, if it is large."""
    first = [
        index
        for index, part in enumerate(parts)
        if part.page == parts[0].page and _could_be_heading(part)
    ]
    index = max(first, key=lambda index: parts[index].lines[0].size, default=None)
    return None if index is None or parts[index].lines[0].size <= LARGE * body.size else index


def text_of(part: Part) -> str:
    """Return a part's lines as one."""
    return " ".join(line.text for line in part.lines)


def _could_be_heading(part: Part) -> bool:
    if part.kind != "text" or len(part.lines) > 4:
        return False
    text = text_of(part)
    letters = sum(map(str.isalpha, text))
    return (
        len(text) <= _LONGEST
        and letters >= max(2 if not text.isascii() else 3, len(text) / 3)
        and (text[0].isalnum() or text[0] in "\"'“‘«¿¡§")
        and not (LEADER.search(text) or CAPTION.match(text) or text.endswith((",", ";", "-")))
        and not any(len(line.cells) > 2 for line in part.lines)
    )


def _is_prominent(part: Part, body: Body) -> bool:
    if not (all(map(body.stands_out, part.lines)) and _could_be_heading(part)):
        return False
    text, size = text_of(part), part.lines[0].size
    is_sentence = text.endswith((".", ":", "!", "。")) and not _DIVISION.match(text)
    if size > 1.4 * body.size:
        return not (is_sentence and len(text) > 50)
    return not (is_sentence or re.sub(r"^[\d. ]+", "", text).split()[0].islower())


def _is_worded_as_heading(part: Part) -> bool:
    if len(part.lines) != 1 or not _could_be_heading(part):
        return False
    text = text_of(part)
    number = SECTION_NUMBER.match(text)
    is_numbered = _DIVISION.match(text) or (number and text[number.end()].isupper())
    is_short = len(text) <= 70 and not text.endswith((".", ":")) and not part.lines[0].cells
    return is_short and bool(is_numbered or (text.isupper() and not re.search(r"\d", text)))


def _is_listed(parts: Sequence[Part], index: int) -> bool:
    """Tell whether a part has a neighbour that is numbered alike, as in a list or the contents."""

    def numbering(part: Part) -> object:
        number, division = SECTION_NUMBER.match(text_of(part)), _DIVISION.match(text_of(part))
        return number[1].count(".") if number else division and division[1].lower()

    own = numbering(parts[index])
    neighbours = [*parts[max(0, index - 1) : index], *parts[index + 1 : index + 2]]
    return own is not None and own in map(numbering, neighbours)


def _followed_by_text(parts: Sequence[Part], flags: list[bool], body: Body) -> set[int]:
    """Keep the candidates that head something. Labels in a figure or a table do not."""
    chosen: set[int] = set()
    for index in reversed(range(len(parts) - 1)):
        if not flags[index]:
            continue
        part, following = parts[index], parts[index + 1]
        if not flags[index + 1]:
            texts = takewhile(lambda n: not flags[n], range(index + 1, min(index + 5, len(parts))))
            is_heading = _heads(part, [parts[n] for n in texts], body)
        else:
            is_outer = part.lines[0].size >= following.lines[0].size
            is_heading = (
                index + 1 in chosen
                and not chosen.issuperset(range(index + 1, index + _MOST_IN_A_ROW))
                and _is_above(part, following)
                and (is_outer or bool(_DIVISION.match(text_of(part))))
            )
        if is_heading or _DIVISION.match(text_of(part)):
            chosen.add(index)
    return chosen


def _is_above(part: Part, other: Part) -> bool:
    last = part.lines[-1]
    return last.page == other.page and last.y - other.lines[0].y > 0.6 * other.lines[0].size


def _heads(part: Part, following: list[Part], body: Body) -> bool:
    line, first = part.lines[0], following[0]
    lines = [each for other in following for each in other.lines]
    has_text = sum(len(each.text) for each in lines) >= 25 or ends_sentence(lines[-1].text)
    if first.page > part.page:  # Word processors can leave a heading at the foot of a page.
        return has_text and part.page > 0
    left, right = min(each.left for each in lines), max(each.right for each in lines)
    is_centred = abs(line.left + line.right - left - right) < 8 * body.size
    is_aligned = line.left < left + 4 * body.size or is_centred or line.size > 1.25 * body.size
    return has_text and is_aligned and _is_above(part, first)


def _rank(part: Part, body: Body) -> _Rank:
    """Order headings from the outermost: by size, then by their words, numbers and weight."""
    line, text = part.lines[0], text_of(part)
    division, number = _DIVISION.match(text), SECTION_NUMBER.match(text)
    return (
        -round(12 * line.size / body.size),
        _DIVISIONS.index(division[1].lower()) if division else len(_DIVISIONS),
        number[1].count(".") if number else 9,
        not line.is_bold,
        not text.isupper(),
    )


def _with_run_in_headings(parts: list[Part]) -> Iterator[Part]:
    """Split off the capitals that open paragraphs, as in "THE BANK: Besides the money..."."""
    found = {
        index: opening
        for index, part in enumerate(parts)
        if part.kind == "text" and (opening := _RUN_IN.match(part.lines[0].text))
    }
    titles = {opening[1] for opening in found.values()}
    # Speakers and warnings look the same, but they repeat.
    are_headings = len(titles) >= max(4, 0.9 * len(found), sum(p.kind == "heading" for p in parts))
    level = 0
    for index, part in enumerate(parts):
        level = part.level or level
        if are_headings and index in found:
            title = part.lines[0]._replace(text=re.sub('["”]', "", found[index][1]))
            yield Part("heading", [title], part.page, level=level + 1)
            first = part.lines[0]._replace(text=part.lines[0].text[found[index].end() :])
            part = part._replace(lines=[first, *part.lines[1:]])
        yield part
