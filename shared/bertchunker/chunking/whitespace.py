"""Giving chunks back the white space that trimming took."""

from dataclasses import replace

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.records import Chunk

_LONGEST_GAP = 4096


def restore_whitespace(chunker: Chunker, text: str, chunks: list[Chunk]) -> list[Chunk]:
    """Add each gap to the chunk before it, or else to the one after, where the limit allows."""
    widened = []
    covered = 0
    for chunk, following in zip(chunks, [*(c.start for c in chunks[1:]), len(text)], strict=False):
        start = min(chunk.start, covered) if chunk.start - covered <= _LONGEST_GAP else chunk.start
        end = max(chunk.end, following) if following - chunk.end <= _LONGEST_GAP else chunk.end
        spans = [(start, end), (start, chunk.end), (chunk.start, end)]
        for (start, end), size in zip(
            spans, chunker.count(text[a:b] for a, b in spans), strict=True
        ):
            if size <= (chunker.chunk_size or UNLIMITED):
                chunk = replace(chunk, text=text[start:end], start=start, end=end, size=size)
                break
        widened.append(chunk)
        covered = chunk.end
    return widened
