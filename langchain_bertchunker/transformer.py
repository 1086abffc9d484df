"""A LangChain document transformer that adds tags."""

import copy
from collections.abc import Hashable, Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from bertchunker.integration.batches import Piece, choose_tagger, tag_batch, tag_metadata, title_of
from bertchunker.integration.metadata import FIELDS
from bertchunker.tagging.tagger import TagsChunks

_KEYS = "keywords", "context"
_IDENTIFYING_KEYS = {
    "source",
    "file_path",
    "file_name",
    "url",
    "doc_id",
    "document_id",
    "id",
    "title",
}
_CHUNK_KEYS = {*_KEYS, *FIELDS, "start_index", "page", "page_label", "page_number"}


class BertKeywordTransformer(BaseDocumentTransformer):
    """Adds `keywords` and `context` to the metadata of any splitter's chunks.

    Args:
        tagger: Anything with a `tag` method. By default, `Tagger()`.
        keywords: How many the default tagger finds.
        as_list: Store lists, in place of strings joined with commas.
        document_key: The metadata key that names a chunk's document. By default, chunks are of one
            document if they have a key such as `source`, and differ only in page and offset.
    """

    def __init__(
        self,
        tagger: TagsChunks | None = None,
        *,
        keywords: int | None = None,
        as_list: bool = False,
        document_key: str | None = None,
    ) -> None:
        self.tagger = choose_tagger(tagger, keywords)
        self._as_list, self._document_key = as_list, document_key

    def transform_documents(self, documents: Sequence[Document], **kwargs: Any) -> list[Document]:
        """Return tagged copies, with the same ids and texts."""
        documents = list(documents)
        pieces = [
            Piece(
                d.page_content, self._owner(d.metadata), _position(d.metadata), title_of(d.metadata)
            )
            for d in documents
        ]
        tagged = []
        for document, tags in zip(documents, tag_batch(self.tagger, pieces), strict=True):
            kept = {key: value for key, value in document.metadata.items() if key not in _KEYS}
            metadata = copy.deepcopy(kept) | tag_metadata(tags, _KEYS, self._as_list)
            tagged.append(document.model_copy(update={"metadata": metadata}))
        return tagged

    def _owner(self, metadata: dict[str, Any]) -> Hashable:
        if self._document_key is not None:
            if self._document_key not in metadata:
                raise ValueError(f"a document has no {self._document_key!r} in its metadata")
            return repr(metadata[self._document_key])
        if _IDENTIFYING_KEYS.isdisjoint(metadata):
            return object()  # Tagged alone, it cannot take context from another document.
        return frozenset((key, repr(metadata[key])) for key in metadata.keys() - _CHUNK_KEYS)


def _position(metadata: dict[str, Any]) -> tuple[int, int] | None:
    page, start = metadata.get("page", metadata.get("page_number", 0)), metadata.get("start_index")
    return (
        (page, start) if isinstance(page, int) and isinstance(start, int) and start >= 0 else None
    )
