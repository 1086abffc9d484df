"""A LangChain document compressor that joins hits into passages."""

from collections.abc import Hashable, Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import ConfigDict, PositiveInt

from bertchunker.integration.hits import Found, join_found
from bertchunker.integration.identity import identifier, page_of, source_of, start_of
from bertchunker.integration.internals import SEPARATOR


class PassageJoiner(BaseDocumentCompressor):
    """Joins hits that touch or overlap in one document. A hit needs a `start_index` to be joined.

    Args:
        budget: The most tokens in all passages together. Hits are taken, best first, until the
            next would pass it.
        tokenizer: What counts the budget, as for `bertchunker.Chunker`.
        document_key: The metadata key that names a hit's document. By default, hits need one
            `source` that is not empty, and the same metadata but for a chunk's own.
    """

    model_config = ConfigDict(extra="forbid")

    budget: PositiveInt | None = None
    tokenizer: Any = None
    document_key: str | None = None

    def compress_documents(
        self, documents: Sequence[Document], query: str = "", callbacks: Callbacks = None
    ) -> list[Document]:
        """Join hits.

        Args:
            documents: The hits, best first.
            query: Ignored.
            callbacks: Ignored.

        Returns:
            The passages, ranked by their best hit. Each has the metadata and the context of its
            first chunk, and the `end` and `last_page` of its last. A single chunk keeps its id.
        """
        passages = join_found(list(map(self._found, documents)), self.budget, self.tokenizer)
        return [
            Document(
                passage.text,
                id=documents[passage.hits[0]].id if len(passage.hits) == 1 else None,
                metadata=metadata,
            )
            for passage, metadata in passages
        ]

    def _found(self, document: Document) -> Found:
        text, metadata = document.page_content, document.metadata
        start, end, context = start_of(metadata), metadata.get("end"), ""
        length = end - start if start is not None and isinstance(end, int) else 0
        if length > 0 and text.startswith(SEPARATOR, length):
            text, context = text[:length], text[length:]
        return Found(text, start, self._document_of(metadata), metadata, context=context)

    def _document_of(self, metadata: dict[str, Any]) -> Hashable:
        if self.document_key is None:
            return source_of(metadata)
        name = identifier(metadata.get(self.document_key))
        return name and (name, page_of(metadata))
