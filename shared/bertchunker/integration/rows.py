"""Documents as rows of chunks, the same from the command line and from Ray."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bertchunker.chunking.chunker import Chunker
from bertchunker.integration.batches import title_of
from bertchunker.support.checks import check_text
from bertchunker.tagging.tagger import TagsChunks

CHUNK_FIELDS = "text", "start", "end", "size", "score", "headings"
TAG_FIELDS = "keywords", "context"

_OWN_FIELDS = {"source", *CHUNK_FIELDS, *TAG_FIELDS}


class Source(NamedTuple):
    """A document: its name or id, its text, and the other fields of its row."""

    name: Any
    text: str
    fields: Mapping[str, Any] = {}

    @classmethod
    def of(cls, row: Mapping[str, Any], text_field: str, id_field: str) -> "Source":
        """Read a row. Without an id, its name is `None`."""
        others = {name: value for name, value in row.items() if name != text_field}
        return cls(row.get(id_field), check_text(row[text_field]), others)


def passed_names(names: Sequence[str]) -> list[str]:
    """Return the names under which a row's fields pass through. One of ours gets a prefix."""
    passed = []
    for name in names:
        if name in _OWN_FIELDS:
            while name in names:
                name = f"input_{name}"
        passed.append(name)
    return passed


def passed_fields(source: Source) -> dict[str, Any]:
    """Return the fields that each of a document's rows repeats."""
    return dict(zip(passed_names(list(source.fields)), source.fields.values(), strict=True))


def chunk_rows(
    sources: Sequence[Source], chunker: Chunker, tagger: TagsChunks | None
) -> Iterator[list[dict[str, Any]]]:
    """Yield each document's chunks as rows of `CHUNK_FIELDS` and, with a tagger, `TAG_FIELDS`."""
    for source, chunks in zip(sources, chunker.split_many(s.text for s in sources), strict=True):
        rows = [{name: getattr(chunk, name) for name in CHUNK_FIELDS} for chunk in chunks]
        if tagger:
            for row, tags in zip(rows, tagger.tag(chunks, title_of(source.fields)), strict=True):
                row |= {name: getattr(tags, name) for name in TAG_FIELDS}
        yield rows
