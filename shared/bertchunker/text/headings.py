"""The path of headings above each chunk."""

import re
from collections.abc import Sequence

import numpy as np

from bertchunker.support.arrays import Ints, locate
from bertchunker.text.blocks import TITLE_LEVEL, Heading
from bertchunker.text.document import Document

_MARKS = re.compile(r"\W*+")
_MARKED_OPENING = re.compile(r"[^\w\"“]|[\d_]")
_SHORT_OR_UNDERLINED = re.compile(
    r"(?![a-z]).{0,100}(?<![.!,;\s])[ \t]*+[^\S \t]|(?s:.{0,600}?)[\n\r]\s*+([^\w\s])\1"
)


def opening_paths(texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the titles that open each of some unrelated texts."""
    likely = [index for index, text in enumerate(texts) if _may_open_with_heading(text.strip())]
    paths: dict[int, tuple[str, ...]] = {}
    if likely:
        document = Document.of_many([texts[index] for index in likely])
        ends = np.concatenate((document.text_starts[1:], [len(document.text)]))
        paths = dict(zip(likely, heading_paths(document, document.text_starts, ends), strict=True))
    return [paths.get(index, ()) for index in range(len(texts))]


def _may_open_with_heading(text: str) -> bool:
    """Rule most texts out at a glance, which spares reading their layout."""
    has_lines = not text.isprintable()
    return bool(_MARKED_OPENING.match(text) or (has_lines and _SHORT_OR_UNDERLINED.match(text)))


def heading_paths(document: Document, starts: Ints, ends: Ints) -> list[tuple[str, ...]]:
    """Return the titles over each chunk's first text, those that open the chunk included."""
    paths = []
    path: list[Heading] = []
    titles: tuple[str, ...] = ()
    upcoming = document.headings[::-1]
    bases = document.text_starts[locate(document.text_starts, starts + 1) - 1].tolist()
    for start, end, base in zip(starts.tolist(), ends.tolist(), bases, strict=True):
        if path and path[0].start < base:
            path, titles = [], ()
        while upcoming and upcoming[-1].start < end:
            if upcoming[-1].start > start and not _MARKS.fullmatch(
                document.text, start, upcoming[-1].start
            ):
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
