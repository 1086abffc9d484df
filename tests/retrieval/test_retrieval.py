import json
import pickle
import zlib
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertchunker import Chunk, Chunker, Source, embed_chunks
from bertchunker.chunking.embedders import embedder_input
from bertchunker.retrieval import Blend, Hit, embed_chunks_many, embed_queries, join_hits
from conftest import MINILM
from llama_index_bertchunker import BertNodeParser

E5 = "intfloat/e5-small-v2"
RUSSIAN = "Трамвай идёт по набережной до старого вокзала и возвращается через мост. " * 40


def chunks_of(*texts, headings=()):
    return [Chunk(text, 0, len(text), 1, 1.0, headings) for text in texts]


def scattered(texts):
    """Give each text its own vector, nearly at right angles to all others."""
    return [np.random.default_rng(zlib.crc32(text.encode())).normal(size=4096) for text in texts]


def similarities(vector, texts):
    return embed_queries(texts, scattered) @ vector


@pytest.fixture
def saved(minilm, tmp_path):
    """Return a function that writes MiniLM's small files, with some of them replaced."""

    def save(name="model", **files):
        folder = tmp_path / name
        minilm.tokenizer.save_pretrained(folder)
        for file, content in ({"modules": [], "sentence_bert_config": {"a": 1}} | files).items():
            (folder / f"{file}.json").write_text(json.dumps(content))
        return folder

    return save


def test_a_vector_is_mostly_its_own_then_its_neighbours_and_its_path():
    texts = [f"{number} {'word ' * 50}" for number in range(40)]
    vectors = embed_chunks(chunks_of(*texts, headings=("Pump", "Seals")), scattered)
    assert vectors.dtype == np.float32
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    own, near, further, far, path = similarities(
        vectors[10], [texts[10], texts[9], texts[13], texts[39], "Pump > Seals"]
    )
    assert own > 0.7 > near > further > abs(far)
    assert path > 0.08


def test_a_lone_chunk_keeps_its_vector():
    [vector] = embed_chunks(chunks_of("alone"), scattered)
    assert similarities(vector, ["alone"]) == pytest.approx(1, abs=1e-5)


def test_word_counts_gain_no_word_from_elsewhere():
    counts = {"a": [1, 0, 0], "b": [0, 1, 0]}
    first, second = embed_chunks(chunks_of("a", "b"), lambda texts: [counts[t] for t in texts])
    assert first[0] > first[1] > first[2] == second[2] == 0


def test_mixed_chunks_do_not_match_every_query_when_vectors_lie_close():
    def close(texts):
        return 2 * scattered(["shared"])[0] + np.array(scattered(texts))

    [query] = embed_queries(["unrelated"], close)
    mixed = embed_chunks(chunks_of(*"abcdefgh"), close) @ query
    [plain] = embed_chunks(chunks_of("i"), close) @ query
    assert abs(mixed.mean() - plain) < 0.04  # Scaling alone gives 0.06.


def test_documents_share_calls_but_nothing_else():
    documents = [chunks_of("same", "one"), [], chunks_of("same", "two", headings=("Title",))]
    calls = []
    together = list(embed_chunks_many(documents, lambda t: calls.append(t) or scattered(t)))
    assert calls == [["same", "one", "two", "Title"]]
    assert list(map(len, together)) == [2, 0, 2]
    for index in 0, 2:
        assert np.array_equal(together[index], embed_chunks(documents[index], scattered))
    blend = Blend(documents)
    assert np.allclose(blend.vectors(scattered(blend.texts))[2], together[2], atol=1e-4)


def test_a_long_document_is_embedded_in_bounded_calls():
    calls = []

    def embed(texts):
        calls.append(len(texts))
        return [[int(text), -1] for text in texts]

    assert embed_chunks(chunks_of(*map(str, range(1100))), embed).shape == (1100, 2)
    assert calls == [512, 512, 76]
    assert len(embed_chunks([], embed)) == 0
    assert len(calls) == 3


