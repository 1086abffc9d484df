import pickle
import textwrap
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertchunker import Chunker, Tagger
from bertchunker.contextual import split_with_context
from bertchunker.tagging.languages import detect_language
from bertchunker.tagging.tagger import METHODS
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


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This is the car that I drive. Paris hosts it.", {"car", "Paris"}),
        ("Panels, a panel, panelling.", {"Panels"}),
        ("AI in the EU helps B2B and 5G firms", {"AI", "EU", "B2B", "5G firms"}),
        ("S&P, C++, GPT-4, Node.js and TCP/IP", {"S&P", "C++", "GPT-4", "Node.js", "TCP/IP"}),
        ("The WHO and the US didn't see the city's mayor.", {"WHO", "US", "city", "mayor"}),
        ("See https://example.org/solar-panels for the 12 prices.", {"prices"}),
        ("机器学习是人工智能的一个分支。", {"机器", "人工智能", "分支"}),
        ("機械学習はコンピュータの技術です。", {"機械学習", "コンピュータ", "技術"}),
        (RUSSIAN, {"Центральный банк", "ключевую ставку", "инфляцию", "стране"}),
        (
            "Der Bundestag hat das Gesetz über die Energie beschlossen.",
            {"Bundestag", "Gesetz", "Energie"},
        ),
        ("", set()),
        ("It is what it is, 42 %.\n\0\ud800", set()),
    ],
)
def test_keywords(text, expected):
    assert set(keywords(text)) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Solar panel die casting", "en"),
        ("La casa de los abuelos está en el campo y tiene un jardín.", "es"),
        ("Nous avons une maison dans les montagnes avec un jardin.", "fr"),
        ("Het huis is niet groot, maar we hebben een tuin.", "nl"),
        ("Ключевая ставка", "ru"),
    ],
)
def test_language_detection(text, language):
    assert detect_language(text) == language


@settings(max_examples=300)
@given(st.text() | st.text("abc AB-.&'+#\n机器のロэто"), st.integers(1, 5))
def test_keywords_are_distinct_phrases_of_the_text_best_first(text, top_n):
    found = Tagger().extract(text, top_n)
    assert len(set(texts_of(found))) == len(found) <= top_n
    assert all(keyword.text in " ".join(text.split()) for keyword in found)
    assert sorted(found, key=lambda keyword: -keyword.score) == found
    assert (
        Chunker().count([", ".join(Tagger().tag([text, "x", text[::-1]], text)[1].context)])[0]
        <= 32
    )


def test_wrapping_changes_nothing():
    text = "The diesel generator charges the battery bank beside the lantern room."
    assert keywords(textwrap.fill(text, 12)) == keywords(text)


def test_stop_phrases_are_banned_in_every_form():
    chunks = ["# Annual Report\n\nThe annual reports show the net revenue.", "The dividend rose."]
    assert "annual reports" in keywords(chunks[0][17:])
    tags = Tagger(stop_phrases=["annual report"]).tag(chunks, title="The Annual Report")
    assert tags[0].keywords == ["net revenue"]
    assert "report" not in str(tags).lower()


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


def test_generated_tags_need_not_be_in_the_text():
    text = "He dribbled past two defenders and scored in the last minute. The fans went wild."
    assert any(
        keyword.lower() not in text.lower() for keyword in keywords(text, method="generative")
    )


def test_cluster_and_diversity_avoid_synonyms():
    text = "The solar panels, the solar panel arrays, the solar modules and a tomato."
    assert "tomato" not in keywords(text, top_n=2)
    assert "tomato" in keywords(text, top_n=2, ranker="diversity")
    assert len(keywords(text, method="cluster")) < len(keywords(text))


def test_russian_gets_a_multilingual_encoder_or_a_clear_refusal():
    assert set(keywords(RUSSIAN, method="embedding", top_n=2)) < {
        "Центральный банк",
        "ключевую ставку",
        "инфляцию",
    }
    for method in "summary", "generative":
        with pytest.raises(ValueError, match="knows only English; pass model="):
            keywords(RUSSIAN, method=method)


@pytest.mark.parametrize("as_strings", [False, True])
def test_context_holds_the_title_headings_and_neighbours(handbook, as_strings):
    chunks = Chunker(64).split(handbook)
    tags = Tagger().tag(texts_of(chunks) if as_strings else chunks, title="Skerry manual")
    [rats] = (own for chunk, own in zip(chunks, tags, strict=True) if "Rats" in chunk.text)
    assert rats.context[:3] == ["Skerry manual", "Keeping a small island", "The birds"]
    assert "burrows" in rats.context
    assert max(Chunker().count(", ".join(own.context) for own in tags)) <= 32


def test_a_long_title_gives_the_salient_words_that_the_chunk_lacks():
    title = "On the effect of ocean warming on the puffins of the Hebrides"
    first, _ = Tagger().context(["The puffins left.", "It is so."], title)
    assert set(first) == {"Hebrides", "ocean", "warming"}


def test_later_rows_get_their_tables_header():
    rows = [f"| {number} | {number * 7} |" for number in range(100)]
    text = "\n".join(
        ["Some words first.", "", "| Day | Rainfall |", "|---|---|", *rows, "", "Done. " * 60]
    )
    chunks = Chunker(64).split(text)
    for chunk, tags in zip(chunks, Tagger().tag(chunks), strict=True):
        assert ("Day, Rainfall" in tags.context) == (
            chunk.text[0] == "|" and "Day" not in chunk.text
        )


@pytest.mark.parametrize("tokenizer", [None, len, "tiktoken:cl100k_base"])
@pytest.mark.parametrize("size", [12, 200])
def test_context_and_chunk_fit_the_limit_together(handbook, tokenizer, size):
    chunker = Chunker(size, tokenizer=tokenizer)
    [found] = split_with_context(chunker, [handbook], reserves=[2])
    assert max(chunker.count(each.embedded_text for each in found)) <= size - 2
    assert size == 12 or all(each.context for each in found)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tagger("yake"), "method must be one of"),
        (lambda: Tagger(top_n=0), "top_n must be at least 1"),
        (lambda: Tagger(language="klingon"), "no stop list for language"),
        (lambda: Tagger(model="some/model"), "rake method has no model"),
        (lambda: Tagger(stop_phrases="annual report"), "list of phrases"),
        (lambda: Tagger().extract(b"text"), "not bytes"),
        (lambda: Tagger().extract("x" * 10_000_001), "over the limit"),
        (lambda: Tagger().tag("text"), "for one text, call extract"),
    ],
)
def test_misuse_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
