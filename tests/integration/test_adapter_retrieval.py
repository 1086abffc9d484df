"""Fitting to an embedder, blended vectors and joined hits, in both frameworks."""

import asyncio
import pickle
import uuid
from concurrent.futures import ThreadPoolExecutor

import chromadb
import numpy as np
import pytest
from langchain_chroma import Chroma
from langchain_classic.retrievers import ContextualCompressionRetriever
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager
from langchain_core.vectorstores import InMemoryVectorStore, VectorStore
from langchain_huggingface import HuggingFaceEmbeddings
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core import Document as LlamaDocument
from llama_index.core import VectorStoreIndex
from llama_index.core.embeddings import BaseEmbedding, MockEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.ingestion.pipeline import get_transformation_hash
from llama_index.core.llms import MockLLM
from llama_index.core.schema import MetadataMode, NodeWithScore, TextNode
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.embeddings.huggingface import HuggingFaceEmbedding
from llama_index.vector_stores.chroma import ChromaVectorStore

import langchain_bertchunker
import llama_index_bertchunker
from bertchunker import Chunker, embed_chunks
from conftest import MINILM
from langchain_bertchunker import (
    BertKeywordTransformer,
    BertTextSplitter,
    BlendedEmbeddings,
    BlendedRetriever,
)
from llama_index_bertchunker import BertNodeParser, BlendedEmbedder
from promises import texts_of

FAKE = DeterministicFakeEmbedding(size=8)
QUESTION = "When do the seabirds arrive?"
FIELDS = ["headings", "space_before"]
SAME = "Sign here, and keep a copy of this page."
TWINS = [
    f"The violin has four strings.\n\n{SAME}\n\nIts body is of spruce and maple.\n\n{SAME}",
    f"The pump moves water up from the well.\n\n{SAME}",
]


class Hashed(BaseEmbedding):
    def _get_text_embedding(self, text):
        return FAKE.embed_query(text)

    _get_query_embedding = _aget_query_embedding = _get_text_embedding


class Awkward(InMemoryVectorStore):
    """Embeds one text at a time, backwards and in other threads, and has no look-up by id."""

    get_by_ids = VectorStore.get_by_ids

    def add_documents(self, documents, ids=None):
        add = super().add_documents
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda each: add([each]), documents[::-1]))


@pytest.fixture(scope="module")
def langchain_minilm():
    return HuggingFaceEmbeddings(model_name=MINILM, model_kwargs={"device": "cpu"})


@pytest.fixture(scope="module")
def llama_minilm():
    from huggingface_hub.constants import HF_HUB_CACHE

    return HuggingFaceEmbedding(MINILM, max_length=100, device="cpu", cache_folder=HF_HUB_CACHE)


def chroma(embeddings=FAKE):
    return Chroma(uuid.uuid4().hex, BlendedEmbeddings(embeddings))


def cores_vectors(chunker, texts):
    return np.vstack([embed_chunks(chunker.split(text), FAKE.embed_documents) for text in texts])


def test_for_embedder_takes_names_and_the_frameworks_models(langchain_minilm, llama_minilm):
    assert BertTextSplitter.for_embedder(MINILM).chunker == Chunker.for_embedder(MINILM)
    wrapped = BlendedEmbeddings(langchain_minilm)
    assert BertTextSplitter.for_embedder(wrapped).chunker == Chunker.for_embedder(MINILM)
    parser = BertNodeParser.for_embedder(llama_minilm, context=True)
    assert (parser.chunk_size, parser.context) == (100, True)
    assert BertNodeParser.from_json(parser.to_json()).chunker == parser.chunker
    assert BertNodeParser.for_embedder("text-embedding-3-small").tokenizer.endswith("cl100k_base")
    with pytest.raises(ValueError, match=r"chunk_size \(128\) is over the 100 tokens"):
        BertNodeParser.for_embedder(llama_minilm, chunk_size=128)
    for kind, model in (BertTextSplitter, FAKE), (BertNodeParser, MockEmbedding(8)):
        with pytest.raises(TypeError, match="cannot tell what this"):
            kind.for_embedder(model)


def test_for_embedder_leaves_room_for_the_frameworks_prompt(langchain_minilm):
    prompted = langchain_minilm.model_copy(update={"encode_kwargs": {"prompt": "a text: "}})
    assert BertTextSplitter.for_embedder(prompted).chunker.chunk_size == 253