@pytest.mark.parametrize(
    ("chunks", "embed", "message"),
    [
        (chunks_of("a", "b"), lambda _: [[1.0, 2.0]], "a vector for each of 2"),
        (chunks_of("a"), lambda _: [[np.nan, 1.0]], "not finite"),
        (chunks_of("a"), "text-embedding-3-small", "pass a function"),
        (chunks_of("a"), 7, "must be a function"),
        ([Chunk("b", 2, 3, 1, 1.0), *chunks_of("a")], scattered, "one document's, in order"),
        (["a string"], scattered, "list of chunks"),
    ],
)
def test_bad_embedding_is_named(chunks, embed, message):
    with pytest.raises((TypeError, ValueError), match=message):
        embed_chunks(chunks, embed)


def test_blending_finds_a_chunk_by_what_stands_around_it(minilm):
    answer = "They must be replaced every six months."
    texts = [
        "The pump has two rubber seals on its shaft.",
        "The kitchen tap has two carbon water filters.",
    ]
    documents = [chunks_of(text, answer) for text in texts]
    pump, tap = embed_chunks_many(documents, minilm)
    [query] = embed_queries(["How often are the pump's seals replaced?"], minilm)
    assert pump[1] @ query > tap[1] @ query + 0.05


def test_a_chunk_that_would_be_truncated_is_an_error(minilm):
    for embed in minilm, minilm.encode:
        with pytest.raises(ValueError, match=r"reads 256 tokens.* 257"):
            embed_chunks(chunks_of("a " * 255), embed)
    assert len(embed_chunks(chunks_of("a " * 254), minilm)) == 1


def test_a_model_is_given_its_prompts(minilm, monkeypatch):
    expected = minilm.encode(["find: pump", "passage: pump"])
    monkeypatch.setattr(minilm, "prompts", {"query": "find: ", "passage": "passage: "})
    found = embed_queries(["pump"], minilm)[0], embed_chunks(chunks_of("pump"), minilm)[0]
    assert np.allclose(found, expected, atol=1e-3)
    assert Chunker.for_embedder(minilm).chunk_size == 254


@pytest.mark.parametrize(
    ("embedder", "usual", "most"),
    [
        ("all-MiniLM-L12-v2", 128, 128),
        (MINILM, 256, 256),
        (E5, 256, 510),
        ("text-embedding-3-small", 256, 8191),
    ],
)
def test_a_chunker_fits_its_embedder(embedder, usual, most):
    assert Chunker.for_embedder(embedder).chunk_size == usual
    assert Chunker.for_embedder(embedder, chunk_size=most, chunk_overlap=9).chunk_overlap == 9
    for size in most + 1, None:
        with pytest.raises(ValueError, match=rf"\({size}\) is over the {most} tokens"):
            Chunker.for_embedder(embedder, chunk_size=size, threshold=0.5)


def test_russian_fills_a_multilingual_embedder():
    chunker = Chunker.for_embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    assert 2 * len(chunker.split(RUSSIAN)) < len(Chunker(128).split(RUSSIAN))


def test_limits_and_prompts_come_from_a_folder(saved):
    short = {"sentence_bert_config": {"max_seq_length": 100}}
    assert embedder_input(saved("multilingual-e5-base", **short))[2:] == (
        100,
        "query: ",
        "passage: ",
    )
    assert embedder_input(saved("e5-large-instruct"))[2:] == (256, "", "")
    prompts = {"prompts": {"all": "one two three "}, "default_prompt_name": "all"}
    folder = saved(**short, config_sentence_transformers=prompts)
    assert Chunker.for_embedder(folder).chunk_size == 97


def test_a_bad_embedder_is_named(tmp_path):
    with pytest.raises(OSError, match="not a model's folder"):
        Chunker.for_embedder(tmp_path)
    with pytest.raises(TypeError, match="sentence-transformers name"):
        Chunker.for_embedder(len)
    with pytest.raises(ValueError, match="its own tokenizer"):
        Chunker.for_embedder(MINILM, tokenizer=len)


