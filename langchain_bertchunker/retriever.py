"""A LangChain retriever that stores small blended chunks, and answers with passages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

from langchain_core.documents import Document
from langchain_core.indexing import RecordManager
from langchain_core.runnables import run_in_executor
from langchain_core.vectorstores import VectorStoreRetriever
from pydantic import ConfigDict, PositiveInt

from bertchunker.integration.identity import identifier
from bertchunker.integration.keeping import Changes
from bertchunker.integration.stamps import TEXT_ID
from bertchunker.retrieval.passages import hits_for
from langchain_bertchunker.embeddings import BlendedEmbeddings
from langchain_bertchunker.joiner import PassageJoiner
from langchain_bertchunker.keeper import DocumentKeeper
from langchain_bertchunker.loader import BertLoader
from langchain_bertchunker.origins import name_under
from langchain_bertchunker.splitter import BertTextSplitter
from langchain_bertchunker.stores import open_store
from langchain_bertchunker.transformer import BertKeywordTransformer


class BlendedRetriever(VectorStoreRetriever):
    """Keeps documents in a store as chunks with blended vectors, and grows hits into passages.

    Whatever fails, the store keeps a whole version of each document, and the same call repairs
    it. A `namespace` or `tenant`, in `search_kwargs` or in a call, reaches all that it asks.

    Args:
        vectorstore: A store that was made with a `BlendedEmbeddings`.
        splitter: What cuts the documents. Small chunks retrieve best.
        document_key: The metadata key that names a document, such as `"source"`. By default, its
            `id` does.
        budget: The most tokens in an answer's passages, as the splitter counts them.
        transformer: A `BertKeywordTransformer`, to tag the chunks before they are stored.
        record_manager: Keeps the ids of the chunks, for a store that cannot find them itself.
        embeddings: The store's `BlendedEmbeddings`, if its `embeddings` property does not give it.
        search_type: As for `VectorStore.as_retriever`.
        search_kwargs: As for `VectorStore.as_retriever`. `k`, the number of chunks, is 20, or one
            for each 50 tokens of the budget.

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
        self.search_kwargs = {"k": hits_for(self.budget)} | self.search_kwargs

    def add_documents(
        self, documents: Iterable[Document], *, ids: Sequence[str] | None = None, **kwargs: Any
    ) -> list[str]:
        """Cut, embed and store documents, in place of all that is stored under their names.

        Documents of one call that share a name, such as a file's pages, are kept together. One
        that the store holds as it is now is not embedded again.

        Args:
            documents: Whole documents or pages, not chunks.
            ids: A name for each, in place of its `document_key` or `id`.
            **kwargs: For the store's `add_documents`.

        Returns:
            The ids of the chunks.

        Raises:
            ValueError: A document has no name, the embedder would truncate a chunk, or the store
                is set up so that it would lose chunks. The store is then unchanged.
        """
        return self._add(self._keeper(kwargs), list(documents), ids)

    async def aadd_documents(
        self, documents: Iterable[Document], *, ids: Sequence[str] | None = None, **kwargs: Any
    ) -> list[str]:
        """Do as `add_documents` does, off the event loop."""
        keeper = self._keeper(kwargs)
        return await keeper.store.off_loop(partial(self._add, keeper, list(documents), ids))

    def delete(self, ids: Iterable[str], **kwargs: Any) -> None:
        """Delete all chunks of some documents.

        Args:
            ids: The documents' names. One that the store does not hold is ignored.
            **kwargs: A `namespace` or `tenant`.

        Raises:
            TypeError: `ids` is one string.
            ValueError: The store cannot find chunks by id, and there is no `record_manager`.
        """
        self._keeper(kwargs).delete(ids)

    async def adelete(self, ids: Iterable[str], **kwargs: Any) -> None:
        """Do as `delete` does, off the event loop."""
        keeper = self._keeper(kwargs)
        await keeper.store.off_loop(partial(keeper.delete, ids))

    def sync(self, loader: BertLoader, show_progress: bool | None = None, **kwargs: Any) -> Changes:
        """Make the store match a folder, embedding only what has changed.

        A file that has gone is deleted. One that cannot be read keeps its chunks, and documents
        from elsewhere are left alone. A run that is killed resumes when it is called again.

        Args:
            loader: What reads the folder.
            show_progress: Whether to show a bar. By default, only in a terminal.
            **kwargs: As for `add_documents`.

        Returns:
            How many documents were `added`, `replaced`, `deleted` and `unchanged`.

        Raises:
            OSError: The folder is missing or empty. Nothing is then deleted.
            ValueError: The store cannot list its documents, and there is no `record_manager`.
        """
        return self._keeper(kwargs).sync(loader, loader.lazy_load(), show_progress)

    async def async_sync(
        self, loader: BertLoader, show_progress: bool | None = None, **kwargs: Any
    ) -> Changes:
        """Do as `sync` does, off the event loop."""
        keeper = self._keeper(kwargs)
        return await keeper.store.off_loop(
            partial(keeper.sync, loader, loader.lazy_load(), show_progress)
        )

    def _get_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        is_safe = open_store(self.vectorstore, {}).is_thread_safe
        with nullcontext() if is_safe else self._blended_embeddings().lock:
            hits = super()._get_relevant_documents(query, run_manager=run_manager, **kwargs)
            return self._joiner(kwargs).compress_documents(hits)

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: Any, **kwargs: Any
    ) -> list[Document]:
        store = open_store(self.vectorstore, {})
        if not (store.is_thread_safe and store.is_async):
            search = self._get_relevant_documents
            return await run_in_executor(None, search, query, run_manager=run_manager, **kwargs)
        hits = await super()._aget_relevant_documents(query, run_manager=run_manager, **kwargs)
        return await self._joiner(kwargs).acompress_documents(hits)

    def _joiner(self, options: dict[str, Any]) -> PassageJoiner:
        return PassageJoiner(
            budget=self.budget,
            tokenizer=self.splitter.chunker._counter,
            document_key=TEXT_ID,
            vectorstore=self.vectorstore,
            search_kwargs=self.search_kwargs | options,
        )

    def _keeper(self, options: dict[str, Any]) -> DocumentKeeper:
        store = open_store(self.vectorstore, self.search_kwargs | options)
        steps = self._blended_embeddings(), self.splitter.with_offsets(), self.transformer
        return DocumentKeeper(store, self.record_manager, *steps, options)

    def _blended_embeddings(self) -> BlendedEmbeddings:
        embeddings = self.embeddings or self.vectorstore.embeddings
        if not isinstance(embeddings, BlendedEmbeddings):
            raise ValueError(
                "make the vector store with BlendedEmbeddings(embeddings), so that it can be given "
                "blended vectors"
            )
        return embeddings

    def _add(
        self, keeper: DocumentKeeper, documents: list[Document], ids: Sequence[str] | None
    ) -> list[str]:
        key, named = self.document_key, defaultdict(list)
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
        for name, document in zip(names, documents, strict=True):
            named[str(name)].append(document)
        return [each for _, own in keeper.put(named).values() for each in own]