def test_a_chunk_that_would_be_truncated_is_an_error(handbook, langchain_minilm, llama_minilm):
    text = handbook.replace("#", "")
    retriever = BlendedRetriever(
        vectorstore=chroma(langchain_minilm), splitter=BertTextSplitter(5000)
    )
    with pytest.raises(ValueError, match="reads 256 tokens"):
        retriever.add_documents([Document(text, id="a")])
    with pytest.raises(ValueError, match="reads 100 tokens"):
        BlendedEmbedder(llama_minilm)([TextNode(text="Short.", metadata={"long": text})])


@pytest.mark.parametrize("context", [False, True])
def test_langchain_finds_passages_in_chroma(handbook, langchain_minilm, context):
    splitter = BertTextSplitter.for_embedder(langchain_minilm, chunk_size=40, context=context)
    retriever = BlendedRetriever(
        vectorstore=chroma(langchain_minilm),
        splitter=splitter,
        transformer=BertKeywordTransformer(),
        document_key="source",
        budget=200,
    )
    retriever.add_documents([Document(handbook, metadata={"source": "a.md", "text_id": "mine"})])
    passages = retriever.invoke(QUESTION)
    assert passages == asyncio.run(retriever.ainvoke(QUESTION))
    sizes = splitter.chunker.count(each.page_content for each in passages)
    assert sizes[0] > 40 and 160 < sum(sizes) <= 200
    assert "They arrive in April" in passages[0].page_content
    assert passages[0].metadata["headings"].startswith("Keeping a small island > The ")
    for passage in passages:
        found = passage.metadata
        text = handbook[found["start_index"] : found["end"]]
        assert passage.page_content.startswith(text)
        assert passage.page_content[len(text) :][:9] == ("\n\nKeeping" if context else "")
        assert (found["source"], found["input_text_id"]) == ("a.md", "mine")
        assert "keywords" in found


@pytest.mark.parametrize("kind", [InMemoryVectorStore, Awkward])
def test_langchain_stores_each_documents_own_vectors(handbook, kind):
    texts, splitter = [*TWINS, handbook], BertTextSplitter(16)
    store = kind(BlendedEmbeddings(FAKE))
    records = InMemoryRecordManager("test") if kind is Awkward else None
    retriever = BlendedRetriever(vectorstore=store, splitter=splitter, record_manager=records)
    ids = retriever.add_documents(list(map(Document, texts)), ids=["a", "a", "b"])
    assert [store.store[each]["text"] for each in ids].count(SAME) == 3
    stored = np.array([store.store[each]["vector"] for each in ids])
    assert stored == pytest.approx(cores_vectors(splitter.chunker, texts), abs=1e-6)
    assert store.embeddings.embed_documents([SAME]) == FAKE.embed_documents([SAME])
    assert sorted(each.page_content for each in retriever.invoke("Any", k=999)) == sorted(
        text.strip() for text in texts
    )
    retriever.delete(["a", "b", "never added"])
    assert not store.store


def test_langchain_leaves_no_stale_vector_in_chroma(handbook):
    store, splitter = chroma(), BertTextSplitter(16)
    retriever = BlendedRetriever(vectorstore=store, splitter=splitter)
    kept = retriever.add_documents([Document(TWINS[1], id="other")])
    # The second version's first chunks have the same text as before, and other neighbours.
    for text in handbook, handbook[:900], "", handbook[:900], handbook[:900]:
        ids = asyncio.run(retriever.aadd_documents([Document(text, id="book")]))
        stored = store.get(include=["embeddings"])
        vectors = dict(zip(stored["ids"], stored["embeddings"], strict=True))
        assert sorted(vectors) == sorted(kept + ids)
        expected = cores_vectors(splitter.chunker, filter(None, [TWINS[1], text]))
        assert np.array([vectors[each] for each in kept + ids]) == pytest.approx(expected, abs=1e-6)
    BlendedRetriever(vectorstore=store, splitter=BertTextSplitter()).delete(["book"])
    assert sorted(store.get()["ids"]) == sorted(kept)


