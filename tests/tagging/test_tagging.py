import pickle
from dataclasses import astuple
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertchunker import Chunker, Tagger
from bertchunker.tagging.tagger import METHODS
from conftest import ROOT
from promises import texts_of

SMALL_MODELS = {"summary": "google-t5/t5-small"}
RUSSIAN = "Центральный банк повысил ключевую ставку, чтобы сдержать инфляцию в стране."


def keywords(text, **settings):
    return texts_of(Tagger(**{"top_n": 10} | settings).extract(text))


def soup_then_volcanoes():
    random = Random(0)

    def prose(nouns, count):
        sentence = "It is the {} that we have with the {}.".format
        return " ".join(sentence(*random.sample(nouns, 2)) for _ in range(count))

    soup = ["soup", "chicken broth", "onions", "noodles", "garlic", "lentils", "bay leaves"]
    return f"{prose(soup, 60)} {prose(VOLCANO, 30)}"


VOLCANO = ["volcano", "lava", "magma chamber", "crater", "ash cloud", "eruption"]


@settings(max_examples=300)
@given(st.text() | st.text("abc AB-.&'+#\n机器のロэто"), st.integers(1, 5))
def test_keywords_are_distinct_phrases_of_the_text_best_first(text, top_n):
    found = Tagger().extract(text, top_n)
    assert len(set(texts_of(found))) == len(found) <= top_n
    assert all(
        keyword.text[:2].lower() in " ".join(text.split()).replace("İ", "i").lower()
        for keyword in found
    )
    assert sorted(found, key=lambda keyword: -keyword.score) == found


def test_what_a_chunk_repeats_is_among_its_tags():
    text = (
        "Link the workspace. A hoisted dependency graph, a content-addressable store and a shared "
        "lockfile help the workspace root. The peer dependency resolver skips the workspace."
    )
    assert any("workspace" in keyword for keyword in keywords(text, top_n=3))


def test_the_rest_of_the_document_and_its_headings_count():
    chunk = "It is so, as we said to them: the grommet, the trunnion."
    for noun in "grommet", "trunnion":
        for other in f"The {noun} broke. A {noun} is cheap.", f"# The {noun}\n\nIt broke.":
            assert Tagger(top_n=1).tag([other, chunk])[1].keywords == [noun]


@pytest.mark.parametrize(
    ("chunks", "spelling"),
    [
        (["Solar panels are cheap.", "We cleaned the solar panel."], "solar panel"),
        (["Мы говорили о ключевой ставке.", "Ключевая ставка выросла."], "ключевая ставка"),
        (["Ils sont sur les réseaux sociaux.", "C'est un réseau social."], "réseau social"),
    ],
)
def test_a_document_spells_a_tag_one_way(chunks, spelling):
    assert [tags.keywords for tags in Tagger().tag(chunks)] == [[spelling], [spelling]]


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        ("They saw the {}.", ["generator", "generation"]),
        ("Ellos hablan de su {}.", ["caso", "casa"]),
        ("Это была {}.", ["армия", "Армения"]),
        ("Это был {}.", ["Иван", "Иванов"]),
    ],
)
def test_words_of_one_stem_stay_apart(frame, words):
    tags = Tagger().tag(list(map(frame.format, words)))
    assert [each.keywords for each in tags] == [[word] for word in words]


def test_a_document_in_several_parts_is_spelled_one_way(monkeypatch):
    monkeypatch.setattr("bertchunker.tagging.documents._PART_LENGTH", 10)
    tags = Tagger().tag(["The pump broke.", "It is so.", "The pumps broke."])
    assert [each.keywords for each in tags] == [["pump"], [], ["pump"]]


def test_a_batch_gives_what_each_document_gives_alone():
    texts = [path.read_text("utf-8") for path in sorted((ROOT / "tests/documents").iterdir())]
    texts += ["", "```\nan open fence", "The pumps (", "pump", soup_then_volcanoes()]
    documents, tagger = list(Chunker(64).split_many(texts)), Tagger()
    titles = [None, "Pump care"] * len(texts)
    alone = list(map(tagger.tag, documents, titles))
    assert list(tagger.tag_many(documents, titles[: len(texts)])) == alone
    assert list(tagger.extract_many(texts)) == list(map(tagger.extract, texts))


