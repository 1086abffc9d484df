"""A LangChain document compressor that joins hits into passages."""

from collections.abc import Sequence
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from pydantic import ConfigDict, PositiveInt

from bertchunker.integration.hits import Found, join_found
from bertchunker.integration.identity import page_of, source_of, start_of
from langchain_bertchunker.origins import name_under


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
            The passages, ranked by their best hit. Each has the metadata of its first chunk, and
            the `end` and `last_page` of its last. One that is a single chunk keeps its id.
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
        start, end = start_of(metadata), metadata.get("end")
        if start is not None and isinstance(end, int) and text[end - start :].startswith("\n\n"):
            text = text[: end - start]  # The rest is its context.
        if self.document_key is None:
            return Found(text, start, source_of(metadata), metadata)
        name = self.document_key in metadata and name_under(self.document_key, metadata)
        return Found(text, start, (name, page_of(metadata)) if name else None, metadata)
