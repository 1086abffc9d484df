"""Each real store under its framework's recipe, behind one interface for the contract."""

import asyncio
import uuid
import zlib
from collections import defaultdict

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.vectorstores import InMemoryVectorStore, VectorStore
from llama_index.core import Document as LlamaDocument
from llama_index.core import StorageContext, VectorStoreIndex, load_index_from_storage
from llama_index.core.embeddings import BaseEmbedding

import llama_index_bertchunker as llama
from langchain_bertchunker import BertLoader, BertTextSplitter, BlendedEmbeddings, BlendedRetriever

SIZE, WIDTH, ALL = 16, 16, 400
EMBEDDED = []  # every text that any rig has embedded


def vector(text):
    words = (np.random.default_rng(zlib.crc32(word.encode())) for word in ["", *text.split()])
    total = sum(each.normal(size=WIDTH) for each in words)
    return (total / np.linalg.norm(total)).tolist()


class Words(Embeddings):
    def __init__(self, model="one"):
        self.model = model

    def embed_documents(self, texts):
        EMBEDDED.extend(texts)
        return list(map(vector, texts))

    def embed_query(self, text):
        return vector(text)


class LlamaWords(BaseEmbedding):
    def _get_text_embedding(self, text):
        EMBEDDED.append(text)
        return vector(text)

    def _get_query_embedding(self, text):
        return vector(text)

    _aget_query_embedding = _get_query_embedding


class Plain(VectorStore):
    """A store that we know nothing of, and which can look nothing up."""

    def __init__(self, inner):
        self.inner = inner

    embeddings = property(lambda self: self.inner.embeddings)
    from_texts = None

    def add_documents(self, documents, **settings):
        return self.inner.add_documents(documents, **settings)

    def delete(self, ids, **settings):
        self.inner.delete(ids)

    def similarity_search(self, query, **settings):
        return self.inner.similarity_search(query, **settings)


class LangChainRig:
    reader, calls = BertLoader, ("add_documents", "delete")

    def __init__(self, kind, folder, address=None, name=None):
        self.kind, self.folder, self.address = kind, folder, address
        self.name, self.store = name or f"c{uuid.uuid4().hex}", None
        self.records = InMemoryRecordManager(self.name) if "records" in kind else None
        self.loop = asyncio.new_event_loop() if "async" in kind else None
        self.calls = ("aadd_documents", "adelete") if self.loop else self.calls
        self.reopen()

    def other_collection(self):
        other = type(self)(self.kind, self.folder / "other", self.address)
        if self.kind == "chroma":
            other.folder = self.folder
            other.reopen()
        return other

    def reopen(self, size=SIZE, model="one", **settings):
        self.store = getattr(self, f"_{self.kind.split('-')[0]}")(BlendedEmbeddings(Words(model)))
        self.recipe = BlendedRetriever(
            vectorstore=self.store,
            splitter=BertTextSplitter(size),
            record_manager=self.records,
            **settings,
        )

    def _memory(self, embeddings):
        store = InMemoryVectorStore(embeddings)
        store.store = getattr(self.store, "inner", self.store).store if self.store else {}
        return store

    def _plain(self, embeddings):
        return Plain(self._memory(embeddings))

    def _chroma(self, embeddings):
        from langchain_chroma import Chroma

        return Chroma(self.name, embeddings, str(self.folder))

    def _faiss(self, embeddings):
        import faiss
        from langchain_community.docstore import InMemoryDocstore
        from langchain_community.vectorstores import FAISS

        if old := self.store:
            return FAISS(embeddings, old.index, old.docstore, old.index_to_docstore_id)
        return FAISS(embeddings, faiss.IndexFlatL2(WIDTH), InMemoryDocstore(), {})

    def _qdrant(self, embeddings):
        from langchain_qdrant import QdrantVectorStore
        from qdrant_client import QdrantClient, models

        if self.store:
            self.store.client.close()
        client = QdrantClient(path=str(self.folder), force_disable_check_same_thread=True)
        if not self.store:
            client.create_collection(self.name, models.VectorParams(size=WIDTH, distance="Cosine"))
        return QdrantVectorStore(client, self.name, embeddings, validate_collection_config=False)

    def _lancedb(self, embeddings):
        from langchain_community.vectorstores import LanceDB

        return LanceDB(None, embeddings, str(self.folder), table_name=self.name, mode="append")

    def _milvus(self, embeddings):
        from langchain_milvus import Milvus

        index = {"index_type": "FLAT", "metric_type": "L2"}
        # The client's pings make Milvus Lite drop a connection that has been idle for a while.
        connection = {"uri": self.address, "grpc_options": {"grpc.keepalive_time_ms": 2**31 - 1}}
        return Milvus(embeddings, self.name, connection_args=connection, index_params=index)

    def _postgres(self, embeddings):
        from langchain_postgres import PGVector
        from sqlalchemy import NullPool

        settings = {"async_mode": bool(self.loop), "engine_args": {"poolclass": NullPool}}
        return PGVector(embeddings, connection=self.address, collection_name=self.name, **settings)

    def call(self, owner, method, *arguments, **settings):
        if not self.loop:
            return getattr(owner, method)(*arguments, **settings)
        method = "async_sync" if method == "sync" else f"a{method}"
        return self.loop.run_until_complete(getattr(owner, method)(*arguments, **settings))

    def add(self, texts, **metadata):
        documents = [Document(text, id=name, metadata=metadata) for name, text in texts.items()]
        return self.call(self.recipe, "add_documents", documents)

    def add_as_before(self, name, text):
        """Store a document with the ids and the metadata that release 0.2.0 gave it."""
        splitter = BertTextSplitter(SIZE, add_start_index=True, metadata_fields=OLD_FIELDS)
        chunks = splitter.create_documents([text], [{"document_id": name}])
        ids = [str(uuid.uuid5(OLD_IDS, ascii((name, n)))) for n in range(len(chunks))]
        for chunk in chunks:
            chunk.metadata["text_id"] = ids[0]
        if self.records:
            self.records.update(ids, group_ids=[name] * len(ids))
        self.call(self.store, "add_documents", chunks, ids=ids)
        return ids

    def delete(self, names):
        self.call(self.recipe, "delete", names)

    def delete_by_hand(self, ids):
        self.call(self.store, "delete", ids)

    def sync(self, reader):
        return self.call(self.recipe, "sync", reader)

    def chunks(self):
        if self.kind.startswith("lancedb") and self.store.get_table() is None:
            return []
        return sorted(
            c.page_content for c in self.call(self.store, "similarity_search", "x", k=ALL)
        )

    def search(self, query="x", k=ALL, budget=None):
        """Return each passage's document, text and metadata."""
        self.recipe.budget = budget
        passages = self.call(self.recipe, "invoke", query, k=k)
        return [(p.metadata["document_id"], p.page_content, p.metadata) for p in passages]