def test_a_module_with_pickled_weights_is_refused(saved):
    folder = saved(modules=[{"path": "2_Dense", "type": "sentence_transformers.models.Dense"}])
    with pytest.raises(OSError, match=r"no 2_Dense/model\.safetensors"):
        embed_chunks(chunks_of("a"), folder)


def test_a_fitted_chunker_survives_pickling_and_saving(minilm, handbook):
    chunker = Chunker.for_embedder(minilm, chunk_size=64)
    assert chunker == Chunker.for_embedder(MINILM, chunk_size=64)
    assert pickle.loads(pickle.dumps(chunker)).split(handbook) == chunker.split(handbook)
    parser = BertNodeParser(chunk_size=chunker.chunk_size, tokenizer=chunker.tokenizer)
    restored = BertNodeParser.from_json(parser.to_json())
    assert restored.split_text(handbook) == parser.split_text(handbook)


@pytest.fixture(scope="module", params=[0, 20])
def corpus(handbook, request):
    """Two texts, and each of their chunks as a hit, without and with overlap."""
    texts = {"a": handbook, "b": handbook.replace("\n", "\r\n\t")}
    split = Chunker(40, request.param).split
    return texts, [Hit.of(c, name, text) for name, text in texts.items() for c in split(text)]


@given(data=st.data())
def test_passages_are_the_hits_of_each_document_once(corpus, data):
    texts, every = corpus
    hits = data.draw(st.lists(st.sampled_from(every), max_size=40))
    passages = join_hits(hits, neighbours=None if (grows := data.draw(st.booleans())) else ())
    assert sorted(rank for passage in passages for rank in passage.hits) == list(range(len(hits)))
    assert all(min(a.hits) < min(b.hits) for a, b in pairwise(passages))
    for passage in passages:
        rows = passage.text.removeprefix(passage.table_header).removeprefix("\n")
        assert rows == texts[passage.source][passage.start : passage.end]
        own = [hits[rank] for rank in passage.hits]
        held = {at for hit in own for at in range(hit.start, hit.start + len(hit.text))}
        added = [c for at, c in enumerate(rows, passage.start) if at not in held]
        assert passage.start <= min(held) <= max(held) < passage.end
        assert grows or not "".join(added).strip()
    for a, b in pairwise(sorted(passages, key=lambda passage: (passage.source, passage.start))):
        assert a.source != b.source or texts[a.source][a.end : b.start].strip()
    budget = data.draw(st.integers(1, 600))
    assert sum(Chunker().count(passage.text for passage in join_hits(hits, budget))) <= budget


def row_of(*scores, headings=()):
    return [
        Hit(f"{n:02}", 3 * n, "a", headings[n] if headings else (), score=score)
        for n, score in enumerate(scores)
    ]


def test_a_passage_grows_first_where_the_topic_goes_on():
    row = row_of(1, 0.1, 0.6, 0.1, 0.1)
    texts = [join_hits([row[2]], budget, len, neighbours=row)[0].text for budget in (2, 5, 8, 99)]
    assert [text.split() for text in texts[:3]] == [["02"], ["02", "03"], ["02", "03", "04"]]
    assert texts[3].split() == ["00", "01", "02", "03", "04"]


def test_the_next_hit_comes_before_the_best_ones_neighbour():
    row, other = row_of(1, 0, 0), Hit("xy", 0, "b")
    assert [p.text for p in join_hits([row[1], other], 6, len, neighbours=row)] == ["01", "xy"]


def test_no_passage_grows_across_a_heading_or_into_another_document():
    row = row_of(1, 0, 0, 0, headings=[("A",), ("B",), ("B",), ("B",)])
    row[3:] = Hit("# B\nx", 9, "a", ("B",), score=0), Hit("zz", 9, "b", ("B",), score=0)
    [passage] = join_hits([row[1]], 99, len, neighbours=row)
    assert (passage.text, passage.hits) == ("01\n02", (0,))


