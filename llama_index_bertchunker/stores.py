"""The nodes of a LlamaIndex vector store, or of an index over the simple store, which has none."""

import inspect
from collections.abc import Collection
from typing import Any

from llama_index.core.schema import BaseNode
from llama_index.core.vector_stores import (
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    SimpleVectorStore,
)

from bertchunker.integration.stamps import CHUNK_NUMBER

_NO_LIMIT = 1 << 30


class Store:
    """A vector store that holds whole nodes. What it cannot do raises `NotImplementedError`."""

    def __init__(self, store: Any) -> None:
        self.store = store

    def get(self, ids: list[str]) -> list[BaseNode]:
        """Return those of the nodes that it holds."""
        return self._nodes(ids, None)

    def of(self, names: Collection[str]) -> list[BaseNode]:
        """Return all nodes of some documents."""
        wanted = MetadataFilter(key="doc_id", value=list(names), operator=FilterOperator.IN)
        return self._nodes(None, MetadataFilters(filters=[wanted]))

    def openings(self) -> list[BaseNode]:
        """Return each version's first nodes. One that is being written has no number 0 yet."""
        wanted = MetadataFilter(key=CHUNK_NUMBER, value=1, operator=FilterOperator.LTE)
        return self._nodes(None, MetadataFilters(filters=[wanted]))

    def has_vector(self, node: BaseNode) -> bool:
        """Tell whether a search can find a node that it holds."""
        return True

    def add(self, nodes: list[BaseNode]) -> None:
        """Store nodes that have their vectors."""
        self.store.add(nodes)

    def remove(self, ids: list[str]) -> None:
        """Delete nodes."""
        self.store.delete_nodes(ids)

    def _nodes(self, ids: list[str] | None, filters: MetadataFilters | None) -> list[BaseNode]:
        store = self.store
        is_qdrant = hasattr(store, "_collection_exists")  # It makes its collection on a write.
        if is_qdrant and not store._collection_exists(store.collection_name):
            return []
        has_limit = "limit" in inspect.signature(store.get_nodes).parameters
        return list(store.get_nodes(ids, filters, **{"limit": _NO_LIMIT} if has_limit else {}))


class _Simple(Store):
    """A search fails on a vector without its node, so nodes are written first and deleted last."""

    def __init__(self, index: Any) -> None:
        self.store, self._index, self._docstore = index.vector_store, index, index.docstore

    def get(self, ids: list[str]) -> list[BaseNode]:
        return list(filter(None, (self._docstore.get_document(key, False) for key in ids)))

    def of(self, names: Collection[str]) -> list[BaseNode]:
        known = filter(None, map(self._docstore.get_ref_doc_info, names))
        return self.get([key for each in known for key in each.node_ids])

    def openings(self) -> list[BaseNode]:
        known = self._docstore.get_all_ref_doc_info() or {}
        return self.get([key for each in known.values() for key in each.node_ids[:1]])

    def has_vector(self, node: BaseNode) -> bool:
        return node.node_id in self.store.data.embedding_dict

    def add(self, nodes: list[BaseNode]) -> None:
        self._docstore.add_documents([n.model_copy(update={"embedding": None}) for n in nodes])
        for node in nodes:
            self._index.index_struct.add_node(node)
        self._index.storage_context.index_store.add_index_struct(self._index.index_struct)
        self.store.add(nodes)

    def remove(self, ids: list[str]) -> None:
        self.store.delete_nodes(ids)
        for key in ids:
            self._index.index_struct.nodes_dict.pop(key, None)
            self._docstore.delete_document(key, raise_error=False)
        self._index.storage_context.index_store.add_index_struct(self._index.index_struct)


def open_store(index: Any, vector_store: Any = None) -> Store:
    """Return the way to ask an index, or else a vector store."""
    if index is not None and isinstance(index.vector_store, SimpleVectorStore):
        return _Simple(index)
    return Store(vector_store if index is None else index.vector_store)
