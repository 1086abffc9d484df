"""Running headers, footers and page numbers: the lines that belong to a page and not to its text.

Loaders give only the text of each line. A PDF also tells where it stands, which finds more.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from bertchunker.reading.wrapping import ends_sentence

DEPTH = 3  # The most lines that a header or a footer has.

_NEARBY_PAGES = 4
_LONGEST = 200
_LONG_TITLE = 25  # letters
_CHAPTER_AND_SECTION = re.compile(r"\w+ \w+\. .+ \w+\.\d+\. ")  # as LaTeX heads a page
_NUMBER = re.compile(r"(?<![\d.,])\d{1,4}(?![.,]?\d)|\b(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})\b(?<=\w)")
_OF_TOTAL = r"(?: ?(?:/|of|von|de|di|sur|van|из|z) ?\d+)?"
_PAGE_WORD = r"(?:page|pg?|seite|p[aá]g(?:ina)?|strona|стр(?:аница)?|第)"
_LABELLED_NUMBER = re.compile(rf"\W*{_PAGE_WORD}\W*\0{_OF_TOTAL}[\W页頁]*")
_BARE_NUMBER = re.compile(rf"[-–—\[(| ]*\0{_OF_TOTAL}[-–—\])| ]*")
# A title that counts up with the pages is still a title.
_NUMBERED_PART = re.compile(
    r"(?:chapter|section|part|step|question|exercise|lesson|article|item|note|figure|table|day"
    r"|kapitel|chapitre|cap[ií]tulo|глава|^#+) \0|^\0[.)] "
)
_ROMAN = [
    tens * "x" + ones for tens in range(4) for ones in " i ii iii iv v vi vii viii ix".split(" ")
]


class Edge(NamedTuple):
    """A line near the top or the bottom of a page."""

    number: int
    text: str
    height: float | None = None
    """Its place on the page, if it is known and a gap sets the line off from the body."""
    is_large: bool = False


def edges_of(texts: Sequence[str]) -> tuple[list[Edge], list[Edge]]:
    """Return the top and bottom lines of a page that has only text, outermost first."""
    lines = [Edge(index, text) for index, text in enumerate(texts) if text.strip()]
    return lines[: DEPTH + 1], lines[::-1][: DEPTH + 1]


def running_lines(
    pages: Sequence[Sequence[str]], edges: Sequence[tuple[list[Edge], list[Edge]]]
) -> list[set[int]]:
    """Return the indices of each page's running lines.

    Args:
        pages: The lines of each page.
        edges: Each page's top lines and bottom lines, outermost first, up to `DEPTH + 1` of each.
    """
    uses = Counter(line.strip() for page in pages for line in page)
    found: list[set[int]] = [set() for _ in pages]
    for side in zip(*edges, strict=True):
        marks = _repeated(side, uses)
        heights = _running_heights(side, marks)
        for lines, marked, indices in zip(side, marks, found, strict=True):
            for line in lines[:DEPTH]:
                at_height = line.height is not None and round(line.height) in heights
                if not (line.number in marked or (at_height and not line.is_large)):
                    break
                indices.add(line.number)
    return [own | more for own, more in zip(found, _strays(pages, found), strict=True)]


def _numbered(text: str, page: int) -> Iterator[tuple[str, int]]:
    """Yield the text without each number that may be the page's, and how far that is off."""
    text = " ".join(text.lower().split())
    for number in _NUMBER.finditer(text):
        value = int(number[0]) if number[0].isdigit() else _ROMAN.index(number[0])
        rest = f"{text[: number.start()]}\0{text[number.end() :]}"
        if not _NUMBERED_PART.search(rest):
            yield rest, value - page


