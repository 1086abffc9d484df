"""One way to ask any LangChain vector store, and what some of them need besides."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

from langchain_core.documents import Document

from bertchunker.integration.keeping import IDS_PER_CALL
from bertchunker.integration.stamps import CHUNK_NUMBER, CHUNK_SCORE, DOCUMENT_ID, TEXT_ID, Stamp

_SCOPE_KEYS = "namespace", "tenant"

# Where the first write fixes the columns, these stand for what a chunk lacks.
_BLANKS = {"page": -1, "last_page": -1, "time": -1.0, "title": ""}
_OPTIONAL = {*_BLANKS, CHUNK_NUMBER, CHUNK_SCORE, "table_header"}


class Store:
    """A vector store, within the namespace or tenant that `options` may name.

    With `loop`, this runs in a thread of its own, and awaits the store's async methods there.
    """

    is_thread_safe = may_share_ids = True
    has_fixed_columns = False

    def __init__(self, store: Any, options: Mapping[str, Any]) -> None:
        self.store, self.name = store, type(store).__name__
        self.scope = {key: options[key] for key in _SCOPE_KEYS if options.get(key) is not None}
        # Some stores, such as PGVector, have one table for all collections.
        self.collection = getattr(store, "collection_name", None) if self.may_share_ids else None
        self.loop: asyncio.AbstractEventLoop | None = None
        self._is_cancelled = threading.Event()

    async def off_loop[Result](self, work: Callable[[], Result]) -> Result:
        """Do work that calls this store. The loop's own threads stay free for those calls."""
        self.loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        try:
            return await self.loop.run_in_executor(thread, work)
        finally:
            self._is_cancelled.set()
            thread.shutdown(wait=False)

    @property
    def is_async(self) -> bool:
        """Whether an async caller uses its async methods."""
        return bool(getattr(self.store, "async_mode", not self.has_fixed_columns))

    def call(self, owner: Any, method: str, *arguments: Any, **settings: Any) -> Any:
        """Call a method of the store or of a record manager, or else its async twin."""
        if self._is_cancelled.is_set():
            raise asyncio.CancelledError
        engine = getattr(owner, "engine", None)
        if self.loop and (self.is_async if owner is self.store else hasattr(engine, "sync_engine")):
            awaited = getattr(owner, f"a{method}")(*arguments, **settings)
            return asyncio.run_coroutine_threadsafe(awaited, self.loop).result()
        return getattr(owner, method)(*arguments, **settings)

    def get(self, ids: list[str]) -> list[Document]:
        """Look chunks up by their ids, or raise `NotImplementedError`."""
        method = self.store.aget_by_ids if self.loop and self.is_async else self.store.get_by_ids
        try:
            inspect.signature(method).bind(ids, **self.scope)
        except TypeError:  # It would look in another namespace.
            raise NotImplementedError from None
        found: list[Document] = self.call(self.store, "get_by_ids", ids, **self.scope)
        return found

    def scan(self) -> Iterable[Mapping[str, Any]] | None:
        """Return the metadata of all chunks, or `None` if the store cannot list them."""
        return None

    def check(self) -> None:
        """Raise a `ValueError` if the store is set up so that it would lose chunks."""

    def columns(self) -> set[str] | None:
        """Return the only metadata keys that the store takes, once these are fixed."""
        return None

    def fit(self, chunks: list[Document]) -> None:
        """Give chunks the columns that the store has."""
        columns = self.columns() if self.has_fixed_columns else None
        for chunk in chunks if self.has_fixed_columns else ():
            padded = _BLANKS | chunk.metadata
            if unknown := padded.keys() - _OPTIONAL - (columns or padded.keys()):
                raise ValueError(
                    f"this {self.name} has no column for the metadata {sorted(unknown)}; leave "
                    "that out, or fill a new one whose first documents have it"
                )
            chunk.metadata = {key: padded[key] for key in padded if not columns or key in columns}

    def tidy(self, chunk: Document) -> Document:
        """Undo `fit`."""
        if not (self.has_fixed_columns and Stamp.of(chunk.metadata)):
            return chunk
        kept = {k: v for k, v in chunk.metadata.items() if v not in (None, _BLANKS.get(k))}
        return chunk.model_copy(update={"metadata": kept})


class _InMemory(Store):
    def scan(self) -> Iterator[Mapping[str, Any]]:
        return (row["metadata"] for row in self.store.store.values())


class _Faiss(Store):
    is_thread_safe = False

    def scan(self) -> Iterator[Mapping[str, Any]]:
        ids = self.store.index_to_docstore_id.values()
        return (self.store.docstore.search(each).metadata for each in ids)


