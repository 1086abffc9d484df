"""Chunks in their places: each document's text and outline, as the steps after cutting need."""

from collections.abc import Sequence
from typing import NamedTuple

from bertchunker.records import Chunk, Source
from bertchunker.text.blocks import Outline
from bertchunker.text.headings import heading_paths
from bertchunker.text.joining import rejoin
from bertchunker.text.origins import Origin, origin_of, read_together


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
