import asyncio
import copy
import json
import pickle
import threading
from functools import partial
from itertools import pairwise

import pytest
from llama_index.core import Document, Settings, VectorStoreIndex
from llama_index.core.callbacks import CallbackManager, CBEventType, EventPayload, LlamaDebugHandler
from llama_index.core.embeddings import BaseEmbedding
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.ingestion.pipeline import get_transformation_hash
from llama_index.core.llms import MockLLM
from llama_index.core.node_parser import HierarchicalNodeParser, get_leaf_nodes
from llama_index.core.query_engine import CitationQueryEngine
from llama_index.core.schema import ImageDocument, MetadataMode
from transformers import AutoTokenizer

from bertchunker import Chunker
from conftest import MINILM
from llama_index_bertchunker import BertNodeParser
from promises import Favouring, quarters, texts_of, words


def numbered(index, document, prefix=""):
    return f"{prefix}{document.id_}-{index}"


@pytest.fixture
def embedding(minilm):
    class MiniLM(BaseEmbedding):
        def _get_text_embedding(self, text):
            return minilm.encode(text).tolist()

        _get_query_embedding = _get_text_embedding

        async def _aget_query_embedding(self, query):
            return self._get_text_embedding(query)

    return MiniLM()


def check_links(nodes):
    assert nodes[0].prev_node is nodes[-1].next_node is None
    for before, after in pairwise(nodes):
        assert (before.next_node.node_id, before.next_node.hash) == (after.node_id, after.hash)
        assert (after.prev_node.node_id, after.prev_node.hash) == (before.node_id, before.hash)


def test_offsets_are_exact_in_repeated_text():
    nodes = BertNodeParser(chunk_size=11, tokenizer=len)([Document(text="ab " * 16)])
    assert [(n.start_char_idx, n.end_char_idx) for n in nodes] == [
        (0, 11),
        (12, 23),
        (24, 35),
        (36, 47),
    ]


def test_chained_parsers_keep_offsets_and_links(handbook):
    document = Document(text=handbook, metadata={"kind": "handbook"})
    nodes = BertNodeParser(40, 8)(BertNodeParser(200)([document]))
    assert all(handbook[n.start_char_idx : n.end_char_idx] == n.text for n in nodes)
    assert {(n.ref_doc_id, n.metadata["kind"]) for n in nodes} == {(document.id_, "handbook")}
    check_links(nodes)


