"""A LangChain document compressor that grows hits into passages."""

from collections.abc import Hashable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document
from langchain_core.vectorstores import VectorStore
from pydantic import ConfigDict, PositiveInt

from bertchunker.contextual import SEPARATOR
from bertchunker.integration.batches import Piece
from bertchunker.integration.hits import Joiner, Result, passage_metadata, without_header
from bertchunker.integration.identity import identifier, page_of, text_of, whole_number
from bertchunker.integration.stamps import CHUNK_NUMBER, DOCUMENT_ID, TEXT_ID, Stamp, nth_id
from bertchunker.retrieval import Passage
from langchain_bertchunker.stores import Store, open_store


class PassageJoiner(BaseDocumentCompressor):
    """Grows hits into passages. A hit needs a `start_index` to be joined with others.

    Args:
        budget: The most tokens in all passages together. Without one, every hit is returned.
        tokenizer: What counts the budget, as for `bertchunker.Chunker`.
        document_key: The metadata key that names a hit's document. By default, hits need one
            `source` that is not empty, and the same metadata but for a chunk's own.
        vectorstore: The store that a `BlendedRetriever` has filled, to fetch neighbours from.
        search_kwargs: Those of the search, if it had a filter, a namespace or a tenant.
    """

    model_config = ConfigDict(extra="forbid", arbitrary_types_allowed=True)

    budget: PositiveInt | None = None
    tokenizer: Any = None
    document_key: str | None = None
    vectorstore: VectorStore | None = None
    search_kwargs: dict[str, Any] | None = None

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
        return self._join(open_store(self.vectorstore, self.search_kwargs or {}), documents)

    async def acompress_documents(
        self, documents: Sequence[Document], query: str = "", callbacks: Callbacks = None
    ) -> list[Document]:
        """Do as `compress_documents` does, off the event loop."""
        store = open_store(self.vectorstore, self.search_kwargs or {})
        return await store.off_loop(partial(self._join, store, documents))

    def _join(self, store: Store, hits: Sequence[Document]) -> list[Document]:
        def fetch(ids: list[str]) -> list[Document]:
            lock = None if store.is_thread_safe else getattr(store.store.embeddings, "lock", None)
            with lock or nullcontext(), suppress(NotImplementedError):
                return list(map(store.tidy, store.get(ids) if ids else []))
            return []

        filters = [value for value in (self.search_kwargs or {}).values() if value]
        source = None if self.vectorstore is None else fetch
        joiner = Joiner(self._describe, self._build, lambda d: d.page_content, source, filters)
        return joiner.join(list(map(store.tidy, hits)), self.budget, self.tokenizer)

    def _describe(self, document: Document) -> Result:
        metadata, (text, _) = document.metadata, _text_and_context(document)
        start, number = (whole_number(metadata, key) for key in ("start_index", CHUNK_NUMBER))
        stamp = Stamp.of(metadata)
        chunk_id = nth_id(stamp.head, number) if stamp and number is not None else None
        name = metadata.get(DOCUMENT_ID) if TEXT_ID in metadata else None
        return Result(Piece(text, start, self._document_of(metadata), metadata), chunk_id, name)

    def _build(self, passage: Passage, pool: Sequence[Document]) -> Document:
        members = [pool[place] for place in passage.hits]
        context = without_header(_text_and_context(members[0])[1], passage)
        return Document(
            f"{passage.text}{SEPARATOR}{context}" if context else passage.text,
            id=members[0].id if len({each.page_content for each in members}) == 1 else None,
            metadata=passage_metadata([self._describe(each).piece for each in members]),
        )

    def _document_of(self, metadata: dict[str, Any]) -> Hashable:
        if Stamp.of(metadata):
            return str(metadata[TEXT_ID])
        if self.document_key is None:
            return text_of(metadata)
        name = identifier(metadata.get(self.document_key))
        return name and (name, page_of(metadata))


def _text_and_context(document: Document) -> tuple[str, str]:
    """Take off what is not the document's own text: a context, or a passage's table header."""
    text, header = document.page_content, document.metadata.get("table_header")
    start, end = (whole_number(document.metadata, key) for key in ("start_index", "end"))
    length = end - start if start is not None and end else 0
    if header and len(text) > length > 0 and not text.startswith(SEPARATOR, length):
        text = text.removeprefix(f"{header}\n")
    has_context = length > 0 and text.startswith(SEPARATOR, length)
    return (text[:length], text[length + len(SEPARATOR) :]) if has_context else (text, "")
