import itertools
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from bertchunker import Chunker, ZeroScorer
from bertchunker.text.wordpiece import BUILT_IN_FOLDER
from promises import Favouring, check_promises, squares, texts_of


@pytest.fixture(scope="module")
def topics(handbook):
    """The first three sections of the handbook, each as one line without its heading."""
    sections = re.split(r"^## .*", handbook, flags=re.MULTILINE)[1:4]
    return [" ".join(section.split("|")[0].split()) for section in sections]


def test_the_model_finds_topics_without_layout(topics):
    text = " ".join(topics)
    boundaries = Chunker().boundaries(text)
    likely = {boundary.position for boundary in boundaries if boundary.probability > 0.3}
    assert likely >= {text.index(topic) for topic in topics[1:]}
    assert len(likely) < len(boundaries) / 4
    assert {chunk.start for chunk in Chunker(170).split(text)[1:]} <= likely


def test_a_chunks_score_is_its_boundarys_probability(handbook):
    probabilities = {b.position: b.probability for b in Chunker().boundaries(handbook)}
    first, *others = Chunker(100).split(handbook)
    assert first.score == 1.0
    assert [chunk.score for chunk in others] == [probabilities[chunk.start] for chunk in others]


def test_a_text_that_fits_stays_whole(handbook):
    assert texts_of(Chunker(2000).split(handbook)) == [handbook.strip()]
    assert len(Chunker(1, tokenizer=lambda text: 1).split(handbook)) == 1


@pytest.mark.parametrize("size", [None, 256])
@pytest.mark.parametrize("selection", ["optimal", "greedy"])
def test_threshold_cuts_with_or_without_a_limit(size, selection):
    parts = ["One here. Two here.", "Now three. Four here.", "Now five."]
    split = Chunker(size, threshold=0.9, model=Favouring("Now"), selection=selection).split
    assert texts_of(split(" ".join(parts))) == parts


@pytest.mark.parametrize("settings", [{"chunk_size": 150}, {"chunk_size": None, "threshold": 0.5}])
def test_word_scores_cut_text_without_punctuation(settings):
    parts = [("now " + "rain " * count).strip() for count in (90, 120, 100)]
    assert texts_of(Chunker(model=Favouring("now"), **settings).split(" ".join(parts))) == parts


@pytest.mark.parametrize(
    ("settings", "text"),
    [
        ({"chunk_overlap": 255, "min_size": 100}, "It rained all day, and we stayed in. " * 60),
        ({"chunk_size": 9, "chunk_overlap": 8, "min_size": 4, "tokenizer": squares}, "A b. " * 60),
        ({"chunk_size": None, "threshold": 1, "tokenizer": "cl100k_base"}, f"a{' ' * 3_000_000}b"),
    ],
    ids=["overlap", "recount", "spaces"],
)
def test_extreme_settings_give_chunks(settings, text):
    assert check_promises(Chunker(**settings), text)


def test_an_ensemble_averages_logits(handbook):
    def logits(model):
        odds = np.array([b.probability for b in Chunker(model=model).boundaries(handbook)])
        return np.log(odds / (1 - odds))

    assert logits([None, ZeroScorer()]) == pytest.approx(logits(None) / 2, abs=1e-4)


def test_reserve_makes_room(handbook):
    assert Chunker(100).split(handbook, reserve=40) == Chunker(60).split(handbook)
    results = Chunker(100).split_many([handbook, handbook], [0, 40])
    assert list(results) == [Chunker(size).split(handbook) for size in (100, 60)]
    with pytest.raises(ValueError, match="leaves no room"):
        Chunker(100).split(handbook, reserve=98)


def test_split_many_is_lazy_and_ordered():
    results = Chunker().split_many(f"Text {number}." for number in itertools.count())
    assert [next(results)[0].text for _ in range(2000)] == [f"Text {n}." for n in range(2000)]


@pytest.mark.parametrize("threads", [1, 2])
def test_texts_before_a_bad_one_are_delivered(threads):
    results = Chunker(threads=threads).split_many(["One.", None])
    assert texts_of(next(results)) == ["One."]
    with pytest.raises(TypeError, match="not NoneType"):
        next(results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"chunk_size": 0}, "chunk_size must be at least 1"),
        ({"chunk_size": 2.5}, "chunk_size must be a whole number"),
        ({"chunk_size": None}, "needs a threshold"),
        ({"chunk_size": 8, "chunk_overlap": 8}, r"chunk_overlap \(8\) must be under"),
        ({"chunk_overlap": -1}, "chunk_overlap must be at least 0"),
        ({"min_size": 300}, "min_size"),
        ({"threshold": 2}, "threshold must be a probability"),
        ({"selection": "best"}, "selection must be"),
        ({"threads": 0}, "threads"),
        ({"tokenizer": 5}, "tokenizer must be"),
        ({"model": 5}, "model must be"),
        ({"model": []}, "at least one member"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Chunker(**settings)


def test_bad_texts_are_named():
    with pytest.raises(TypeError, match="not bytes: decode it"):
        Chunker().split(b"text")
    with pytest.raises(TypeError, match="for one text, call split"):
        Chunker().split_many("text")
    with pytest.raises(ValueError, match="over the limit of 200,000,000"):
        Chunker().split("x" * 200_000_001)


def test_a_scorer_of_the_wrong_shape_is_named(handbook):
    class Short:
        def score(self, documents):
            return [[0.0] for _ in documents]

    with pytest.raises(ValueError, match=r"Short\.score must return"):
        Chunker(model=Short()).split(handbook)


def test_model_folders(tmp_path, handbook):
    folder = shutil.copytree(BUILT_IN_FOLDER, tmp_path / "model")
    assert sum(file.stat().st_size for file in folder.iterdir()) < 15_000_000
    assert check_promises(Chunker(model=folder), handbook) == Chunker().split(handbook)
    (folder / "bertchunker.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="format version is 99"):
        Chunker(model=folder)


def test_headings_can_be_left_out(handbook):
    texts = [handbook, handbook[:200]]
    for full, bare in zip(
        *(Chunker().split_many(texts, headings=h) for h in (True, False)), strict=True
    ):
        assert [replace(chunk, headings=()) for chunk in full] == bare != full


@pytest.mark.parametrize(
    "payload", ["QUJD" * 200, "\n".join(["QUJD" * 19] * 9)], ids=["one", "nine"]
)
@pytest.mark.parametrize("after", ["Warning follows", "Warning.", "Warning"])
def test_only_the_payload_is_left_out(payload, after):
    chunks = Chunker(40).split(f"data:text/plain;base64,{payload}\n{after}")
    assert " ".join(chunk.text for chunk in chunks).split()[1:] == after.split()
