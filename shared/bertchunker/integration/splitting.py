"""Cutting a framework's documents: pages joined or not, with context or without."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.whitespace import restore_whitespace
from bertchunker.contextual import ContextChunk, split_with_context
from bertchunker.integration.metadata import title_of
from bertchunker.integration.pages import Joined, join_pages
from bertchunker.records import Source


def texts_to_cut(
    texts: Sequence[str], metadatas: Sequence[Mapping[str, Any]], join: bool
) -> list[Joined]:
    """Return each document as a text of its own or, with `join`, each file's pages as one."""
    if join:
        return join_pages(texts, metadatas)
    return [Joined(range(index, index + 1), Source(text)) for index, text in enumerate(texts)]


def split_batch(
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
    texts = [joined.source.text for joined in batch]
    if context:
        titles = [title_of(metadatas[joined.members[0]]) for joined in batch]
        yield from split_with_context(chunker, texts, titles, reserves)
        return
    results = chunker.split_many(texts, reserves or 0, headings=headings)
    for text, chunks in zip(texts, results, strict=True):
        kept = chunks if strip else restore_whitespace(chunker, text, chunks)
        yield [ContextChunk(chunk, "") for chunk in kept]