class _Chroma(Store):
    def scan(self) -> Iterator[Mapping[str, Any]]:
        opening = {CHUNK_NUMBER: {"$lte": 1}}  # A version that is being written has no 0 yet.
        for offset in count(0, IDS_PER_CALL):
            page = self.store.get(None, opening, IDS_PER_CALL, offset, include=["metadatas"])
            if not page["ids"]:
                return
            yield from page["metadatas"]


class _Qdrant(Store):
    may_share_ids = False  # And a collection may be opened by an alias.

    def __init__(self, store: Any, options: Mapping[str, Any]) -> None:
        super().__init__(store, options)
        self.is_thread_safe = type(store.client._client).__name__ != "QdrantLocal"

    def scan(self) -> Iterator[Mapping[str, Any]]:
        store, key, offset = self.store, self.store.metadata_payload_key, None
        while True:
            points, offset = store.client.scroll(
                store.collection_name, limit=IDS_PER_CALL, offset=offset, with_payload=[key]
            )
            yield from (point.payload.get(key) or {} for point in points)
            if offset is None:
                return


class _PGVector(Store):
    def scan(self) -> Iterable[Mapping[str, Any]]:
        from sqlalchemy import select

        self.get([])  # In async mode, the tables are made on first use.
        store, chunks = self.store, self.store.EmbeddingStore
        columns = (chunks.cmetadata[key].astext.label(key) for key in (DOCUMENT_ID, TEXT_ID))
        query = select(*columns).join(store.CollectionStore).distinct()
        query = query.where(store.CollectionStore.name == store.collection_name)

        async def rows() -> Any:
            async with store.session_maker() as session:
                return await session.execute(query)

        if self.loop and self.is_async:
            return list(asyncio.run_coroutine_threadsafe(rows(), self.loop).result().mappings())
        with store.session_maker() as session:
            return list(session.execute(query).mappings())


class _LanceDB(Store):
    has_fixed_columns = True

    def check(self) -> None:
        if self.store.mode == "overwrite" and self.store.api_key is None:
            raise ValueError('each write would replace the table; make LanceDB with mode="append"')

    def get(self, ids: list[str]) -> list[Document]:
        if (table := self.store.get_table()) is None:
            return []
        key, text = self.store._id_key, self.store._text_key
        query = table.search().where(f"{key} IN ({', '.join(map(repr, ids))})").limit(None)
        rows = query.select([key, text, "metadata"]).to_list()
        return [Document(row[text], id=row[key], metadata=row["metadata"]) for row in rows]

    def scan(self) -> Iterator[Mapping[str, Any]]:
        if (table := self.store.get_table()) is not None:
            for batch in table.search().select(["metadata"]).limit(None).to_batches():
                yield from batch["metadata"].to_pylist()

    def columns(self) -> set[str] | None:
        table = self.store.get_table()
        return (
            None if table is None else {each.name for each in table.schema.field("metadata").type}
        )


class _Milvus(Store):
    has_fixed_columns, may_share_ids = True, False

    def check(self) -> None:
        if self.store.auto_id:
            raise ValueError(
                "chunks could not be found by their ids; make Milvus with auto_id=False"
            )

    def get(self, ids: list[str]) -> list[Document]:
        key = self.store._primary_field
        rows = self._rows(f"{key} in {ids!r}")
        return [
            self.store._parse_document(row.copy()).model_copy(update={"id": row[key]})
            for row in rows
        ]

    def scan(self) -> Iterator[Mapping[str, Any]]:
        return (self.store._parse_document(row).metadata for row in self._rows(""))

    def columns(self) -> set[str] | None:
        is_open = self.store.enable_dynamic_field or self.store._metadata_field
        return None if is_open or self.store.col is None else set(self.store.fields)

    def _rows(self, condition: str) -> Iterator[dict[str, Any]]:
        if (store := self.store).col is not None:
            fields = [each for each in store._get_output_fields() if each != store._vector_field]
            pages = store.client.query_iterator(
                store.collection_name, IDS_PER_CALL, filter=condition, output_fields=fields
            )
            while page := pages.next():
                yield from map(dict, page)
            pages.close()


_KINDS = {
    ("langchain_core", "InMemoryVectorStore"): _InMemory,
    ("langchain_community", "FAISS"): _Faiss,
    ("langchain_community", "LanceDB"): _LanceDB,
    ("langchain_chroma", "Chroma"): _Chroma,
    ("langchain_qdrant", "QdrantVectorStore"): _Qdrant,
    ("langchain_postgres", "PGVector"): _PGVector,
    ("langchain_milvus", "Milvus"): _Milvus,
}


def open_store(store: Any, options: Mapping[str, Any]) -> Store:
    """Return the way to ask this store."""
    bases = ((base.__module__.partition(".")[0], base.__name__) for base in type(store).__mro__)
    return next(filter(None, map(_KINDS.get, bases)), Store)(store, options)
