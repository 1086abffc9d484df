"""What we know of a document that we made, kept out of its metadata.

The indexing API hashes metadata, so an id or an offset there would embed every chunk again after
one edit. An attribute that is no field follows a `Document` through copies and pickling, and is
left out when it is compared, serialised or stored.
"""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

from langchain_core.documents import Document

from bertchunker.integration.identity import find_runs, identifier, start_of

ORIGIN = "_bertchunker_origin"  # the id of the text that a chunk was cut from, and its offset
WRITTEN = "_bertchunker_written"  # the metadata that is ours, not the user's


def own_keys(document: Document, keys: Collection[str]) -> list[str]:
    """Return those of the metadata `keys` that still hold what we wrote."""
    written, metadata = vars(document).get(WRITTEN, {}), document.metadata
    return [key for key in keys if key in written and holds(metadata, key, written[key])]


def holds(metadata: dict[str, Any], key: str, value: object) -> bool:
    """Tell whether the metadata has this very value, which is a scalar or a list."""
    return type(metadata.get(key)) is type(value) and metadata.get(key) == value


def locate(documents: Sequence[Document], document_key: str | None) -> list[tuple[Hashable, Any]]:
    """Return each chunk's document, or `None` if it is not known, and its position there.

    Raises:
        ValueError: A chunk lacks `document_key`.
    """
    metadatas = [document.metadata for document in documents]
    if document_key is not None:
        return [(name_under(document_key, each), _position(each)) for each in metadatas]
    origins = [vars(document).get(ORIGIN) for document in documents]
    unknown = [{} if origin else each for origin, each in zip(origins, metadatas, strict=True)]
    runs = find_runs([document.page_content for document in documents], unknown)
    return [
        origin or (run, start_of(metadata))
        for origin, run, metadata in zip(origins, runs, metadatas, strict=True)
    ]


def name_under(document_key: str, metadata: dict[str, Any]) -> str | None:
    """Return the name of a chunk's document, or `None` if it is empty."""
    if document_key not in metadata:
        raise ValueError(f"a document has no {document_key!r} in its metadata")
    return identifier(metadata[document_key])


def _position(metadata: dict[str, Any]) -> tuple[int, int] | None:
    page, start = metadata.get("page", metadata.get("page_number", 0)), start_of(metadata)
    return (page, start) if isinstance(page, int) and start is not None else None