def test_langchain_keeps_the_old_version_if_embedding_fails():
    class Refusing(DeterministicFakeEmbedding):
        def embed_documents(self, texts):
            if "Refused." in texts:
                raise ConnectionError
            return super().embed_documents(texts)

    store = chroma(Refusing(size=8))
    retriever = BlendedRetriever(vectorstore=store, splitter=BertTextSplitter())
    retriever.add_documents([Document("First.", id="a")])
    with pytest.raises(ConnectionError):
        retriever.add_documents([Document("Refused.", id="a")])
    assert store.get()["documents"] == ["First."]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vectorstore": InMemoryVectorStore(FAKE)}, "with BlendedEmbeddings"),
        ({"vectorstore": Awkward(BlendedEmbeddings(FAKE))}, "pass a record_manager"),
        ({"embeddings": BlendedEmbeddings(FAKE)}, "not blended"),
        ({"document_key": None}, "document 0 has no name"),
        ({"document_key": "empty"}, "document 0 has no name"),
        ({"document_key": "url"}, "no 'url' in its metadata"),
        ({"budget": 0}, "budget"),
    ],
)
def test_langchain_misuse_is_named(settings, message):
    store = InMemoryVectorStore(BlendedEmbeddings(FAKE))
    usual = {"vectorstore": store, "splitter": BertTextSplitter(), "document_key": "source"}
    with pytest.raises(ValueError, match=message):
        retriever = BlendedRetriever(**usual | settings)
        retriever.add_documents([Document("Text.", metadata={"source": "a", "empty": ""})])


def test_langchain_joins_any_splitters_hits():
    text = "one two three four five six seven eight nine ten"
    splitter = RecursiveCharacterTextSplitter(chunk_size=15, chunk_overlap=6, add_start_index=True)
    sources = [{"source": "a", "page": 1}, {"source": "a", "page": 2}, {"source": ""}]
    chunks = splitter.create_documents([text] * 3, sources)
    retriever = ContextualCompressionRetriever(
        base_compressor=langchain_bertchunker.PassageJoiner(),
        base_retriever=InMemoryVectorStore.from_documents(chunks, FAKE).as_retriever(
            search_kwargs={"k": 99}
        ),
    )
    found = retriever.invoke("Any")
    assert sorted(each.metadata["page"] for each in found if each.page_content == text) == [1, 2]
    assert len(found) == 2 + len(chunks) // 3


@pytest.mark.parametrize("fields", [FIELDS, []])
def test_llama_index_sets_each_documents_own_vectors(handbook, fields):
    texts, parser = [*TWINS, handbook], BertNodeParser(40, metadata_fields=fields)
    nodes = parser([LlamaDocument(text=text, id_="same") for text in texts])
    step = pickle.loads(pickle.dumps(BlendedEmbedder(Hashed())))
    embedded = asyncio.run(step.acall(nodes[::-1]))[::-1]
    expected = cores_vectors(parser.chunker, texts)
    assert np.array([node.embedding for node in embedded]) == pytest.approx(expected, abs=1e-6)
    assert [node.id_ for node in embedded] == [node.id_ for node in nodes]
    assert nodes[0].embedding is None
    assert step([]) == []


def test_the_cache_tells_embedding_models_apart():
    def key(state, **settings):
        model = Hashed(**settings)
        vars(model)["_state"] = state
        return get_transformation_hash([], BlendedEmbedder(model))

    keys = [key(1), key(2), key(1, model_name="a"), key(1, model_name="b")]
    assert len(set(keys)) == 4
    assert key(1, model_name="a") == keys[2]
    saved = BlendedEmbedder(Hashed(model_name="secret")).to_json()
    assert "secret" not in saved
    with pytest.raises(ValueError, match="embed_model="):
        BlendedEmbedder.from_json(saved)
    assert (
        BlendedEmbedder.from_json(saved, embed_model=Hashed(model_name="secret")).to_json() == saved
    )


