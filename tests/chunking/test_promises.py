"""The four promises, over arbitrary text and settings."""

import base64
import multiprocessing
import pickle
import re
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import pairwise
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertchunker import Chunker, ZeroScorer
from promises import FRAGMENTS, check_graphemes, check_promises, quarters, squares, texts_of, words

TEXTS = st.lists(
    st.sampled_from(FRAGMENTS) | st.text(st.characters(exclude_categories=()), max_size=4),
    max_size=80,
).map("".join)
COUNTERS = st.sampled_from([None, len, words, quarters, squares, "tiktoken:cl100k_base"])


@st.composite
def chunkers(draw):
    size = draw(st.integers(1, 60))
    return Chunker(
        size,
        draw(st.just(0) | st.integers(0, size - 1)),
        min_size=draw(st.none() | st.integers(0, size)),
        tokenizer=draw(COUNTERS),
        threshold=draw(st.none() | st.floats(0, 1)),
        selection=draw(st.sampled_from(["optimal", "greedy"])),
    )


@settings(max_examples=1000)
@given(chunkers(), TEXTS)
def test_no_text_is_lost_and_no_chunk_is_too_large(chunker, text):
    check_graphemes(text, check_promises(chunker, text))


@settings(max_examples=60)
@given(chunkers(), st.lists(TEXTS, max_size=5))
def test_chunks_do_not_depend_on_the_batch(chunker, texts):
    assert list(chunker.split_many(texts)) == [chunker.split(text) for text in texts]


SENTENCES = st.lists(st.sampled_from(["rain", "falls", "on", "hills", "unremarkable"]), min_size=1)
SENTENCES = SENTENCES.map(lambda parts: " ".join(["Soft", *parts]) + ".")
BLOCKS = st.one_of(
    st.lists(SENTENCES, min_size=1, max_size=4).map(lambda parts: (" ".join(parts), parts)),
    st.lists(SENTENCES, min_size=1, max_size=3).map(
        lambda parts: (code := "```\n" + "\n\n".join(parts) + "\n```", [code])
    ),
    st.lists(st.builds("| {} | {} |".format, SENTENCES, SENTENCES), min_size=2, max_size=4).map(
        lambda rows: ("\n".join(rows), rows)
    ),
)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.booleans(), BLOCKS), max_size=6),
    st.integers(4, 90),
    COUNTERS,
    st.booleans(),
)
def test_what_fits_is_not_cut(blocks, size, counter, overlaps):
    chunker = Chunker(size, overlaps * size // 3, tokenizer=counter)
    text, wholes = "", []
    for has_heading, (block, parts) in blocks:
        if block.startswith("|") and chunker.count([block])[0] <= size:
            parts = [block]
        if has_heading:
            wholes.append((len(text), len(text) + len("# Title\n\n") + len(parts[0])))
            text += "# Title\n\n"
        position = len(text)
        text += block + "\n\n"
        for part in parts:
            start = text.index(part, position)
            position = start + len(part)
            wholes.append((start, position))
    wholes += [word.span() for word in re.finditer(r"\S+", text)]
    ends = [chunk.end for chunk in check_promises(chunker, text)]
    sizes = chunker.count(text[start:end] for start, end in wholes)
    for (start, end), whole in zip(wholes, sizes, strict=True):
        assert whole > size or not any(start < cut < end for cut in ends)


@pytest.mark.parametrize("text", ["", " ", "\n\t \r\n\u3000"])
def test_blank_text_has_no_chunks(text):
    assert Chunker().split(text) == Chunker().boundaries(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Before\0after. A lone \ud800 surrogate. " * 40,
        "rain " * 20000,
        ",".join(map(str, range(5000))),
        Random(0).randbytes(20_000).hex(),
        base64.b64encode(Random(0).randbytes(750_000)).decode(),
        "a" + " " * 100_000 + "b",
        "\0" * 50_000,
        "🇩🇪" * 20_000,
    ],
    ids=["nul", "rain", "numbers", "hex", "base64", "spaces", "controls", "flags"],
)
def test_shapeless_text_gives_bounded_chunks(text):
    chunks = check_promises(Chunker(64), text)
    assert len(chunks) > 1
    assert max(len(chunk.text) for chunk in chunks) < 64 * 8


