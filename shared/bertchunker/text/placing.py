"""Chunks in their places: each document's text and outline, as the steps after cutting need."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bertchunker.records import Chunk, Source
from bertchunker.text.blocks import Outline
from bertchunker.text.headings import heading_paths
from bertchunker.text.origins import Origin, origin_of, read_together
from bertchunker.text.tables import is_delimiter_row

_ROW = re.compile(r"[|\t]|[,;](?![\d]{3}\b[^,;]*$)\S")
_OVERLAP_PROBE = 24
_LINE_REACH = 2000
_DEEPEST_INDENT = 40


class Placed(NamedTuple):
    """One document's chunks, with what is known of the stretch of its text that they cover."""

    source: Source
    outline: Outline
    spans: list[tuple[int, int]]
    paths: list[tuple[str, ...]]


def place(documents: Sequence[Sequence[Chunk | Source | str]]) -> list[Placed]:
    """Place each document's chunks. Only those without a known layout are read, together."""
    located = list(map(_locate, documents))
    if unread := [origin for origin, _ in located if origin.outline is None]:
        read_together(unread)
    placed = []
    for chunks, (origin, spans) in zip(documents, located, strict=True):
        assert origin.outline
        start, end = min((a for a, _ in spans), default=0), max((b for _, b in spans), default=0)
        outline = origin.outline.within(origin.base + start, origin.base + end, -origin.base)
        paths = [c.headings for c in chunks if isinstance(c, Chunk) and origin.has_paths]
        if len(paths) < len(chunks):  # A bare text does not bring its path.
            found = heading_paths(origin.source.text, outline.headings, spans)
            paths = [getattr(c, "headings", ()) or at for c, at in zip(chunks, found, strict=True)]
        placed.append(Placed(origin.source, outline, spans, paths))
    return placed


def _locate(chunks: Sequence[Chunk | Source | str]) -> tuple[Origin, list[tuple[int, int]]]:
    origins = set(map(origin_of, chunks))
    if len(origins) == 1 and (origin := origins.pop()):
        spans = [(chunk.start, chunk.end) for chunk in chunks if isinstance(chunk, Chunk)]
        return origin, spans
    if len(chunks) == 1 and isinstance(chunks[0], Source):
        return Origin(chunks[0]), [(0, len(chunks[0].text))]
    text, spans = rejoin([c.text if isinstance(c, Source) else c for c in chunks])
    return Origin(Source(text)), spans


def _may_start_with_row(text: str) -> bool:
    """Tell at a glance whether a chunk could start inside a table."""
    first = text[:_LINE_REACH].lstrip().partition("\n")[0]
    return first[:3].lower() in ("<tr", "<td", "<th") or bool(_ROW.search(first))


def rejoin(chunks: Sequence[Chunk | str]) -> tuple[str, list[tuple[int, int]]]:
    """Return a text that has these chunks in order, and the span of each."""
    parts: list[str] = []
    spans, length = [], 0
    before: Chunk | str = ""
    for chunk in chunks:
        text = _text(chunk)
        gap = _gap(before, chunk) if parts else 0
        joint = _joint(_text(before), text, gap) if gap is None or gap > 0 else ""
        shared = max(0, -(gap or 0))
        parts += joint, text[shared:]
        start = length + len(joint) - shared
        length, before = start + len(text), chunk
        spans.append((start, length))
    return "".join(parts), spans


def _text(chunk: Chunk | str) -> str:
    return chunk.text if isinstance(chunk, Chunk) else chunk


def _gap(before: Chunk | str, chunk: Chunk | str) -> int | None:
    """Return the characters between two chunks, if known: less than none if they overlap."""
    earlier, text = _text(before), _text(chunk)
    if isinstance(before, Chunk) and isinstance(chunk, Chunk) and before.start < chunk.start:
        shared = before.end - chunk.start
        if shared <= 0 or (shared <= len(text) and earlier.endswith(text[:shared])):
            return -shared
    at = earlier.find(text[:_OVERLAP_PROBE], 1) if len(text) > _OVERLAP_PROBE else -1
    return at - len(earlier) if at > 0 and text.startswith(earlier[at:]) else None


def _joint(earlier: str, text: str, gap: int | None) -> str:
    """Guess the white space that trimming took."""
    second = [*text[:_LINE_REACH].splitlines(), "", ""][1].strip()
    last = earlier[-_LINE_REACH:].rstrip().rpartition("\n")[2]
    if _ROW.search(last) and _may_start_with_row(text) and not is_delimiter_row(second):
        return "\n"
    if gap == 1 and earlier[-1:].isalnum() and text[:1].isalnum():
        return " "
    return "\n\n" + " " * (gap - 2 if gap and 6 <= gap <= _DEEPEST_INDENT else 0)