def test_llama_index_finds_passages_and_leaves_no_stale_vector_in_chroma(handbook, llama_minilm):
    collection = chromadb.EphemeralClient().create_collection(uuid.uuid4().hex)
    store = ChromaVectorStore(chroma_collection=collection)
    parser = BertNodeParser.for_embedder(llama_minilm, chunk_size=40, metadata_fields=FIELDS)
    steps = [parser, BlendedEmbedder(llama_minilm)]
    pipeline = IngestionPipeline(
        transformations=steps, vector_store=store, docstore=SimpleDocumentStore()
    )
    kept = pipeline.run(documents=[LlamaDocument(text=TWINS[1], id_="other")])
    for text in handbook, handbook[:900], handbook:
        nodes = kept + pipeline.run(documents=[LlamaDocument(text=text, id_="book")])
        stored = collection.get(include=["embeddings"])
        vectors = dict(zip(stored["ids"], stored["embeddings"], strict=True))
        assert vectors == {node.id_: pytest.approx(node.embedding, abs=1e-6) for node in nodes}

    index = VectorStoreIndex.from_vector_store(store, llama_minilm)
    joiner = llama_index_bertchunker.PassageJoiner(budget=200)
    engine = index.as_query_engine(MockLLM(), similarity_top_k=20, node_postprocessors=[joiner])
    passages = engine.query(QUESTION).source_nodes
    sizes = parser.chunker.count(texts_of(passages))
    assert sizes[0] > 40 and 160 < sum(sizes) <= 200
    assert "They arrive in April" in passages[0].text
    assert passages[0].metadata["headings"].startswith("Keeping a small island > The ")
    for node in (each.node for each in passages):
        assert node.text == handbook[node.start_char_idx : node.end_char_idx]
        assert node.get_content(MetadataMode.LLM) == node.text

    index.delete_ref_doc("book")
    assert sorted(collection.get()["ids"]) == sorted(node.id_ for node in kept)


def test_hits_join_as_stores_and_rerankers_hand_them_back(handbook):
    splitter = BertTextSplitter(30, add_start_index=True, metadata_fields=["space_before"])
    chunks = splitter.create_documents([handbook], [{"source": "a"}])
    for n, chunk in enumerate(chunks):
        start = float(chunk.metadata["start_index"])
        chunk.metadata |= {"start_index": start, "_id": n, "pk": n, "relevance_score": n / 9}
    [passage] = langchain_bertchunker.PassageJoiner().compress_documents(chunks[::-1])
    assert passage.page_content == handbook.strip()


def test_neighbours_cost_one_call_and_stay_within_the_filter():
    pages = [f"Page {n} tells of the pump and of its seals. " * 6 for n in range(3)]
    store = chroma()
    retriever = BlendedRetriever(
        vectorstore=store, splitter=BertTextSplitter(16, join_pages=True), budget=999
    )
    documents = [Document(t, metadata={"source": "a", "page": n}) for n, t in enumerate(pages)]
    retriever.add_documents(documents, ids=["a"] * 3)
    calls, get = [], store.get_by_ids
    store.get_by_ids = lambda ids: calls.append(ids) or get(ids)
    [passage] = retriever.invoke("Any", k=1, filter={"page": 1})
    assert (passage.page_content, len(calls)) == (pages[1].strip(), 1)
    [passage] = retriever.invoke("Any", k=1, filter={"source": "a"})
    assert passage.page_content.count("Page") > 6
    assert langchain_bertchunker.PassageJoiner().compress_documents([passage]) == [passage]


@pytest.mark.parametrize("key", ["level", "access-level", "access level"])
@pytest.mark.parametrize("is_function", [False, True])
def test_no_neighbour_is_outside_a_filter_on_any_key(key, is_function):
    store = InMemoryVectorStore(BlendedEmbeddings(DeterministicFakeEmbedding(size=8)))
    text = " ".join(f"The pump is in crate number {n} of the hold." for n in range(9))
    retriever = BlendedRetriever(vectorstore=store, splitter=BertTextSplitter(16))
    ids = retriever.add_documents([Document(text, id="a")])
    for number, each in enumerate(ids):
        store.store[each]["metadata"][key] = "open" if number in (4, 5) else "secret"
    chosen = (lambda chunk: chunk.metadata[key] == "open") if is_function else {key: "open"}
    joiner = langchain_bertchunker.PassageJoiner(
        budget=999, vectorstore=store, search_kwargs={"filter": chosen}
    )
    [passage] = joiner.compress_documents(store.get_by_ids(ids[4:5]))
    assert list(filter(str.isdigit, passage.page_content)) == ["4", "5"]