def test_a_chunkers_own_chunks_bring_their_neighbours_and_pages(handbook):
    chunks = Chunker(30).split(Source(handbook, pages=(0, 200)))
    light = [chunk for chunk in chunks if chunk.headings[-1] == "The light"]
    [passage] = join_hits([Hit.of(light[2], "a")], 1000)
    assert (passage.start, passage.end) == (light[0].start, light[-1].end)
    assert (passage.page, passage.last_page) == (1, 2)
    copied = pickle.loads(pickle.dumps(light[2]))
    assert join_hits([Hit.of(copied, "a")], 1000)[0].text == light[2].text


def test_rows_come_with_their_whole_header_once_and_within_the_budget():
    header = "| | Year | Year |\n|---|---|---|\n| | 2022 | 2023 |"
    text = "\n".join([header, *(f"| Region {n} | {n}1 | {n}2 |" for n in range(40))])
    chunker = Chunker(30)
    hits = [Hit.of(chunk, "a") for chunk in chunker.split(text)[5:7]]
    [passage] = join_hits(hits, 120)
    assert passage.text == f"{header}\n{text[passage.start : passage.end]}"
    assert passage.table_header == header and 90 < chunker.count([passage.text])[0] <= 120
    assert join_hits(hits, 30)[0].text == hits[0].text
    assert len(join_hits(hits, 9999)[0].text) == len(text)


def test_a_rows_vector_has_some_of_its_header():
    text = "| Part | Price |\n|---|---|\n" + "| valve | 12 |\n" * 200
    vectors = embed_chunks(Chunker(30).split(text), scattered)
    assert similarities(vectors[-1], ["Part | Price"]) > 0.15


def test_calls_to_an_embedder_are_bounded_in_tokens_too():
    sizes = []

    def embed(texts):
        sizes.append(len("".join(texts).encode()))
        return [[1, -1]] * len(texts)

    embed_chunks(chunks_of(*(f"{n} {'字' * 1000}" for n in range(500))), embed)
    assert max(sizes) < 300_000 < sum(sizes)


def test_a_passage_keeps_its_pages_and_first_headings():
    text = "one two\n\nthree"
    chunks = Chunk("three", 9, 14, 1, 1.0, ("B",)), Chunk("one two", 0, 7, 1, 1.0, ("A",))
    [passage] = join_hits(Hit.of(chunk, "report", text, pages=[0, 4, 9]) for chunk in chunks)
    assert (passage.page, passage.last_page, passage.headings) == (1, 3, ("A",))
    assert (passage.text, passage.source, passage.hits) == (text, "report", (1, 0))


def test_hits_join_only_on_evidence():
    def texts(*hits):
        return [passage.text for passage in join_hits(hits)]

    assert texts(Hit("two", 4, 0), Hit("one", 0, 0)) == ["one\ntwo"]
    assert texts(Hit("two", 6, "a"), Hit("one", 0, "a")) == ["two", "one"]
    assert texts(Hit("one two", 0, "a"), Hit("six ten", 4, "a")) == ["one two", "six ten"]
    for unknown in None, "":
        assert texts(Hit("one", 0, unknown), Hit("two", 4, unknown)) == ["one", "two"]


def test_the_budget_goes_to_the_best_hits_and_counts_overlap_once():
    hits = [Hit("cde", 2, "a"), Hit("xyz", 0, "b"), Hit("abcd", 0, "a"), Hit("uv", 9, "b")]
    assert [passage.text for passage in join_hits(hits, 8, len)] == ["abcde", "xyz"]
    assert [passage.text for passage in join_hits(hits, 7, len)] == ["cde", "xyz"]
    assert join_hits(hits, 2, len) == []
