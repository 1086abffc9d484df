"""The path of headings above each chunk."""

import re

from bertchunker.support.arrays import Ints
from bertchunker.text.document import Document
from bertchunker.text.layout import Heading

_SPACE = re.compile(r"\s*")
_MAY_OPEN_WITH_HEADING = re.compile(
    r"[#=\ufeff]|(?![a-z]).{0,80}(?<![.!?,;\s])[ \t]*+[^\S \t]|[^\n\r]*+\s++(?:===|---)"
)


def may_open_with_heading(text: str) -> bool:
    """Rule most trimmed texts out at a glance, which spares reading their layout."""
    return bool(_MAY_OPEN_WITH_HEADING.match(text))


def heading_paths(document: Document, starts: Ints, ends: Ints) -> list[tuple[str, ...]]:
    """Return the titles over each chunk's first text, those that open the chunk included."""
    paths = []
    path: list[Heading] = []
    upcoming = document.headings[::-1]
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        while upcoming and upcoming[-1].start <= start and upcoming[-1].start < end:
            heading = upcoming.pop()
            path = [*(outer for outer in path if outer.level < heading.level), heading]
            if space := _SPACE.match(document.text, heading.end):
                start = max(start, space.end())
        paths.append(tuple(heading.title for heading in path))
    return paths
