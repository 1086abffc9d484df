"""A LangChain document transformer that adds tags."""

from collections.abc import Sequence
from typing import Any

from langchain_core.documents import BaseDocumentTransformer, Document

from bertchunker import Tags
from bertchunker.integration.batches import choose_tagger, tag_batch
from bertchunker.integration.metadata import (
    TAG_FIELDS,
    copy_metadata,
    make_room,
    tag_metadata,
)
from bertchunker.tagging.tagger import TagsChunks
from langchain_bertchunker.origins import WRITTEN, as_pieces, holds, own_keys


class BertKeywordTransformer(BaseDocumentTransformer):
    """Adds `keywords` and `context` to the metadata of any splitter's chunks.

    A chunk takes words only from its own document. Chunks are of one document if
    `BertTextSplitter` cut them from one text, or if their `start_index` values continue each other
    under one `source`. Any other chunk is tagged alone.

    Args:
        tagger: Anything with a `tag` method. By default, `Tagger()`.
        keywords: How many the default tagger finds.
        as_list: Store lists, in place of strings joined with commas.
        document_key: The metadata key that names a chunk's document, in place of those rules.

    Raises:
        TypeError: `tagger` has no `tag` method.
        ValueError: Both `tagger` and `keywords` are given.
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
        """Tag chunks. Their own `keywords` or `context` move to `input_keywords` and so on.

        Args:
            documents: Chunks of any number of documents.
            **kwargs: Ignored.

        Returns:
            Tagged copies, with the same ids and texts, in the same order.

        Raises:
            ValueError: A chunk lacks `document_key`.
        """
        documents = list(documents)
        pieces = as_pieces(documents, self._document_key)
        return list(map(self._tagged, documents, tag_batch(self.tagger, pieces)))

    def _tagged(self, document: Document, tags: Tags) -> Document:
        added = tag_metadata(tags, TAG_FIELDS, self._as_list)
        unchanged = [key for key in added if holds(document.metadata, key, added[key])]
        kept = make_room(document.metadata, TAG_FIELDS, unchanged + own_keys(document, TAG_FIELDS))
        tagged = document.model_copy(update={"metadata": copy_metadata(kept) | added})
        vars(tagged)[WRITTEN] = vars(document).get(WRITTEN, {}) | copy_metadata(added)
        return tagged
