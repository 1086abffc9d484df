"""Chunks with their context, which together fit the limit."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.records import Chunk, Source
from bertchunker.support.checks import as_source
from bertchunker.support.workers import batched
from bertchunker.tagging.tagger import Tagger
from bertchunker.text.origins import Origin

SEPARATOR = "\n\n"

_BATCH_LENGTH = 1 << 20
_BATCH_TEXTS = 2048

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
    texts: Sequence[str | Source],
    titles: Sequence[str | None] | None = None,
    reserves: Sequence[int] | None = None,
) -> Iterator[list[ContextChunk]]:
    """Cut texts so that each chunk fits the chunker's limit together with its context.

    Args:
        chunker: What cuts and counts.
        texts: The documents.
        titles: Each one's title, in place of that of its `Source`.
        reserves: How much more of the limit to keep free for each, say for metadata.

    Yields:
        Each text's chunks with their context, in order.

    Raises:
        TypeError, ValueError: As `Chunker.split` does, or if the lists differ in length.
    """
    origins = (Origin(as_source(text), keeps_document=True) for text in texts)
    jobs = map(_Job, origins, titles or repeat(None), reserves or repeat(0))
    if any(each and len(each) != len(texts) for each in (titles, reserves)):
        raise ValueError(f"titles and reserves need one entry for each of the {len(texts)} texts")
    for batch in batched(
        jobs, lambda job: len(job.origin.source.text), _BATCH_LENGTH, _BATCH_TEXTS
    ):
        yield from _split_batch(chunker, batch)


class _Job(NamedTuple):
    origin: Origin
    title: str | None
    reserve: int


class _Draft(NamedTuple):
    """A text's chunks and contexts, and the chunks that their context takes over the limit."""

    chunks: list[Chunk]
    contexts: list[list[str]]
    over: list[int]


def _split_batch(chunker: Chunker, jobs: list[_Job]) -> Iterator[list[ContextChunk]]:
    limit = chunker.chunk_size or UNLIMITED
    [usual], [specials] = chunker.room_for([_SAMPLE + SEPARATOR]), chunker.count([""])
    halves = [max(0, limit - job.reserve - specials) // 2 for job in jobs]
    drafts = dict(enumerate(_draft(chunker, jobs, [min(usual, half // 2) for half in halves])))

    # A long path or a table's header needs more room. Steps keep that steady under edits.
    again = [index for index, draft in drafts.items() if draft.over]
    step, rooms = max(1, usual), []
    for index in again:
        _, contexts, over = drafts[index]
        needed = max(chunker.room_for(", ".join(contexts[n]) + SEPARATOR for n in over))
        rooms.append(min(halves[index], (needed // step + 1) * step))
    drafts.update(zip(again, _draft(chunker, [jobs[n] for n in again], rooms), strict=True))

    for job, (chunks, contexts, over) in zip(jobs, drafts.values(), strict=True):
        job.origin.document = None
        fitted = list(map(ContextChunk, chunks, map(", ".join, contexts)))
        for index in over:
            fitted[index] = _shortened(chunker, chunks[index], contexts[index], limit - job.reserve)
        yield fitted


def _draft(chunker: Chunker, jobs: list[_Job], rooms: list[int]) -> Iterator[_Draft]:
    reserves = [job.reserve + room for job, room in zip(jobs, rooms, strict=True)]
    results = list(chunker._split_origins([job.origin for job in jobs], reserves))
    found = list(Tagger().context_many(results, [job.title for job in jobs]))
    both = map(ContextChunk, chain(*results), map(", ".join, chain(*found)))
    sizes = iter(chunker.count(each.embedded_text for each in both))
    for job, chunks, contexts in zip(jobs, results, found, strict=True):
        limit = (chunker.chunk_size or UNLIMITED) - job.reserve
        yield _Draft(
            chunks, contexts, [n for n, c in enumerate(contexts) if next(sizes) > limit and c]
        )


def _shortened(chunker: Chunker, chunk: Chunk, terms: list[str], limit: int) -> ContextChunk:
    """Drop terms until the rest fit. The title and the nearest heading or header say the most."""
    options = [[*terms[:1], *terms[first:]] for first in range(2, len(terms))]
    options += terms[-1:], terms[:1]
    both = [ContextChunk(chunk, ", ".join(option)) for option in options]
    sizes = chunker.count(each.embedded_text for each in both)
    fitting = (each for each, size in zip(both, sizes, strict=True) if size <= limit)
    return next(fitting, ContextChunk(chunk, ""))
