"""Chunks with their context, which together fit the limit."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.cutting import UNLIMITED
from bertchunker.records import Chunk
from bertchunker.tagging.tagger import Tagger

SEPARATOR = "\n\n"

# As large as context gets, to find the room that it needs by any counter.
_SAMPLE = "annual report, regional markets, " * 4 + "energy, prices, transport, final year"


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
    """Cut texts so that each `embedded_text`, with its text's reserve, fits the chunker's limit."""
    limit, reserves = chunker.chunk_size or UNLIMITED, reserves or [0] * len(texts)
    [wanted], [specials] = chunker.room_for([_SAMPLE + SEPARATOR]), chunker.count([""])
    totals = [
        reserve + max(0, min(wanted, (limit - reserve - specials) // 4)) for reserve in reserves
    ]
    results = chunker.split_many(texts, totals)
    for chunks, title, reserve in zip(
        results, titles or [None] * len(texts), reserves, strict=True
    ):
        contexts = Tagger().context(chunks, title)
        fitted = [
            ContextChunk(c, ", ".join(terms)) for c, terms in zip(chunks, contexts, strict=True)
        ]
        over = list(range(len(chunks)))
        while over := [index for index in over if contexts[index]]:
            sizes = chunker.count(fitted[index].embedded_text for index in over)
            over = [
                index for index, size in zip(over, sizes, strict=True) if size + reserve > limit
            ]
            for index in over:
                contexts[index].pop()
                fitted[index] = ContextChunk(chunks[index], ", ".join(contexts[index]))
        yield fitted
