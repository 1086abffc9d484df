"""Headings of a PDF without an outline, from their type or else their text.

A false heading mislabels all that follows it, so a doubtful line stays a paragraph.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bertchunker.reading.pdf.flow import LARGE, LEADER, SECTION_NUMBER, Body, Part

_LONGEST = 160
_MOST_IN_A_ROW = 4
_CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|la|leau)?|abb(?:ildung)?|example|listing|рис\w*|таблица|[图図表])"
    r"\.? ?[A-Z]?\d|(?:notes?|tip|warning|caution|important)\W*$",
    re.IGNORECASE,
)
_DIVISION = re.compile(
    r"(part|chapter|appendix|article|item|section) (?:\d+[A-Z]?|[IVX]+|[A-Z])\b", re.I
)
_DIVISIONS = "part", "chapter", "appendix", "article", "item", "section"
_RUN_IN = re.compile(r"[\"“]?([A-Z][A-Z'\"”&, -]{2,40}?)[\"”]?[:.]+ (?=\W*[A-Z][a-z ])")


def with_headings(parts: Sequence[Part], body: Body) -> list[Part]:
    """Return the parts, with those that are headings marked."""
    chosen = _followed_by_text(parts, [_is_prominent(part, body) for part in parts])
    if len(chosen) < 3:  # Perhaps only the title has a type of its own.
        worded = _followed_by_text(parts, list(map(_is_worded_as_heading, parts)))
        chosen |= worded if len(worded) > 1 else set()
    title = title_part(parts, body)
    if title is not None:
        chosen = {index for index in chosen if index > title} | {title}
    ranks = {index: _rank(parts[index], body) for index in chosen}
    # The title is a level above the rest only if no later heading looks like it.
    if title is not None and Counter(ranks.values())[ranks[title]] == 1:
        ranks[title] = (-float("inf"),)
    marked = list(parts)
    open_ranks: list[tuple[float, ...]] = []
    for index in sorted(chosen):
        open_ranks = [rank for rank in open_ranks if rank < ranks[index]] + [ranks[index]]
        marked[index] = parts[index]._replace(kind="heading", level=len(open_ranks))
    return list(_with_run_in_headings(marked))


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
    if part.kind != "text" or len(part.lines) > 3:
        return False
    text = text_of(part)
    letters = sum(map(str.isalpha, text))
    return (
        len(text) <= _LONGEST
        and letters >= max(2 if not text.isascii() else 3, len(text) / 3)
        and (text[0].isalnum() or text[0] in "\"'“‘«¿¡§")
        and not (LEADER.search(text) or _CAPTION.match(text) or text.endswith((",", ";", "-")))
        and not any(len(line.cells) > 2 for line in part.lines)
    )


def _is_prominent(part: Part, body: Body) -> bool:
    if not (all(map(body.stands_out, part.lines)) and _could_be_heading(part)):
        return False
    text, size = text_of(part), part.lines[0].size
    is_sentence = text.endswith((".", ":", "!", "。")) and not _DIVISION.match(text)
    if size > 1.4 * body.size:
        return not (is_sentence and len(text) > 50)
    return not (is_sentence or text.split()[0].islower())


def _is_worded_as_heading(part: Part) -> bool:
    if len(part.lines) != 1 or not _could_be_heading(part):
        return False
    text = text_of(part)
    number = SECTION_NUMBER.match(text)
    is_numbered = _DIVISION.match(text) or (number and text[number.end()].isupper())
    is_short = len(text) <= 70 and not text.endswith((".", ":")) and not part.lines[0].cells
    return is_short and bool(is_numbered or (text.isupper() and not re.search(r"\d", text)))


def _followed_by_text(parts: Sequence[Part], flags: list[bool]) -> set[int]:
    """Keep the candidates that head something: labels in a figure or on a cover do not."""
    chosen: set[int] = set()
    for index in reversed(range(len(parts))):
        if not flags[index]:
            continue
        following = []
        for part, flag in zip(
            parts[index + 1 : index + 4], flags[index + 1 : index + 4], strict=True
        ):
            if flag:
                break
            following.append(part)
        if following:
            words = sum(len(text_of(part)) for part in following)
            is_heading = words >= 25 or following[0].kind != "text"
        else:
            size = parts[index].lines[0].size
            is_heading = index + 1 in chosen and not all(
                flags[index : index + _MOST_IN_A_ROW + 1][1:] or [0]
            )
            is_heading = is_heading and (
                size >= parts[index + 1].lines[0].size
                or bool(_DIVISION.match(text_of(parts[index])))
            )
        if is_heading:
            chosen.add(index)
    return chosen


def _rank(part: Part, body: Body) -> tuple[float, ...]:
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
    level = 1 + any(part.kind == "heading" for part in parts)
    for index, part in enumerate(parts):
        if are_headings and index in found:
            yield Part("heading", (), part.page, title=found[index][1], level=level)
            first = part.lines[0]._replace(text=part.lines[0].text[found[index].end() :])
            part = part._replace(lines=[first, *part.lines[1:]])
        yield part