def _keys(line: Edge, page: int) -> Iterator[tuple[Hashable, int]]:
    """Yield what a running line would share with other pages, and with how many nearby."""
    text = " ".join(line.text.split())
    if len(text) > _LONGEST or text.startswith(("|", "```", "~~~")):
        return
    if any(map(str.isalpha, text)):
        yield text, 3
    if line.is_large:
        return
    if text.isupper() and _CHAPTER_AND_SECTION.match(text):
        yield _CHAPTER_AND_SECTION, 2
    least = 3 if line.height is None else 2
    for rest, shift in _numbered(text, page):
        if _BARE_NUMBER.fullmatch(rest) or _LABELLED_NUMBER.fullmatch(rest):
            yield shift, 2
        elif line.height is not None or not ends_sentence(text):
            yield (rest, shift), least
            if rest.endswith(" \0") and rest[0].isalpha():
                yield shift, least  # The title before the number may change.
            if "\0" in (rest[0], rest[-1]) and sum(map(str.isalpha, rest)) >= _LONG_TITLE:
                yield (rest.strip("\0"),), least  # An excerpt skips pages.


def _repeated(side: Sequence[list[Edge]], uses: Counter[str]) -> list[set[int]]:
    """Find the lines that come back on the pages nearby."""
    keys = [[dict(_keys(line, page)) for line in lines] for page, lines in enumerate(side)]
    places = defaultdict(list)
    for page, own in enumerate(keys):
        for key in {key for line in own for key in line}:
            places[key].append(page)
    filled = sum(map(bool, side))

    def recurs(key: Hashable, least: int, line: Edge, page: int) -> bool:
        pages = places[key]
        if line.is_large:  # Slides repeat their titles, but not from first to last.
            return len(pages) >= max(3, 0.8 * filled)
        if isinstance(key, str) and line.height is None and uses[key] > 3 * len(pages):
            return False  # It is as common in the body.
        near = bisect_right(pages, page + _NEARBY_PAGES) - bisect_left(pages, page - _NEARBY_PAGES)
        return near >= (2 if filled <= 3 else least)

    marks = []
    for page, (lines, own) in enumerate(zip(side, keys, strict=True)):
        marked = [
            line
            for line, its in zip(lines, own, strict=True)
            if any(recurs(*key, line, page) for key in its.items()) or _is_page_number(line, page)
        ]
        if len(marked) == len(lines):  # No header is that deep: the body itself is repeated.
            marked = [line for line in marked[:1] if _is_slight(line, lines)]
        marks.append({line.number for line in marked})
    return marks


def _is_page_number(line: Edge, page: int) -> bool:
    return len(line.text) < 30 and any(
        _LABELLED_NUMBER.fullmatch(rest)
        or (_BARE_NUMBER.fullmatch(rest) and shift == 1 and line.height is not None)
        for rest, shift in _numbered(line.text, page)
    )


def _is_slight(line: Edge, lines: list[Edge]) -> bool:
    if line.height is not None:
        return True
    is_short = len(line.text) < 0.7 * max(len(other.text) for other in lines)
    return is_short and not ends_sentence(line.text)


def _running_heights(side: Sequence[list[Edge]], marks: list[set[int]]) -> set[int]:
    """Find the heights at which most lines are running ones. The others there are so too."""
    votes: Counter[int] = Counter()
    running: Counter[int] = Counter()
    for lines, marked in zip(side, marks, strict=True):
        for line in lines:
            if line.height is not None:
                for height in range(round(line.height) - 1, round(line.height) + 2):
                    votes[height] += 1
                    running[height] += line.number in marked
    return {height for height, count in running.items() if count >= max(2, votes[height] / 2)}


def _strays(pages: Sequence[Sequence[str]], found: list[set[int]]) -> Iterator[set[int]]:
    """Look all over each page for a numbered running line: loaders may put it in the middle."""
    known = Counter(
        key
        for page, indices in enumerate(found)
        for index in indices
        for key in _numbered(pages[page][index], page)
        if sum(map(str.isalpha, key[0])) > 3
    )
    common = {key for key, count in known.items() if count >= 3}
    lengths = {len(rest) + digits for rest, _ in common for digits in range(4)}
    for page, lines in enumerate(pages):
        yield {
            index
            for index, line in enumerate(lines)
            if len(line.strip()) in lengths and not common.isdisjoint(_numbered(line, page))
        }