def test_a_header_is_not_repeated_in_the_context():
    text = "# Prices\n\n| Part | Price |\n|---|---|\n" + "".join(
        f"| valve | {n} |\n" for n in range(99)
    )
    store, splitter = chroma(), BertTextSplitter(48, context=True)
    retriever = BlendedRetriever(vectorstore=store, splitter=splitter, budget=70)
    [hit] = store.get_by_ids(retriever.add_documents([Document(text, id="a")])[5:6])
    [passage] = langchain_bertchunker.PassageJoiner().compress_documents([hit])
    assert hit.page_content.endswith("\n\nPrices, Part | Price")
    assert passage.page_content.startswith("| Part | Price |\n|---|---|\n| valve")
    assert passage.page_content.endswith("|\n\nPrices")


def test_an_offline_openai_set_up_fetches_no_vocabulary(monkeypatch):
    class OpenAIEmbeddings(DeterministicFakeEmbedding):
        model: str = "text-embedding-3-small"
        check_embedding_ctx_length: bool = False

    monkeypatch.setattr("tiktoken.get_encoding", None)
    model = OpenAIEmbeddings(size=8)
    splitter = BertTextSplitter.for_embedder(model, chunk_size=2000)
    retriever = BlendedRetriever(vectorstore=chroma(model), splitter=splitter)
    assert retriever.add_documents([Document("A long text. " * 999, id="a")])


def test_the_budget_counts_all_that_the_llm_sees(handbook):
    steps = [BertNodeParser(60, context=True), llama_index_bertchunker.BertKeywordExtractor()]
    nodes = IngestionPipeline(transformations=steps).run(documents=[LlamaDocument(text=handbook)])
    hits = [NodeWithScore(node=node) for node in nodes[::2]]
    passages = llama_index_bertchunker.PassageJoiner(budget=300).postprocess_nodes(hits)
    assert 200 < sum(Chunker().count(p.get_content(MetadataMode.LLM) for p in passages)) <= 300


@pytest.mark.parametrize("ids", [{}, {"id_func": lambda n, document: f"{document.id_}/{n}"}])
def test_passages_grow_in_a_stock_index_too(handbook, ids):
    parser = BertNodeParser(30, metadata_fields=[*FIELDS, "score", "table_header"], **ids)
    nodes = parser([LlamaDocument(text=handbook)])
    joiner = llama_index_bertchunker.PassageJoiner(
        budget=999, index=VectorStoreIndex(nodes, embed_model=Hashed())
    )
    [passage] = joiner.postprocess_nodes([NodeWithScore(node=nodes[3], score=0.5)])
    assert all(node.text in passage.text for node in nodes[2:5]) and passage.score == 0.5
    assert passage.text.startswith("## The light") == (not ids)


@pytest.mark.parametrize("mode", [MetadataMode.LLM, MetadataMode.EMBED])
@pytest.mark.parametrize("context", [False, True])
def test_a_hidden_title_stays_hidden(handbook, mode, context):
    hidden = {f"excluded_{mode.value}_metadata_keys": ["title"]}
    document = LlamaDocument(text=handbook, metadata={"title": "Project Osprey"}, **hidden)
    extractor = llama_index_bertchunker.BertKeywordExtractor(excluded_embed_metadata_keys=())
    nodes = extractor(BertNodeParser(80, context=context)([document]))
    assert not any("Osprey" in node.get_content(mode) for node in nodes)


def test_llama_index_joins_only_what_touches_in_one_document():
    text = "One here.\n\n\n\nTwo here.\n\n\n\nSix here.\n\n\n\nTen here.\n\n\n\nEnd here."
    parser = BertNodeParser(9, tokenizer=len)
    ours, theirs = (parser([LlamaDocument(text=text, id_=name)]) for name in "ab")
    loose = TextNode(text="Loose.")
    ranked = [ours[3], theirs[2], ours[1], loose, ours[0], ours[2]]
    hits = [NodeWithScore(node=node, score=-rank) for rank, node in enumerate(ranked)]
    joiner = llama_index_bertchunker.PassageJoiner(budget=42, tokenizer=len)
    for each in joiner, type(joiner).from_json(joiner.to_json()):
        assert texts_of(each.postprocess_nodes(hits)) == [
            "Ten here.",
            "Six here.",
            "Two here.",
            "Loose.",
        ]
    whole, other, alone = llama_index_bertchunker.PassageJoiner().postprocess_nodes(hits)
    assert (whole.text, whole.score, whole.node_id) == (text[:48], 0, ours[3].id_)
    assert (whole.node.prev_node, whole.node.next_node.node_id) == (None, ours[4].id_)
    assert (other, alone) == (hits[1], hits[3])
    assert ours[0].text == "One here."
