"""What we know of a document that we made, kept out of its metadata.

The indexing API hashes metadata, so an id or an offset there would embed every chunk again after
one edit. An attribute that is no field follows a `Document` through copies and pickling, and is
left out when it is compared, serialised or stored.
"""

from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.documents import Document

from bertchunker import Chunk
from bertchunker.integration.batches import Piece
from bertchunker.integration.identity import find_runs, identifier, whole_number

ORIGIN = "_bertchunker_origin"  # the id of the text that a chunk was cut from, and its cut
WRITTEN = "_bertchunker_written"  # the metadata that is ours, not the user's


def own_keys(document: Document, keys: Collection[str]) -> list[str]:
    """Return those of the metadata `keys` that still hold what we wrote."""
    written, metadata = vars(document).get(WRITTEN, {}), document.metadata
    return [key for key in keys if key in written and holds(metadata, key, written[key])]


def holds(metadata: dict[str, Any], key: str, value: object) -> bool:
    """Tell whether the metadata has this very value, which is a scalar or a list."""
    return type(metadata.get(key)) is type(value) and metadata.get(key) == value


def chunk_of(document: Document) -> Chunk | None:
    """Return the chunk that our splitter made a document of, unless its text has been changed."""
    _, cut = vars(document).get(ORIGIN, (None, None))
    return cut.chunk if cut and cut.embedded_text == document.page_content else None


def as_pieces(documents: Sequence[Document], document_key: str | None) -> list[Piece]:
    """Describe each chunk, with its document as far as that is known.

    Raises:
        ValueError: A chunk lacks `document_key`.
    """
    texts, metadatas = [d.page_content for d in documents], [d.metadata for d in documents]
    places: list[tuple[Any, Any]]
    if document_key is not None:
        places = [(_position(each), name_under(document_key, each)) for each in metadatas]
    else:
        origins = [vars(document).get(ORIGIN) for document in documents]
        unknown = [{} if origin else each for origin, each in zip(origins, metadatas, strict=True)]
        places = [
            (origin[1].chunk.start, origin[0]) if origin else (whole_number(m, "start_index"), run)
            for origin, run, m in zip(origins, find_runs(texts, unknown), metadatas, strict=True)
        ]
    return [
        Piece(each.page_content, *place, each.metadata, chunk_of(each))
        for each, place in zip(documents, places, strict=True)
    ]


def name_under(document_key: str, metadata: dict[str, Any]) -> str | None:
    """Return the name of a chunk's document, or `None` if it is empty."""
    if document_key not in metadata:
        raise ValueError(f"a document has no {document_key!r} in its metadata")
    return identifier(metadata[document_key])


def _position(metadata: dict[str, Any]) -> tuple[int, int] | None:
    page = metadata.get("page", metadata.get("page_number", 0))
    start = whole_number(metadata, "start_index")
    return (page, start) if isinstance(page, int) and start is not None else None