def test_documents_with_one_id_stay_apart(handbook):
    documents = [Document(text=handbook, id_="same", metadata={"copy": [n]}) for n in (1, 2)]
    nodes = BertNodeParser()(documents)
    first, second = nodes[: len(nodes) // 2], nodes[len(nodes) // 2 :]
    check_links(first)
    check_links(second)
    first[0].metadata["copy"].append(3)
    assert [first[1].metadata, second[0].metadata] == [d.metadata for d in documents]
    assert documents[0].metadata == {"copy": [1]}


@pytest.mark.parametrize("tokenizer", [None, len, "tiktoken:cl100k_base"])
def test_embedded_metadata_counts_against_the_limit(handbook, tokenizer):
    document = Document(
        text=handbook,
        metadata_separator=" ;; ",
        metadata={"title": "An island", "a": 1, "hidden": "word " * 500},
        excluded_embed_metadata_keys=["hidden"],
        text_template="About:\n{metadata_str}\nText: {content}",
    )
    parser = BertNodeParser(64, tokenizer=tokenizer, metadata_fields=["score", "headings"])
    nodes = parser([document])
    embedded = [node.get_content(MetadataMode.EMBED) for node in nodes]
    assert 60 <= max(parser.chunker.count(embedded)) <= 64
    assert embedded[0].startswith("About:\ntitle: An island ;; a: 1\nText: ")
    assert nodes[0].metadata["score"] == 1.0
    assert "score" not in embedded[0] + nodes[0].get_content(MetadataMode.LLM)
    assert document.excluded_embed_metadata_keys == ["hidden"]


def test_metadata_that_leaves_no_room_is_named():
    document = Document(text="Short.", metadata={"abstract": "word " * 500})
    with pytest.raises(ValueError, match=r"\['abstract'\] to excluded_embed_metadata_keys"):
        BertNodeParser()([document])
    assert BertNodeParser(include_metadata=False)([document])[0].metadata == {}


def test_text_splitter_methods(handbook):
    parser = BertNodeParser.from_defaults(chunk_size=64, callback_manager=None)
    assert parser.split_text(handbook) == texts_of(Chunker(64).split(handbook))
    assert parser.split_text_metadata_aware(handbook, "a: b") == texts_of(
        Chunker(61).split(handbook)
    )
    assert parser.split_text("") == parser.split_text(" ") == parser([Document(text="")]) == []
    assert parser.split_text("A lone \ud800.") == ["A lone \ud800."]


def test_a_parents_embedding_is_kept_only_if_nothing_was_cut(handbook):
    documents = [Document(text=text, embedding=[1.0]) for text in ("Short.", handbook)]
    whole, *parts = BertNodeParser()(documents)
    assert whole.embedding == [1.0]
    assert {part.embedding for part in parts} == {None}


def test_an_image_without_text_is_kept():
    [node] = BertNodeParser()([ImageDocument(image="aGVsbG8=", text="")])
    assert node.image == "aGVsbG8="


def test_settings(handbook, monkeypatch):
    monkeypatch.setattr(Settings, "_node_parser", BertNodeParser())
    Settings.chunk_size, Settings.chunk_overlap = 50, 10
    assert Settings.node_parser.split_text(handbook) == texts_of(Chunker(50, 10).split(handbook))
    with pytest.raises(ValueError, match="chunk_size must be at least 1"):
        Settings.chunk_size = -5
    assert Settings.chunk_size == 50
    assert Settings.node_parser.model_copy(update={"chunk_size": 70}).chunker.chunk_size == 70
    with pytest.raises(ValueError, match="chunksize"):
        BertNodeParser(chunksize=5)


def test_pickling_keeps_every_setting(handbook):
    parser = BertNodeParser(20, tokenizer=words, id_func=partial(numbered, prefix="n"))
    document = Document(text=handbook, id_="d")
    for twin in pickle.loads(pickle.dumps(parser)), copy.deepcopy(parser):
        assert twin([document]) == parser([document])
        assert twin.to_json() == parser.to_json()


def test_what_cannot_be_pickled_is_refused_and_left_alone():
    parser = BertNodeParser(id_func=lambda index, document: f"n{index}")
    with pytest.raises(pickle.PicklingError, match="id_func cannot be pickled"):
        pickle.dumps(parser)
    assert parser([Document(text="Short.")])[0].id_ == "n0"


@pytest.mark.parametrize("tokenizer", [None, len, "tiktoken:cl100k_base", AutoTokenizer])
def test_saved_settings_load(handbook, tokenizer):
    tokenizer = AutoTokenizer.from_pretrained(MINILM) if tokenizer is AutoTokenizer else tokenizer
    parser = BertNodeParser(
        90, 9, tokenizer=tokenizer, model=["built-in"], metadata_fields=["size"]
    )
    loaded = BertNodeParser.from_json(parser.to_json())
    assert loaded.to_dict() == parser.to_dict()
    assert loaded.split_text(handbook) == parser.split_text(handbook)


def test_settings_of_format_1_load():
    saved = """{"include_metadata": false, "include_prev_next_rel": true, "id_func": null,
    "chunk_size": 90, "chunk_overlap": 9, "min_size": 20, "tokenizer": {"name": "len",
    "fingerprint": "394fab8a7e9386ec"}, "model": null, "threshold": 0.5,
    "selection": "greedy", "device": null,
    "threads": 1, "metadata_fields": ["size"], "class_name": "BertNodeParser",
    "format_version": 1, "fingerprint": "BertNodeParser-0"}"""
    expected = Chunker(
        90, 9, min_size=20, tokenizer="len", threshold=0.5, selection="greedy", threads=1
    )
    assert BertNodeParser.from_dict(json.loads(saved)).chunker == expected
    assert expected.sections
    assert not BertNodeParser.from_json(saved, sections=False).chunker.sections


@pytest.mark.parametrize(
    "code", [{"tokenizer": words}, {"id_func": numbered}, {"model": Favouring("A")}]
)
def test_saved_code_must_be_passed_again(code):
    saved = BertNodeParser(**code).to_dict()
    with pytest.raises(ValueError, match=f"from_dict\\(data, {next(iter(code))}="):
        BertNodeParser.from_dict(saved)
    assert BertNodeParser.from_dict(saved, **code).to_dict() == saved


def test_cache_keys_tell_parsers_apart():
    class Subclass(BertNodeParser):
        pass

    counters = [None, len, words, quarters, lambda t: t.count("q"), lambda t: t.count("z")]
    parsers = [BertNodeParser(tokenizer=counter) for counter in counters]
    parsers += [BertNodeParser(model=Favouring(prefix)) for prefix in "AB"]
    parsers += [BertNodeParser(id_func=partial(numbered, prefix=prefix)) for prefix in "AB"]
    parsers += [BertNodeParser(100), Subclass()]
    keys = [get_transformation_hash([], parser) for parser in parsers]
    assert len(set(keys)) == len(keys)
    assert get_transformation_hash([], BertNodeParser()) == keys[0]


def test_ingestion_pipeline_with_workers_and_cache(handbook):
    documents = [Document(text=handbook[start:], id_=str(start)) for start in (0, 500)]
    parser = BertNodeParser(30, tokenizer=words, id_func=numbered)
    expected = [(node.id_, node.text, node.start_char_idx) for node in parser(documents)]
    pipeline = IngestionPipeline(transformations=[parser])
    for workers in 2, None, None:
        nodes = pipeline.run(documents=documents, num_workers=workers)
        assert [(node.id_, node.text, node.start_char_idx) for node in nodes] == expected
    parser.chunk_size = 15
    assert len(pipeline.run(documents=documents)) > len(expected)


def test_async_leaves_the_loop_free():
    released = threading.Event()

    def waiting_counter(text):
        assert released.wait(20)
        return len(text)

    async def run():
        asyncio.get_running_loop().call_later(0.05, released.set)
        return await BertNodeParser(tokenizer=waiting_counter).acall([Document(text="Short.")])

    assert texts_of(asyncio.run(run())) == ["Short."]


@pytest.mark.parametrize(
    "split",
    [
        lambda parser, text: texts_of(parser([Document(text=text)])),
        lambda parser, text: parser.split_text(text),
        lambda parser, text: parser.split_texts([text]),
        lambda parser, text: parser.split_text_metadata_aware(text, "a: b"),
    ],
)
def test_chunking_events(handbook, split):
    handler = LlamaDebugHandler(print_trace_on_end=False)
    chunks = split(BertNodeParser(callback_manager=CallbackManager([handler])), handbook)
    [(start, end)] = handler.get_event_pairs(CBEventType.CHUNKING)
    assert start.payload[EventPayload.CHUNKS] == [handbook]
    assert end.payload[EventPayload.CHUNKS] == chunks


def test_the_cache_follows_the_keys_that_the_parser_hides(handbook):
    documents = [Document(text=handbook, metadata={"abstract": "word " * 80})]
    parser = BertNodeParser(128)
    pipeline = IngestionPipeline(transformations=[parser])
    before = pipeline.run(documents=documents)
    parser.excluded_embed_metadata_keys = ["abstract"]
    after = pipeline.run(documents=documents)
    assert texts_of(before) != texts_of(after) == parser.split_text(handbook)
    assert after[0].get_content(MetadataMode.EMBED) == after[0].text


def test_the_cache_follows_a_counters_state():
    class Weighted:
        def __init__(self):
            self._weights = {"q": 1}

        def __call__(self, text):
            return len(text) + self._weights["q"] * text.count("q")

    parser = BertNodeParser(tokenizer=Weighted())
    before = get_transformation_hash([], parser)
    assert get_transformation_hash([], parser) == before
    parser.tokenizer._weights["q"] = 2
    assert get_transformation_hash([], parser) != before


def test_index_retrieve_and_cite(handbook, embedding):
    index = VectorStoreIndex.from_documents(
        [Document(text=handbook)], transformations=[BertNodeParser(128)], embed_model=embedding
    )
    question = "When do the seabirds arrive?"
    assert "April" in index.as_retriever(similarity_top_k=1).retrieve(question)[0].text
    engine = CitationQueryEngine.from_args(index, llm=MockLLM(), text_splitter=BertNodeParser(32))
    assert any("April" in source.text for source in engine.query(question).source_nodes)


def test_hierarchical_parser(handbook, embedding):
    parsers = {"large": BertNodeParser(200), "small": BertNodeParser(40)}
    parser = HierarchicalNodeParser.from_defaults(
        node_parser_ids=list(parsers), node_parser_map=parsers
    )
    nodes = parser.get_nodes_from_documents([Document(text=handbook)])
    by_id, leaves = {node.node_id: node for node in nodes}, get_leaf_nodes(nodes)
    assert all(handbook[n.start_char_idx : n.end_char_idx] == n.text for n in nodes)
    index = VectorStoreIndex(leaves, embed_model=embedding)
    [found] = index.as_retriever(similarity_top_k=1).retrieve("How many puffins nest here?")
    assert "4,000 pairs" in found.text
    assert found.text in by_id[found.node.parent_node.node_id].text
