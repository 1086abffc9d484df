"""A LlamaIndex ingestion pipeline that keeps one whole version of each document in its store."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from llama_index.core import VectorStoreIndex
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.ingestion.pipeline import remove_unstable_values
from llama_index.core.schema import BaseNode, MetadataMode
from llama_index.core.vector_stores.types import BasePydanticVectorStore

from bertchunker.integration.framework_embedders import describe_embedder
from bertchunker.integration.keeping import IDS_PER_CALL, Changes, Held, Keeper
from bertchunker.integration.metadata import JOINING_FIELDS, make_room
from bertchunker.integration.pages import page_runs
from bertchunker.integration.stamps import CHUNK_NUMBER, TEXT_ID, Stamp, nth_id
from bertchunker.support.workers import in_slices
from llama_index_bertchunker.nodes import merged
from llama_index_bertchunker.parser import BertNodeParser
from llama_index_bertchunker.reader import BertReader
from llama_index_bertchunker.stores import open_store

_LOCK = threading.RLock()


class BertPipeline(IngestionPipeline):
    """An `IngestionPipeline` that writes a document's new nodes before it deletes the old.

    The store itself tells what has changed, so no docstore or cache is needed, also after a
    restart. A docstore that is given is kept in step. Whatever fails, the store keeps a whole
    version of each document, and the same call repairs it.

    Args:
        index: A `VectorStoreIndex`, in place of `vector_store`. The simple store needs it.
        **settings: Those of `IngestionPipeline`. The transformations must embed the nodes.
    """

    index: VectorStoreIndex | None = None

    def __init__(self, index: VectorStoreIndex | None = None, **settings: Any) -> None:
        super().__init__(**settings)
        self.index = index

    def run(
        self,
        show_progress: bool = False,
        documents: Sequence[BaseNode] | None = None,
        nodes: Sequence[BaseNode] | None = None,
        **ignored: Any,
    ) -> list[BaseNode]:
        """Store documents, in place of all that is stored under their ids.

        Returns:
            The new nodes. A document that the store holds as it is now gives none.

        Raises:
            ValueError: The store cannot find and delete nodes. Nothing is then written.
        """
        if self.docstore_strategy != DocstoreStrategy.UPSERTS:
            raise ValueError("run only adds and replaces; call sync to delete what has gone")
        keeper = _NodeKeeper(self, show_progress, [])
        inputs = self._prepare_inputs(None, [*(documents or ()), *(nodes or ())])
        joins = any(getattr(step, "join_pages", False) for step in self.transformations)
        named: dict[str, list[BaseNode]] = {_name(each): [] for each in inputs}
        for pages in page_runs([each.metadata for each in inputs], joins):
            named[_name(inputs[pages[0]])] += inputs[pages.start : pages.stop]
        keeper.put(named)
        return keeper.written or []

    async def arun(self, *arguments: Any, **settings: Any) -> list[BaseNode]:
        """Do as `run` does, off the event loop."""
        return await asyncio.to_thread(self.run, *arguments, **settings)

    def sync(self, reader: BertReader, show_progress: bool | None = None) -> Changes:
        """Make the store match a folder, embedding only what has changed.

        A file that has gone is deleted. One that cannot be read keeps its nodes, and documents
        from elsewhere are left alone. A run that is killed resumes when it is called again.

        Args:
            reader: What reads the folder.
            show_progress: Whether to show a bar. By default, only in a terminal.

        Returns:
            How many documents were `added`, `replaced`, `deleted` and `unchanged`.

        Raises:
            OSError: The folder is missing or empty. Nothing is then deleted.
        """
        return _NodeKeeper(self).sync(reader, reader.lazy_load_data(), show_progress)

    def delete(self, ids: Iterable[str]) -> None:
        """Delete all nodes of the documents that have these ids."""
        _NodeKeeper(self).delete(ids)


class _NodeKeeper(Keeper[BaseNode, BaseNode]):
    lock = _LOCK

    def __init__(
        self, pipeline: BertPipeline, progress: bool = False, written: list[BaseNode] | None = None
    ) -> None:
        self._store = open_store(pipeline.index, pipeline.vector_store)
        kind, is_simple = type(self._store.store), hasattr(self._store, "_docstore")
        lacking = (
            getattr(kind, name, None) in (None, getattr(BasePydanticVectorStore, name))
            for name in ("get_nodes", "delete_nodes")
        )
        if not is_simple and (any(lacking) or not self._store.store.stores_text):
            raise ValueError(
                f"old nodes could not be found and deleted in {kind.__name__}; pass a vector_store "
                "with get_nodes and delete_nodes, or for the simple store, its index="
            )
        self._steps = list(map(_for_joining, pipeline.transformations))
        self._docstore: Any = pipeline.docstore
        self._progress, self.written = progress, written

    def settings(self) -> str:
        models = (getattr(step, "embed_model", step) for step in self._steps)
        return "".join(
            type(step).__name__ + describe_embedder(model)
            if hasattr(model, "get_text_embedding")
            else remove_unstable_values(str(step.to_dict()))
            for step, model in zip(self._steps, models, strict=True)
        )

    def content(self, document: BaseNode) -> tuple[str, Mapping[str, Any]]:
        hidden = document.excluded_embed_metadata_keys, document.excluded_llm_metadata_keys
        return document.get_content(MetadataMode.NONE), document.metadata | {"": hidden}

    def put(self, documents: Mapping[str, Sequence[BaseNode]]) -> dict[str, tuple[str, list[str]]]:
        results = super().put(documents)
        if self._docstore is not None:
            self._docstore.set_document_hashes(
                {d.id_: d.hash for own in documents.values() for d in own}
            )
        return results

    def delete(self, names: Iterable[str]) -> None:
        super().delete(names := names if isinstance(names, str) else list(names))
        for name in names if self._docstore is not None else ():
            self._docstore.delete_document(name, raise_error=False)

    def prepare(self, documents: Mapping[str, Sequence[BaseNode]]) -> dict[str, list[BaseNode]]:
        nodes: list[Any] = [
            each.model_copy(deep=True) for own in documents.values() for each in own
        ]
        for step in self._steps:  # Unlike a call, this joins pages whatever their ids.
            run = step.get_nodes_from_documents if isinstance(step, BertNodeParser) else step
            nodes = list(run(nodes, show_progress=self._progress))
        named = defaultdict(list)
        for node in nodes:
            if node.embedding is None or node.ref_doc_id not in documents:
                raise ValueError("the transformations need a node parser and then an embedder")
            named[str(node.ref_doc_id)].append(node)
        return named

    def stamped(self, name: str, chunks: Sequence[BaseNode], stamp: Stamp) -> list[BaseNode]:
        ids = {node.node_id: nth_id(stamp.head, number) for number, node in enumerate(chunks)}
        for number, node in enumerate(chunks):
            ours = {TEXT_ID: stamp.text_id(), CHUNK_NUMBER: number}
            node.id_, node.metadata = (
                nth_id(stamp.head, number),
                make_room(node.metadata, ours) | ours,
            )
            node.excluded_embed_metadata_keys = merged(node.excluded_embed_metadata_keys, ours)
            node.excluded_llm_metadata_keys = merged(node.excluded_llm_metadata_keys, ours)
            for links in node.relationships.values():
                for link in links if isinstance(links, list) else [links]:
                    link.node_id = ids.get(link.node_id, link.node_id)
        if self.written is not None:
            self.written += chunks
        return list(chunks)

    def write(self, chunks: list[BaseNode]) -> None:
        for some in in_slices(chunks, IDS_PER_CALL):
            self._store.add(some)

    def confirm(self, stamps: Mapping[str, Stamp], ids: list[str]) -> bool:
        return sum(len(self._store.get(some)) for some in in_slices(ids, IDS_PER_CALL)) == len(ids)

    def find(self, names: Collection[str]) -> dict[str, Held]:
        held: dict[str, Held] = defaultdict(dict)
        nodes = (node for some in in_slices(list(names), 100) for node in self._store.of(some))
        for node in sorted(nodes, key=lambda node: node.node_id):
            stamp = Stamp.of(node.metadata)
            if stamp and not self._store.has_vector(node):
                stamp = stamp._replace(length=0)
            held[_name(node)][node.node_id] = stamp
        return held

    def scan(self) -> list[tuple[str, Stamp | None]]:
        return [(_name(node), Stamp.of(node.metadata)) for node in self._store.openings()]

    def remove(self, ids: list[str]) -> None:
        self._store.remove(ids)


def _name(node: BaseNode) -> str:
    return node.ref_doc_id or node.node_id


def _for_joining(step: Any) -> Any:
    """Return our parser with the fields that let passages grow, and any other step as it is."""
    if not isinstance(step, BertNodeParser):
        return step
    fields = merged(step.metadata_fields, JOINING_FIELDS, ["score"])
    return step.model_copy(update={"metadata_fields": tuple(fields)})
