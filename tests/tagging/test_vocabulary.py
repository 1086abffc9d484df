"""A user's own phrases: those that always tag, and those that never do."""

import pickle

import pytest

from bertchunker import Tagger
from promises import texts_of


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Falcon X2", "We sold two FALCON x2 units."),
        ("Falcon X2", "The Falcon-X2's range is short."),
        ("Falcon X2", "The **Falcon**\n`X2` works."),
        ("Falcon", "The Falcon-based radar works."),
        ("Falcon", "```\nimport falcon_radar\n```"),
        ("battery", "Both batteries failed."),
        ("Batteries", "One battery failed."),
        ("root cause analysis", "Both root-cause analyses agree."),
        ("mouse", "The mice left."),
        ("virus", "Two viruses spread."),
        ("API", "Both APIs work."),
        ("deploy", "It was deployed."),
        ("R&D", "Our R&amp;D is slow."),
        ("C++", "It is written in c++."),
        (".NET", "It runs on .net now."),
        ("Who", "They know who it is."),
        ("Газпром", "Он работает в «Газпроме» уже год."),
        ("ключевая ставка", "Это зависит от ключевых ставок в стране."),
        ("Haus", "Sie wohnen in den alten Häusern."),
        ("Zeugnis", "Sie hat uns die Zeugnisse gegeben."),
        ("Straße", "Die Strassen sind heute nicht leer."),
        ("réseau social", "Il est sur les réseaux sociaux."),
        ("nación", "Las naciones no están de acuerdo."),
        ("informação", "Ele não tem as informações."),
        ("banca", "Le banche non sono aperte."),
        ("huis", "De huizen zijn niet groot."),
        ("机器学习", "机器学习是人工智能的一个分支。"),
        ("고양이", "고양이가 물을 마신다."),
    ],
)
def test_a_term_tags_in_any_case_or_inflection(term, text):
    assert Tagger(vocabulary=["pump", term], top_n=1).extract(text)[0].text == term


@pytest.mark.parametrize(
    ("term", "text"),
    [
        ("Falcon X2", "The Falcon X20 works."),
        ("Falcon X2", "We saw the Falcon. X2 was away."),
        ("Falcon X2", "We saw the Falcon\n\nX2 was away."),
        ("generator", "A new generation came."),
        ("university", "The universe is old."),
        ("art", "It is part of the start."),
        ("C++", "It is written in C or C#."),
        (".NET", "The net is torn."),
        ("caso", "La casa no está en la ciudad."),
    ],
)
def test_a_like_word_is_not_the_term(term, text):
    assert term not in texts_of(Tagger(vocabulary=[term]).extract(text))


def test_no_term_is_left_out_and_none_is_said_twice():
    terms = ["Valve", "Fuel Pump", "Pump", "Tank"]
    chunks = ["The fuel pumps fed the tank, a tank and the valve.", "The seal broke on the tanks."]
    tagger = pickle.loads(pickle.dumps(Tagger(top_n=3, vocabulary=terms)))
    first, second = tagger.tag(chunks)
    assert first.keywords == ["Tank", "Fuel Pump", "Pump", "Valve"]
    assert second.keywords == ["Tank", "seal"]
    assert [keyword.score == 1 for keyword in tagger.extract(chunks[1])] == [True, False]


def test_a_large_vocabulary():
    terms = [f"part {number}x" for number in range(20_000)]
    assert Tagger(vocabulary=terms).extract("Order Part 19999x.")[0].text == "part 19999x"


def test_stop_phrases_are_banned_in_every_form():
    chunks = ["# Annual Report\n\nThe annual reports show the net revenue.", "The dividend rose."]
    assert "annual report" in texts_of(Tagger().extract(chunks[0][17:]))
    tags = Tagger(stop_phrases=["annual report"]).tag(chunks, title="The Annual Report")
    assert tags[0].keywords == ["net revenue"]
    assert "report" not in str(tags).lower()


@pytest.mark.parametrize(
    "form",
    ["Falcon-based", "anti-Falcon", "Falcon's", "falcon_x", "Falcon.js", "FALCON/X", "Falcons"],
)
def test_a_stop_phrase_is_banned_inside_a_compound(form):
    chunks = [f"The {form} radar works.", "The seal broke."]
    for title in None, f"The {form} manual":
        tags = Tagger(stop_phrases=["Falcon"]).tag(chunks, title)
        assert tags[0].keywords[0].startswith("radar")
        assert "falcon" not in str(tags).lower()