OLD_IDS = uuid.UUID("9f1d3c52-6a47-4b0e-8d35-2c7e5b91a6f4")
OLD_FIELDS = ["end", "headings", "space_before"]


class LlamaRig:
    reader, calls, records = llama.BertReader, ("add", "delete_nodes"), None

    def __init__(self, kind, folder, address=None):
        self.kind, self.folder, self.index = kind, folder, None
        self.name = f"c{uuid.uuid4().hex}"
        self.reopen()

    def other_collection(self):
        return type(self)(self.kind, self.folder / "other")

    def reopen(self, size=SIZE, model="one"):
        self.model = LlamaWords(model_name=model)
        self.index = getattr(self, f"_{self.kind.removeprefix('llama-')}")()
        self.store = self.index.vector_store
        steps = [llama.BertNodeParser(size), llama.BlendedEmbedder(self.model)]
        self.recipe = llama.BertPipeline(self.index, transformations=steps)

    def _simple(self):
        if self.index is None:
            return VectorStoreIndex([], embed_model=self.model)
        self.index.storage_context.persist(self.folder)
        storage = StorageContext.from_defaults(persist_dir=str(self.folder))
        return load_index_from_storage(storage, embed_model=self.model)

    def _chroma(self):
        import chromadb
        from llama_index.vector_stores.chroma import ChromaVectorStore

        collection = chromadb.PersistentClient(self.folder).get_or_create_collection(self.name)
        return VectorStoreIndex.from_vector_store(ChromaVectorStore(collection), self.model)

    def _qdrant(self):
        from llama_index.vector_stores.qdrant import QdrantVectorStore
        from qdrant_client import QdrantClient

        if self.index is not None:
            self.store.client.close()
        client = QdrantClient(path=str(self.folder), force_disable_check_same_thread=True)
        return VectorStoreIndex.from_vector_store(QdrantVectorStore(self.name, client), self.model)

    def add(self, texts, **metadata):
        hidden = {"metadata": metadata, "excluded_embed_metadata_keys": list(metadata)}
        documents = [LlamaDocument(text=text, id_=name, **hidden) for name, text in texts.items()]
        return [node.node_id for node in self.recipe.run(documents=documents)]

    def add_as_before(self, name, text):
        parser = llama.BertNodeParser(
            SIZE, metadata_fields=OLD_FIELDS[1:], id_func=lambda *_: str(uuid.uuid4())
        )
        self.index.insert_nodes(nodes := parser([LlamaDocument(text=text, id_=name)]))
        return [node.node_id for node in nodes]

    def delete(self, names):
        self.recipe.delete(names)

    def delete_by_hand(self, ids):
        self.index.delete_nodes(ids, delete_from_docstore=True)

    def sync(self, reader):
        return self.recipe.sync(reader)

    def _hits(self, query, k):
        if self.kind == "llama-qdrant" and not self.store.client.collection_exists(self.name):
            return []
        return self.index.as_retriever(similarity_top_k=k).retrieve(query)

    def chunks(self):
        return sorted(hit.text for hit in self._hits("x", ALL))

    def search(self, query="x", k=ALL, budget=None):
        joiner = llama.PassageJoiner(index=self.index, budget=budget)
        passages = joiner.postprocess_nodes(self._hits(query, k))
        return [(each.node.ref_doc_id, each.text, each.metadata) for each in passages]


def found(rig):
    """Return the passages of each document, from a search that finds everything."""
    passages = defaultdict(list)
    for name, text, _ in rig.search():
        passages[name].append(text)
    return dict(passages)
