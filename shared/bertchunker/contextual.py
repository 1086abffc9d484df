"""Chunks with their context, which together fit the limit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.records import Chunk
from bertchunker.tagging.tagger import Tagger

SEPARATOR = "\n\n"

# Context of a usual length, to find the room that it needs by any counter.
_SAMPLE = "Annual report, Regional markets, Energy and transport, Prices in the final year"


class ContextChunk(NamedTuple):
    """A chunk, and its context as one string, which may be empty."""

    chunk: Chunk
    context: str

    @property
    def embedded_text(self) -> str:
        """The chunk and then its context: an embedder leans on what comes first."""
        return f"{self.chunk.text}{SEPARATOR}{self.context}" if self.context else self.chunk.text


def split_with_context(
    chunker: Chunker,
    texts: Sequence[str],
    titles: Sequence[str | None] | None = None,
    reserves: Sequence[int] | None = None,
) -> Iterator[list[ContextChunk]]:
    """Cut texts so that each chunk fits the chunker's limit together with its context.

    Args:
        chunker: What cuts and counts.
        texts: The documents.
        titles: Each one's title, if it is known.
        reserves: How much more of the limit to keep free for each, say for metadata.

    Yields:
        Each text's chunks with their context, in order.
    """
    limit, reserves = chunker.chunk_size or UNLIMITED, reserves or [0] * len(texts)
    [usual], [specials] = chunker.room_for([_SAMPLE + SEPARATOR]), chunker.count([""])
    halves = [max(0, limit - reserve - specials) // 2 for reserve in reserves]
    totals = [
        reserve + min(usual, half // 2) for reserve, half in zip(reserves, halves, strict=True)
    ]
    results = chunker.split_many(texts, totals)
    for text, chunks, title, reserve, half in zip(
        texts, results, titles or [None] * len(texts), reserves, halves, strict=True
    ):
        contexts = Tagger().context(chunks, title)
        if over := _too_large(chunker, chunks, contexts, limit - reserve):
            # A long path or a table's header needs more room. Steps keep that steady under edits.
            needed = max(chunker.room_for(", ".join(contexts[i]) + SEPARATOR for i in over))
            step = max(1, usual)
            chunks = chunker.split(text, reserve + min(half, (needed // step + 1) * step))
            contexts = Tagger().context(chunks, title)
            over = list(range(len(chunks)))
        while over:
            kept = [chunks[index] for index in over], [contexts[index] for index in over]
            over = [over[index] for index in _too_large(chunker, *kept, limit - reserve)]
            for index in over:  # The title and the nearest heading or header say the most.
                contexts[index].pop(len(contexts[index]) > 2)
        yield list(map(ContextChunk, chunks, map(", ".join, contexts)))


def _too_large(
    chunker: Chunker, chunks: list[Chunk], contexts: list[list[str]], limit: int
) -> list[int]:
    """Return the indices of the chunks that their context takes over the limit."""
    both = map(ContextChunk, chunks, map(", ".join, contexts))
    sizes = chunker.count(each.embedded_text for each in both)
    return [index for index, size in enumerate(sizes) if size > limit and contexts[index]]
