"""Stores and calls that need more than the contract's usual way."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.documents import Document
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.vectorstores import InMemoryVectorStore, VectorStore
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores import SimpleVectorStore
from rigs import EMBEDDED, LangChainRig, LlamaRig, Plain, Words, found
from test_contract import NEW, OLD, OTHER, chunks_of

from langchain_bertchunker import BertLoader, BertTextSplitter, BlendedEmbeddings, BlendedRetriever
from llama_index_bertchunker import BertPipeline, BertReader


def retriever_of(store, **settings):
    return BlendedRetriever(vectorstore=store, splitter=BertTextSplitter(16), **settings)


class Namespaced(VectorStore):
    """Like Pinecone: each call names its namespace, and numbers come back as floats."""

    from_texts = None

    def __init__(self):
        self.model = BlendedEmbeddings(Words())
        self.spaces = {name: InMemoryVectorStore(self.model) for name in (None, "x", "y")}

    embeddings = property(lambda self: self.model)

    def add_documents(self, documents, ids, namespace=None):
        for each in documents:
            each.metadata = {k: float(v) if type(v) is int else v for k, v in each.metadata.items()}
        return self.spaces[namespace].add_documents(documents, ids=ids)

    def delete(self, ids, namespace=None):
        self.spaces[namespace].delete(ids)

    def similarity_search(self, query, k, namespace=None):
        return self.spaces[namespace].similarity_search(query, k)


class NamespacedWithIds(Namespaced):
    def get_by_ids(self, ids, namespace=None):
        return self.spaces[namespace].get_by_ids(ids)


class LooksInTheDefaultNamespace(Namespaced):
    def get_by_ids(self, ids):
        return self.spaces[None].get_by_ids(ids)


@pytest.mark.parametrize("kind", [Namespaced, NamespacedWithIds, LooksInTheDefaultNamespace])
def test_a_namespace_reaches_every_call(kind):
    store, records = kind(), None if kind is NamespacedWithIds else InMemoryRecordManager("one")
    retriever = retriever_of(store, record_manager=records)
    for namespace, text in ("x", OLD), ("y", OTHER), (None, OTHER), ("x", NEW):
        retriever.add_documents([Document(text, id="a")], namespace=namespace)
    assert [each.page_content for each in retriever.invoke("x", namespace="x")] == [NEW]
    retriever_of(store, record_manager=records, search_kwargs={"namespace": "x"}).delete(["a"])
    assert [len(each.store) for each in store.spaces.values()] == [2, 0, 2]
    retriever.delete(["a"], namespace="y")
    assert [len(each.store) for each in store.spaces.values()] == [2, 0, 0]


def test_stores_that_would_lose_chunks_are_refused_before_a_write(tmp_path):
    from langchain_community.vectorstores import LanceDB
    from langchain_milvus import Milvus

    model, address = BlendedEmbeddings(Words()), {"uri": str(tmp_path / "lite.db")}
    lance, milvus = LanceDB(None, model, str(tmp_path)), Milvus(model, "c", None, None, address)
    milvus.auto_id, blind = True, LooksInTheDefaultNamespace()
    for store, advice in (lance, 'mode="append"'), (milvus, "auto_id=False"), (blind, "record_man"):
        with pytest.raises(ValueError, match=advice):
            retriever_of(store).add_documents([Document(OLD, id="a")], namespace="x")
    assert lance.get_table() is milvus.col is None and not blind.spaces["x"].store
    (tmp_path / "a.txt").write_text(OLD)
    with pytest.raises(ValueError, match="cannot list its documents; pass a record_manager"):
        retriever_of(NamespacedWithIds()).sync(BertLoader(tmp_path))
    with pytest.raises(ValueError, match="index="):
        BertPipeline(vector_store=SimpleVectorStore(), transformations=[]).run(documents=[])


@pytest.mark.parametrize("name", ["README", "pump.log"])
def test_a_file_that_has_turned_binary_keeps_its_chunks(name, tmp_path):
    retriever = retriever_of(store := InMemoryVectorStore(BlendedEmbeddings(Words())))
    (tmp_path / name).write_text(OLD)
    retriever.sync(BertLoader(tmp_path))
    (tmp_path / name).write_bytes(bytes(4096))  # as a crash leaves it
    assert retriever.sync(BertLoader(tmp_path)).deleted == 0
    assert sorted(row["text"] for row in store.store.values()) == chunks_of(OLD)


def test_a_store_that_ignores_ids_or_drops_a_write_keeps_the_old_version(monkeypatch):
    monkeypatch.setattr("bertchunker.integration.keeping._WAITS", [0])
    store = InMemoryVectorStore(model := BlendedEmbeddings(Words()))
    retriever, add = retriever_of(store), store.add_documents
    kept = retriever.add_documents([Document(OLD, id="a")])
    faults = {
        "ignores the ids": lambda new, ids: add([Document(each.page_content) for each in new]),
        "does not hold": lambda new, ids: model.embed_documents([c.page_content for c in new]) * 0,
    }
    for message, store.add_documents in faults.items():
        with pytest.raises((ValueError, RuntimeError), match=message):
            retriever.add_documents([Document(NEW, id="a")])
        assert sorted(store.store) == kept


@pytest.mark.parametrize(("rig", "kind"), [(LangChainRig, "chroma"), (LlamaRig, "llama-chroma")])
def test_a_refused_write_leaves_the_old_versions(rig, kind, tmp_path):
    (rig := rig(kind, tmp_path)).add({"a": OLD, "b": OTHER})
    with pytest.raises(ValueError, match="metadata"):
        rig.add({"a": NEW, "b": NEW}, x={"n": 1})
    assert rig.chunks() == chunks_of(OLD, OTHER)


def test_metadata_without_a_column_is_refused(tmp_path):
    (rig := LangChainRig("lancedb", tmp_path)).add({"a": OLD})
    with pytest.raises(ValueError, match=r"no column for the metadata \['owner'\]"):
        rig.add({"a": NEW}, owner="me")
    assert found(rig) == {"a": [OLD]}


@pytest.mark.parametrize("kind", ["memory", "faiss", "chroma", "qdrant"])
def test_searches_in_another_thread_find_one_version(kind, tmp_path):
    (rig := LangChainRig(kind, tmp_path)).add({"a": OLD})
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [rig.add({"a": text}) for text in [NEW, OLD] * 5])
        while not writing.done():
            assert found(rig)["a"] in ([OLD], [NEW])
    writing.result()


def test_many_async_calls_share_few_threads():
    async def run(retriever):
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        documents = [Document(OLD, id=name) for name in "abcdef"]
        await asyncio.gather(*(retriever.aadd_documents([each]) for each in documents))
        return await asyncio.gather(*(retriever.ainvoke("x", k=99) for _ in documents))

    store = Plain(InMemoryVectorStore(BlendedEmbeddings(Words())))
    results = asyncio.run(run(retriever_of(store, record_manager=InMemoryRecordManager("one"))))
    assert [len(passages) for passages in results] == [6] * 6


def test_two_loaders_share_a_folder(tmp_path):
    rig = LangChainRig("memory", tmp_path)
    (tmp_path / "drafts").mkdir()
    for name in "a.md", "b.txt", "drafts/c.md":
        (tmp_path / name).write_text(OTHER)
    assert rig.sync(BertLoader(tmp_path, "*.md")) == (2, 0, 0, 0)
    assert rig.sync(BertLoader(tmp_path, "*.txt")) == (1, 0, 0, 0)
    assert rig.sync(BertLoader(tmp_path / "drafts")) == (0, 0, 0, 1)
    assert rig.sync(BertLoader(tmp_path, exclude=["drafts"])) == (0, 0, 1, 2)


def test_a_folder_of_the_same_name_elsewhere_is_left_alone(tmp_path, monkeypatch):
    rig = LangChainRig("memory", tmp_path)
    for name in "ab":
        (tmp_path / name / "docs").mkdir(parents=True)
        (tmp_path / name / "docs" / f"{name}.txt").write_text(OTHER)
        monkeypatch.chdir(tmp_path / name)
        assert rig.sync(BertLoader("docs")) == (1, 0, 0, 0)


@pytest.mark.parametrize("kind", [IngestionPipeline, BertPipeline])
def test_a_pipeline_with_a_docstore_follows_a_folder_across_a_restart(kind, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    rig = LlamaRig("llama-chroma", tmp_path / "store")

    def run(texts):
        for file in folder.iterdir():
            file.unlink()
        for name, text in texts.items():
            (folder / name).write_text(text)
        rig.reopen()
        steps = {"transformations": rig.recipe.transformations, "vector_store": rig.store}
        pipeline = kind(**steps, docstore=SimpleDocumentStore(), disable_cache=True)
        if (tmp_path / "state").exists():
            pipeline.load(tmp_path / "state")
        EMBEDDED.clear()
        if kind is BertPipeline:
            pipeline.sync(BertReader(folder))
        else:
            pipeline.docstore_strategy = "upserts_and_delete"
            pipeline.run(documents=BertReader(folder).load_data())
        pipeline.persist(tmp_path / "state")
        assert rig.chunks() == chunks_of(*texts.values())
        assert len(set(pipeline.docstore.get_all_document_hashes().values())) == len(texts)

    run({"a.txt": OLD, "b.txt": OTHER, "c.txt": "Soon gone."})
    run({"a.txt": NEW, "b.txt": OTHER})
    assert sorted(EMBEDDED) == chunks_of(NEW)
