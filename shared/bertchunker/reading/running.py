"""Running headers, footers and page numbers: the lines that belong to a page and not to its text.

Loaders give only the text of each line. A PDF also tells where it stands, which finds more.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from bertchunker.reading.wrapping import LEADER, ends_sentence

DEPTH = 3  # The most lines that a header or a footer has.

_NEARBY_PAGES = 4
_PLAY = 2  # points by which a running line may move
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
    is_set_off: bool = False
    """Whether a gap parts it from the body."""
    is_large: bool = False


class _Sign(NamedTuple):
    """What a running line would share with at least `least` pages nearby, its own included."""

    key: Hashable
    least: int
    is_sure: bool = False
    """Whether it holds the page's number, and so counts at any height."""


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
                if line.height is None:
                    is_running = line.number in marked
                else:
                    is_likely = line.number in marked or (line.is_set_off and not line.is_large)
                    is_at_height = round(line.height) in heights
                    is_running = marked.get(line.number, False) or (is_likely and is_at_height)
                if not is_running:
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


def _signs(line: Edge, page: int) -> Iterator[_Sign]:
    text = " ".join(line.text.split())
    if len(text) > _LONGEST or text.startswith(("|", "```", "~~~")) or LEADER.search(text):
        return
    if any(map(str.isalpha, text)):
        yield _Sign(text, 3)
    if line.is_large:
        return
    if text.isupper() and _CHAPTER_AND_SECTION.match(text):
        yield _Sign(_CHAPTER_AND_SECTION, 2)
    least = 2 if line.is_set_off else 3
    for rest, shift in _numbered(text, page):
        if _LABELLED_NUMBER.fullmatch(rest):
            yield _Sign(shift, 1, True)
        elif _BARE_NUMBER.fullmatch(rest):
            yield _Sign(shift, 1 if shift == 1 and line.is_set_off else 2, True)
        elif _may_be_running(rest, line):
            yield _Sign((rest, shift), least, True)
            if rest.endswith(" \0") and rest[0].isalpha():
                yield _Sign(shift, least)  # The title before the number may change.
            if "\0" in (rest[0], rest[-1]) and sum(map(str.isalpha, rest)) >= _LONG_TITLE:
                yield _Sign((rest.strip("\0"),), least)  # An excerpt skips pages.


def _may_be_running(rest: str, line: Edge) -> bool:
    """Tell a title with a page number from a sentence or a heading that has the same number."""
    if line.is_set_off:
        return rest[0] == "\0" or not ends_sentence(line.text)
    return not (ends_sentence(line.text) or re.match(r"\w+ \0(?:$|[:.] )", rest))


def _repeated(side: Sequence[list[Edge]], uses: Counter[str]) -> list[dict[int, bool]]:
    """Find the lines that come back on the pages nearby, and say for each whether it is sure."""
    signs = [[list(_signs(line, page)) for line in lines] for page, lines in enumerate(side)]
    places = defaultdict(list)
    for page, own in enumerate(signs):
        for key in {sign.key for line in own for sign in line}:
            places[key].append(page)
    filled = sum(map(bool, side))

    def recurs(sign: _Sign, line: Edge, page: int) -> bool:
        pages = places[sign.key]
        if line.is_large:  # Slides repeat their titles, but not from first to last.
            return len(pages) >= max(3, 0.8 * filled)
        if isinstance(sign.key, str) and not line.is_set_off and uses[sign.key] > 3 * len(pages):
            return False  # It is as common in the body.
        near = bisect_right(pages, page + _NEARBY_PAGES) - bisect_left(pages, page - _NEARBY_PAGES)
        return near >= min(sign.least, 2 if filled <= 3 else 3)

    marks = []
    for page, (lines, own) in enumerate(zip(side, signs, strict=True)):
        marked = {
            line.number: any(sign.is_sure for sign in held)
            for line, its in zip(lines, own, strict=True)
            if (held := [sign for sign in its if recurs(sign, line, page)])
        }
        if lines and len(marked) == len(lines):  # No header is so deep: the body is repeated.
            outer = lines[0].number
            marked = {outer: marked[outer]} if _is_slight(lines) else {}
        marks.append(marked)
    return marks


def _is_slight(lines: list[Edge]) -> bool:
    """Tell whether the outermost line is unlike those of the body."""
    is_short = len(lines[0].text) < 0.7 * max(len(line.text) for line in lines)
    return lines[0].is_set_off or (is_short and not ends_sentence(lines[0].text))


def _running_heights(side: Sequence[list[Edge]], marks: list[dict[int, bool]]) -> set[int]:
    """Find the heights at which most lines come back. The others there are running lines too."""
    lines: Counter[int] = Counter()
    marked: Counter[int] = Counter()
    for own, numbers in zip(side, marks, strict=True):
        for line in own:
            if line.height is not None:
                for height in range(round(line.height) - _PLAY, round(line.height) + _PLAY + 1):
                    lines[height] += 1
                    marked[height] += line.number in numbers
    return {height for height, count in marked.items() if count >= max(2, lines[height] / 2)}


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
