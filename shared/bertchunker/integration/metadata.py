"""A chunk's fields as metadata that any vector store accepts."""

from collections.abc import Collection

from bertchunker.records import Chunk

FIELDS = "end", "size", "score", "headings"


def check_fields(fields: Collection[str]) -> tuple[str, ...]:
    """Raise unless all are among `FIELDS`."""
    if isinstance(fields, str) or not set(fields) <= set(FIELDS):
        raise ValueError(f"metadata_fields must be a list out of {FIELDS}, not {fields!r}")
    return tuple(fields)


def chunk_metadata(chunk: Chunk, fields: Collection[str]) -> dict[str, str | int | float]:
    """Return the chosen fields as plain scalars. The heading path is joined with " > "."""
    return {
        field: " > ".join(chunk.headings) if field == "headings" else getattr(chunk, field)
        for field in fields
    }
