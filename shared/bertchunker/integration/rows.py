"""Documents as rows of chunks, the same from the command line and from Ray."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.integration.batches import tag_documents
from bertchunker.integration.metadata import CHUNK_FIELDS, TAG_FIELDS, input_names, title_of
from bertchunker.records import Source
from bertchunker.support.checks import check_text
from bertchunker.tagging.tagger import TagsChunks

KILLED = "it killed the process that worked on it, perhaps for want of memory"


@dataclass(frozen=True)
class Failure:
    """What one document raised."""

    error: BaseException

    def __str__(self) -> str:
        if isinstance(self.error, MemoryError):
            return "it is too large for the memory"
        is_ours = isinstance(self.error, ValueError)
        return str(self.error) if is_ours else f"{type(self.error).__name__}: {self.error}"


def attempt_each[Item, Result](
    work: Callable[[list[Item]], Iterable[Result]], items: list[Item]
) -> list[Result | Failure]:
    """Do the work on all items at once. If that raises, find the culprits and keep the rest."""
    try:
        return list(work(items))
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in a Rust library is no `Exception`.
        if len(items) <= 1:
            return [Failure(error.with_traceback(None))] * len(items)
    half = len(items) // 2
    return attempt_each(work, items[:half]) + attempt_each(work, items[half:])


def read_row(row: Mapping[str, Any], text_field: str) -> Source:
    """Return a row's text and title."""
    return Source(check_text(row[text_field]), title_of(row))


def passed_names(
    names: Sequence[str], text_field: str, chosen: Collection[str] | None
) -> dict[str, str]:
    """Return the fields of a row that pass through, each with the name that it gets."""
    passed = [name for name in names if name != text_field and (chosen is None or name in chosen)]
    moved = input_names(passed, ("source", *CHUNK_FIELDS, *TAG_FIELDS))
    return {name: moved.get(name, name) for name in passed}


def chunk_rows(
    sources: Sequence[Source], chunker: Chunker, tagger: TagsChunks | None
) -> Iterator[list[dict[str, Any]]]:
    """Yield each document's chunks as rows, with their pages or time and, with a tagger, tags."""
    cut = list(chunker.split_many(sources))
    tagged = tag_documents(tagger, cut, (source.title for source in sources)) if tagger else None
    for source, chunks in zip(sources, cut, strict=True):
        rows = [
            {name: getattr(chunk, name) for name in CHUNK_FIELDS}
            | source.locate(chunk.start, chunk.end)
            for chunk in chunks
        ]
        if tagged:
            for row, tags in zip(rows, next(tagged), strict=True):
                row |= {name: getattr(tags, name) for name in TAG_FIELDS}
        yield rows
