"""The path of headings above each chunk."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, repeat

from bertchunker.text.blocks import TITLE_LEVEL, Heading
from bertchunker.text.origins import Origin, read_together

_MARKS = re.compile(r"\W*+")
_MARKED_OPENING = re.compile(r"[^\w\"“]|[\d_]")
_SHORT_OR_UNDERLINED = re.compile(
    r"(?![a-z]).{0,100}(?<![.!,;\s])[ \t]*+[^\S \t]|(?s:.{0,600}?)[\n\r]\s*+([^\w\s])\1"
)


def opening_paths(origins: Sequence[Origin]) -> list[tuple[str, ...]]:
    """Return the titles that open each of some unrelated texts."""
    likely = [each for each in origins if _may_open_with_heading(each.source.text.strip())]
    paths: dict[Origin, tuple[str, ...]] = {}
    if likely:
        document = read_together(likely)
        bases = document.text_starts.tolist()
        spans = pairwise([*bases, len(document.text)])
        found = heading_paths(document.text, document.headings, spans, bases)
        paths = dict(zip(likely, found, strict=True))
    return [paths.get(origin, ()) for origin in origins]


def _may_open_with_heading(text: str) -> bool:
    """Rule most texts out at a glance, which spares reading their layout."""
    has_lines = not text.isprintable()
    return bool(_MARKED_OPENING.match(text) or (has_lines and _SHORT_OR_UNDERLINED.match(text)))


def heading_paths(
    text: str, headings: list[Heading], spans: Iterable[tuple[int, int]], bases: Sequence[int] = ()
) -> list[tuple[str, ...]]:
    """Return the titles over each chunk's first text, those that open the chunk included.

    `bases` is where each chunk's own text starts, if `text` is several.
    """
    paths = []
    path: list[Heading] = []
    titles: tuple[str, ...] = ()
    upcoming = headings[::-1]
    for (start, end), base in zip(spans, bases or repeat(0), strict=False):
        if path and path[0].start < base:
            path, titles = [], ()
        while upcoming and upcoming[-1].start < end:
            if upcoming[-1].start > start and not _MARKS.fullmatch(text, start, upcoming[-1].start):
                break
            heading = upcoming.pop()
            if heading.start >= base:
                path = [*(outer for outer in path if outer.level < heading.level), heading]
                titles, start = _titles(path), max(start, heading.end)
        paths.append(titles)
    return paths


def _titles(path: list[Heading]) -> tuple[str, ...]:
    # A page often repeats the title of its front matter as its first heading.
    is_repeated = len(path) > 1 and path[0].level == TITLE_LEVEL and path[0].title == path[1].title
    return tuple(heading.title for heading in path[is_repeated:] if heading.title)
