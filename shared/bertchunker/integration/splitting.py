"""Cutting a framework's documents: pages joined or not, with context or without."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.contextual import ContextChunk, split_with_context
from bertchunker.integration.metadata import title_of
from bertchunker.integration.pages import Joined
from bertchunker.records import Chunk

_LONGEST_GAP = 4096


def split_joined(
    chunker: Chunker,
    batch: Sequence[Joined],
    metadatas: Sequence[Mapping[str, Any]],
    reserves: Sequence[int] | None = None,
    *,
    context: bool,
    headings: bool,
    strip: bool = True,
) -> Iterator[list[ContextChunk]]:
    """Yield each text's chunks.

    Args:
        chunker: What cuts them.
        batch: The result of `texts_to_cut`.
        metadatas: The metadata that it was given, which may hold a title for the context.
        reserves: How much of each text's limit to keep free.
        context: Whether chunks get a context.
        headings: Whether the caller reads the chunks' heading paths.
        strip: Whether chunks without context leave out the white space around them.
    """
    sources = [joined.source for joined in batch]
    if context:
        titles = [title_of(metadatas[joined.members[0]]) for joined in batch]
        yield from split_with_context(chunker, sources, titles, reserves)
        return
    results = chunker.split_many(sources, reserves or 0, headings=headings)
    for source, chunks in zip(sources, results, strict=True):
        kept = chunks if strip else _with_white_space(chunker, source.text, chunks)
        yield list(map(ContextChunk, kept, repeat("")))


def _with_white_space(chunker: Chunker, text: str, chunks: list[Chunk]) -> list[Chunk]:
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