@pytest.mark.parametrize("character", ["a", " ", "\n", ".", "`"])
def test_ten_megabytes_of_one_character(character):
    text = character * 10_000_000
    assert "".join(texts_of(Chunker().split(text))) == text.strip()


def test_numbers_are_cut_after_their_commas():
    chunks = Chunker(64).split(",".join(map(str, range(5000))))
    assert all(chunk.text.endswith(",") for chunk in chunks[:-1])


def test_offsets_of_repeated_text():
    chunks = Chunker(11, tokenizer=len).split("ab " * 16)
    assert [chunk.start for chunk in chunks] == [0, 12, 24, 36]


def test_graphemes_stay_whole_even_over_the_limit():
    assert texts_of(Chunker(2, tokenizer="tiktoken:cl100k_base").split("🧪🧪🧪")) == ["🧪"] * 3


def test_overlap_stays_within_the_limit():
    chunks = Chunker(6, 3, tokenizer=len).split("one  two  six  ten")
    assert texts_of(chunks) == ["one", "two", "six", "ten"]


def test_overlap_is_whole_sentences_across_paragraphs():
    text = "\n\n".join(f"Item {number} is here." for number in range(40))
    chunks = check_promises(Chunker(80, 20, tokenizer=len), text)
    for before, after in pairwise(chunks):
        assert re.fullmatch(r"Item \d+ is here\.", text[after.start : before.end])


def test_overlap_is_words_where_no_sentence_fits():
    text = "\n\n".join(f"Item {number} is lying over here." for number in range(40))
    chunks = check_promises(Chunker(80, 12, tokenizer=len), text)
    assert {text[b.start : a.end] for a, b in pairwise(chunks)} == {"over here."}


@pytest.mark.parametrize("selection", ["optimal", "greedy"])
def test_min_size(handbook, selection):
    loose = Chunker(120, threshold=0.0, selection=selection)
    strict = Chunker(120, threshold=0.0, selection=selection, min_size=60)
    assert min(chunk.size for chunk in loose.split(handbook)) < 60
    assert min(chunk.size for chunk in check_promises(strict, handbook)) >= 60


def test_a_long_text_gives_the_same_chunks_on_any_threads_and_in_any_batch(handbook):
    lines = handbook.splitlines()
    text = "\n".join(Random(0).choices(lines, k=6000))
    alone = check_promises(Chunker(threads=1), text)
    assert list(Chunker(threads=4).split_many([handbook * 3, text, handbook]))[1] == alone


def test_one_chunker_serves_many_threads(handbook):
    chunker = Chunker(48)
    texts = [handbook[start:] for start in range(0, 1600, 50)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(chunker.split, texts)) == list(map(chunker.split, texts))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_used_chunker_survives_other_processes(handbook, method, capfd):
    chunker = Chunker(48)
    expected = chunker.split(handbook * 60)
    assert len(pickle.dumps(chunker)) < 500
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        assert pool.submit(chunker.split, handbook * 60).result(timeout=120) == expected
    assert capfd.readouterr().err == ""


def test_an_opaque_counter_reads_the_text_a_bounded_number_of_times(handbook):
    def read_per_character(text):
        lengths = []
        Chunker(
            200, 40, tokenizer=lambda t: lengths.append(len(t)) or len(t), model=ZeroScorer()
        ).split(text)
        return sum(lengths) / len(text)

    for text in handbook, "rain " * 400, "x" * 2000:
        assert read_per_character(text * 50) < 1.2 * read_per_character(text * 5) < 12
