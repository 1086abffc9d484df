import pickle
import string
from random import Random

import pytest
import tiktoken
from hypothesis import example, given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import AutoTokenizer

from bertchunker import Chunker
from bertchunker.text.characters import Remembered
from bertchunker.text.counters import as_counter, plain_copy
from bertchunker.text.wordpiece import built_in_wordpiece
from conftest import MINILM
from promises import FRAGMENTS, check_promises


@pytest.fixture(scope="module")
def wordpiece():
    return plain_copy(Tokenizer.from_pretrained(MINILM))


@settings(max_examples=500)
@given(st.text() | st.text(string.printable + "éİΣß\0\u0301\u200b世。“я"))
@example(string.punctuation + " [SEP] internationalisation telecommunications a\fb ΟΔΟΣ")
def test_the_built_in_wordpiece_equals_the_tokenizer(wordpiece, text):
    expected = wordpiece.encode(text, add_special_tokens=False).ids
    assert built_in_wordpiece().read(text).ids.tolist() == expected
    assert Chunker().count([text])[0] >= len(expected) + 2


def test_every_vocabulary_entry_and_a_text_of_many_blocks(wordpiece):
    text = " ".join(sorted(wordpiece.get_vocab())) + " " + "今天下雨了。" * 60_000
    expected = wordpiece.encode(text, add_special_tokens=False).ids
    assert built_in_wordpiece().read(text).ids.tolist() == expected


def test_ordinary_text_has_its_plain_size(wordpiece, handbook):
    assert Chunker().count([handbook]) == [len(wordpiece.encode(handbook))]


def test_unknown_runs_and_long_white_space_are_charged():
    assert Chunker().count(["f" * 40_000, "a" + " " * 3200 + "b"]) == [10_002, 104]


def test_control_tokens_are_plain_text():
    assert Chunker().count(["[SEP]"]) == Chunker(tokenizer=MINILM).count(["[SEP]"]) == [5]
    assert Chunker(tokenizer="tiktoken:cl100k_base").count(["<|endoftext|>"]) == [7]


@pytest.mark.parametrize(
    "load",
    [str, Tokenizer.from_pretrained, AutoTokenizer.from_pretrained],
    ids=lambda f: f.__qualname__,
)
def test_hugging_face_tokenizers_count_past_their_truncation(wordpiece, handbook, load):
    chunker = pickle.loads(pickle.dumps(Chunker(200, tokenizer=load(MINILM))))
    chunks = check_promises(chunker, handbook + " \ud800")
    assert [chunk.size for chunk in chunks[:-1]] == [
        len(wordpiece.encode(c.text)) for c in chunks[:-1]
    ]
    assert max(chunk.size for chunk in chunks) > 128


def test_the_callers_tokenizer_is_left_alone(handbook):
    tokenizer = Tokenizer.from_pretrained(MINILM)
    before = tokenizer.to_str()
    Chunker(tokenizer=tokenizer).split(handbook)
    assert tokenizer.to_str() == before
    assert not tokenizer.encode_special_tokens


def test_tiktoken_by_name_object_and_method(handbook):
    encoding = tiktoken.get_encoding("cl100k_base")
    ways = "tiktoken:cl100k_base", "cl100k_base", encoding, encoding.encode
    first, *others = (Chunker(50, tokenizer=way).split(handbook) for way in ways)
    assert others == [first] * 3
    assert all(chunk.size == len(encoding.encode(chunk.text)) <= 50 for chunk in first)


def test_a_counter_never_sees_a_huge_run():
    lengths = []
    Chunker(tokenizer=lambda text: lengths.append(len(text)) or len(text)).split("a" * 500_000)
    assert max(lengths) < 10_000


@pytest.mark.parametrize("result", [None, "abc", {"input_ids": [1]}, -1])
def test_a_counter_must_return_a_size(result):
    with pytest.raises(TypeError, match="a count or a list of tokens"):
        Chunker(tokenizer=lambda text: result).split("Some text.")


@pytest.mark.parametrize(
    "name", [MINILM, "FacebookAI/xlm-roberta-base", "FacebookAI/roberta-base", "cl100k_base"]
)
def test_sizes_from_distinct_words_are_exact(name, handbook):
    random = Random(0)
    extras = [*FRAGMENTS, "~", " ～ ", "ﬁ", "´", "¨a", "\u200b", "'s", "x" * 500]
    parts = [random.choice([word, word, random.choice(extras)]) for word in handbook.split()]
    assert as_counter(name).splits_at_spaces
    for text in handbook, "".join(part + random.choice(["", " ", " ", " "]) for part in parts):
        for size in 12, 100:
            check_promises(Chunker(size, 3, tokenizer=name), text)


def test_a_tokenizer_that_joins_words_is_not_counted_by_words(handbook):
    tokenizer = Tokenizer.from_pretrained(MINILM)
    tokenizer.add_tokens(["solar panels"])
    check_promises(Chunker(40, tokenizer=tokenizer), handbook)


def test_known_words_are_forgotten_past_a_bound(monkeypatch):
    monkeypatch.setattr("bertchunker.text.characters._MOST_BYTES", 300)
    asked = []
    lengths = Remembered(lambda words: asked.extend(words) or {w: len(w) for w in words})
    for word in "a", "a", "bb", "ccc", "a":
        assert lengths([word]) == [len(word)]
    assert asked == ["a", "bb", "ccc", "a"]