def test_the_documents_before_a_bad_one_are_delivered():
    results = Tagger().tag_many([["The pump broke."], [b"bytes"]])
    assert next(results)[0].keywords == ["pump"]
    with pytest.raises(TypeError, match="not bytes"):
        next(results)


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method, handbook):
    tagger = Tagger(method, model=SMALL_MODELS.get(method))
    texts = [soup_then_volcanoes(), "", handbook.split("## The birds")[1][:300]]
    both, nothing, birds = map(texts_of, tagger.extract_many(texts))
    assert set(VOLCANO) > set(both) & set(VOLCANO) != set()
    assert set(both) - set(VOLCANO)
    assert nothing == []
    assert len(birds) == 5
    assert any("puffin" in keyword for keyword in birds)
    assert pickle.loads(pickle.dumps(tagger)).tag(texts[2:])[0].keywords == birds


OFF_TOPIC = (
    "The dog barked at the cat by the trunnion. Puppies and kittens are "
    "pets, and a vet can care for any animal."
)


@pytest.mark.parametrize("method", ["embedding", "summary"])
def test_meaning_outranks_a_rare_word(method):
    plain = keywords(OFF_TOPIC)
    by_meaning = keywords(OFF_TOPIC, method=method, model=SMALL_MODELS.get(method))
    assert plain.index("trunnion") < plain.index("pet")
    assert by_meaning.index("trunnion") > by_meaning.index("pet")


def test_embedding_judges_the_candidates_that_rake_puts_last():
    text = f"{OFF_TOPIC} " + " ".join(f"We saw the zq{n}x." for n in range(40))
    scores = [dict(map(astuple, Tagger(m).extract(text, 99))) for m in ("rake", "embedding")]
    assert len(scores[0]) > 40
    assert all(scores[0][tag] != scores[1][tag] for tag in scores[0].keys() & scores[1].keys())


def test_attention_takes_pairs_from_inside_longer_phrases():
    text = "They sell a carbon dioxide leak detector."
    assert keywords(text) == ["carbon dioxide leak detector"]
    assert "carbon dioxide" in keywords(text, method="attention")


def test_attention_alone_prefers_the_pair_that_belongs_together(monkeypatch):
    monkeypatch.setattr("bertchunker.tagging.rake.score", lambda each: np.zeros(len(each.kept)))
    scores = dict(
        map(astuple, Tagger("attention").extract("It is a basement carbon dioxide leak."))
    )
    assert scores["carbon dioxide"] > max(scores["dioxide leak"], 0.5)


def test_generated_tags_need_not_be_in_the_text_and_may_be_banned():
    text = "He dribbled past two defenders and scored in the last minute. The fans went wild."
    new = [tag for tag in keywords(text, method="generative") if tag.lower() not in text.lower()]
    assert new
    assert not set(new) & set(keywords(text, method="generative", stop_phrases=new))


def test_cluster_and_diversity_avoid_synonyms():
    text = "The solar panels, the solar panel arrays, the solar modules and a tomato."
    assert "tomato" not in keywords(text, top_n=2)
    assert "tomato" in keywords(text, top_n=2, ranker="diversity")
    assert len(keywords(text, method="cluster")) < len(keywords(text))


def test_russian_gets_a_multilingual_encoder_or_a_clear_refusal():
    assert set(keywords(RUSSIAN, method="embedding", top_n=2)) < {
        "центральный банк",
        "ключевая ставка",
        "инфляция",
    }
    for method in "summary", "generative":
        with pytest.raises(ValueError, match="knows only English; pass model="):
            keywords(RUSSIAN, method=method)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tagger("yake"), "method must be one of"),
        (lambda: Tagger(top_n=0), "top_n must be at least 1"),
        (lambda: Tagger(language="klingon"), "no stop list for language"),
        (lambda: Tagger(model="some/model"), "rake method has no model"),
        (lambda: Tagger(stop_phrases="annual report"), "list of phrases"),
        (lambda: Tagger(vocabulary="terms.txt"), "list of phrases"),
        (lambda: Tagger(vocabulary=["pump", " "]), "needs a letter or digit"),
        (lambda: Tagger().extract(b"text"), "not bytes"),
        (lambda: Tagger().extract("x" * 10_000_001), "over the limit"),
        (lambda: Tagger().tag("text"), "for one text, call extract"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
