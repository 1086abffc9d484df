"""A LangChain retriever that stores small blended chunks, and answers with passages."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from langchain_core.documents import Document
from langchain_core.indexing import RecordManager
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import ConfigDict, PositiveInt

from bertchunker.integration.batches import Piece
from bertchunker.integration.framework_embedders import embed_batch
from bertchunker.integration.identity import identifier
from bertchunker.integration.metadata import make_room
from langchain_bertchunker.embeddings import BlendedEmbeddings
from langchain_bertchunker.joiner import PassageJoiner
from langchain_bertchunker.origins import ORIGIN, holds, name_under
from langchain_bertchunker.splitter import BertTextSplitter
from langchain_bertchunker.stored_chunks import IDS_PER_CALL, delete_chunks, stable_id
from langchain_bertchunker.transformer import BertKeywordTransformer

_DOCUMENT_ID, _TEXT_ID = "document_id", "text_id"
_HITS = 20


class BlendedRetriever(VectorStoreRetriever):
    """Adds documents to a store as chunks with blended vectors, and joins the hits of a search.

    Args:
        vectorstore: Any store that was made with a `BlendedEmbeddings`.
        splitter: What cuts the documents. Small chunks retrieve best.
        document_key: The metadata key that names a document, such as `"source"`. By default, its
            `id` does.
        budget: The most tokens in an answer's passages, as the splitter counts them.
        transformer: A `BertKeywordTransformer`, to tag the chunks before they are stored.
        record_manager: Keeps the ids of the chunks. Only a store without `get_by_ids` needs one.
        embeddings: The store's `BlendedEmbeddings`, if its `embeddings` property does not give it.
        search_type: As for `VectorStore.as_retriever`.
        search_kwargs: As for `VectorStore.as_retriever`. `k`, the number of chunks, is 20.

    Raises:
        ValueError: The store was not made with a `BlendedEmbeddings`.
    """

    model_config = ConfigDict(extra="forbid")

    splitter: BertTextSplitter
    document_key: str | None = None
    budget: PositiveInt | None = None
    transformer: BertKeywordTransformer | None = None
    record_manager: RecordManager | None = None
    embeddings: BlendedEmbeddings | None = None

    def model_post_init(self, context: Any, /) -> None:
        """Check the store before anything is added to it."""
        super().model_post_init(context)
        self._blended_embeddings()
        self.search_kwargs = {"k": _HITS} | self.search_kwargs

    def add_documents(
        self, documents: Iterable[Document], *, ids: Sequence[str] | None = None, **kwargs: Any
    ) -> list[str]:
        """Cut, embed and store documents, in place of all that is stored under their names.

        Documents of one call that share a name, such as a file's pages, are kept together.

        Args:
            documents: Whole documents or pages, not chunks.
            ids: A name for each, in place of its `document_key` or `id`.
            **kwargs: For the store's `add_documents`.

        Returns:
            The ids of the chunks.

        Raises:
            ValueError: A document has no name, or the embedder would truncate a chunk. The store
                is then unchanged, as it is if the embedder fails.
        """
        documents, blended = list(documents), self._blended_embeddings()
        names = self._names(documents, ids)
        chunks = self._chunks(documents, names)
        pieces = [
            Piece.of(each.page_content, each.metadata[_TEXT_ID], None, each.metadata)
            for each in chunks
        ]
        vectors = embed_batch(pieces, blended.embeddings, blended.embeddings.embed_documents)
        with blended.lock:
            self.delete(names)
            for places in _distinct_runs([piece.text for piece in pieces]):
                with blended.serving({pieces[at].text: vectors[at].tolist() for at in places}):
                    self._store(chunks[places.start : places.stop], kwargs)
        return [str(chunk.id) for chunk in chunks]

    async def aadd_documents(self, documents: Iterable[Document], **kwargs: Any) -> list[str]:
        """Do as `add_documents` does, off the event loop."""
        return await asyncio.to_thread(self.add_documents, documents, **kwargs)

    def delete(self, ids: Iterable[str]) -> None:
        """Delete all chunks of some documents.

        Args:
            ids: The documents' names. One that the store does not hold is ignored.

        Raises:
            TypeError: `ids` is one string.
            ValueError: The store lacks `get_by_ids`, and there is no `record_manager`.
        """
        if isinstance(ids, str):
            raise TypeError("delete takes a list of names, not one name")
        with self._blended_embeddings().lock:
            delete_chunks(self.vectorstore, self.record_manager, list(set(map(str, ids))))

    async def adelete(self, ids: Iterable[str]) -> None:
        """Do as `delete` does, off the event loop."""
        await asyncio.to_thread(self.delete, ids)

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        return self._join(super()._get_relevant_documents(query, run_manager=run_manager, **kwargs))

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        hits = await super()._aget_relevant_documents(query, run_manager=run_manager, **kwargs)
        return self._join(hits)

    def _join(self, hits: list[Document]) -> list[Document]:
        tokenizer = self.splitter.chunker.tokenizer
        joiner = PassageJoiner(budget=self.budget, tokenizer=tokenizer, document_key=_TEXT_ID)
        return joiner.compress_documents(hits)

    def _blended_embeddings(self) -> BlendedEmbeddings:
        embeddings = self.embeddings or self.vectorstore.embeddings
        if not isinstance(embeddings, BlendedEmbeddings):
            raise ValueError(
                "make the vector store with BlendedEmbeddings(embeddings), so that it can be given "
                "blended vectors"
            )
        return embeddings

    def _names(self, documents: list[Document], ids: Sequence[str] | None) -> list[str]:
        key = self.document_key
        if ids is None:
            names = [name_under(key, d.metadata) if key else identifier(d.id) for d in documents]
        elif isinstance(ids, str) or len(ids) != len(documents):
            raise ValueError(f"ids must be a list of {len(documents)} names, one per document")
        else:
            names = list(map(identifier, ids))
        if None in names:
            raise ValueError(
                f"document {names.index(None)} has no name by which to replace or delete it; give "
                "it an id, or pass a document_key such as 'source' whose value is not empty"
            )
        return list(map(str, names))

    def _chunks(self, documents: list[Document], names: list[str]) -> list[Document]:
        """Return the chunks as they are stored, numbered under the names of their documents."""
        named = [
            Document(each.page_content, metadata=_with_name(each.metadata, name))
            for each, name in zip(documents, names, strict=True)
        ]
        chunks = self.splitter.with_offsets().split_documents(named)
        if self.transformer:
            chunks = list(self.transformer.transform_documents(chunks))
        counts, first_ids = Counter[str](), dict[object, str]()
        for chunk in chunks:
            name, (text, _) = chunk.metadata[_DOCUMENT_ID], vars(chunk)[ORIGIN]
            chunk.id = stable_id(name, counts[name])
            chunk.metadata[_TEXT_ID] = first_ids.setdefault(text, chunk.id)
            counts[name] += 1
        return chunks

    def _store(self, chunks: list[Document], options: dict[str, Any]) -> None:
        ids = [str(chunk.id) for chunk in chunks]
        if self.record_manager is not None:
            self.record_manager.update(ids, group_ids=[c.metadata[_DOCUMENT_ID] for c in chunks])
        self.vectorstore.add_documents(chunks, ids=ids, **options)


def _with_name(metadata: dict[str, Any], name: str) -> dict[str, Any]:
    same = [_DOCUMENT_ID] if holds(metadata, _DOCUMENT_ID, name) else []
    return make_room(metadata, [_DOCUMENT_ID, _TEXT_ID], same) | {_DOCUMENT_ID: name}


def _distinct_runs(texts: list[str]) -> Iterator[range]:
    """Slice texts so that none repeats in a slice: a store asks for a vector by its text alone."""
    start, seen = 0, set[str]()
    for place, text in enumerate(texts):
        if text in seen or len(seen) == IDS_PER_CALL:
            yield range(start, place)
            start, seen = place, set()
        seen.add(text)
    if seen:
        yield range(start, len(texts))
