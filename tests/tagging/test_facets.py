"""Tags as a corpus's facets: one spelling, no filler, and a vocabulary that divides it."""

from itertools import permutations, product
from pathlib import Path

import pytest

from bertchunker import Chunker, Source, Tagger, propose_vocabulary

EXAMPLE = (Path(__file__).parents[2] / "examples" / "lighthouse.md").read_text(encoding="utf-8")


def tags(text, count=20, **settings):
    return [keyword.text for keyword in Tagger(**settings).extract(text, count)]


@pytest.mark.parametrize(
    ("language", "text", "tag"),
    [
        ("en", "## SALES\n\nThey rose in the spring.", "sale"),
        ("en", "The shop reported higher prices, and sales fell.", "sale"),
        ("en", "Each of them is a Party to the lease.", "party"),
        ("en", "## Diesel Generators\n\nThey are loud.", "diesel generator"),
        ("en", "Batteries are kept in the shed.", "battery"),
        ("en", "The children told us about the diagnoses.", "diagnosis"),
        ("en", "It depends on the APIs that we have.", "API"),
        ("en", "The shoes are sold by Converse in the shop.", "Converse"),
        ("en", "## United States\n\nIt is far.", "United States"),
        ("en", "They flew to Hong Kong at last.", "Hong Kong"),
        ("en", "He cleaned the lens and read about earnings.", "lens"),
        ("en", "He cleaned the lens and read about earnings.", "earnings"),
        ("en", "Set `maxSockets` to a number, and we are done.", "maxSockets"),
        ("en", "We run it with Node.js on the server.", "Node.js"),
        ("de", "Wir sprechen von den Bäumen und von den Paketen.", "Baum"),
        ("fr", "Les clés publiques sont dans le dossier.", "clé publique"),
        ("fr", "Il a compilé les noyaux.", "noyau"),
        ("ru", "Мы говорили о свободных программах.", "свободная программа"),
        ("ru", "Он отказался от свободной лицензии.", "свободная лицензия"),
        ("ru", "Он пользуется стабильным дистрибутивом.", "стабильный дистрибутив"),
        ("ru", "Они давно живут в Москве.", "Москва"),
    ],
)
def test_a_tag_is_in_its_dictionary_form(language, text, tag):
    assert tag in tags(text, language=language)


def test_no_tag_is_inside_another():
    text = "Amazon EBS has volumes. EBS is fast, EBS is safe, EBS is cheap, and Amazon EBS grows."
    assert [tag for tag in tags(text) if "EBS" in tag] == ["Amazon EBS"]
    for own in Tagger().tag(Chunker(96).split(EXAMPLE)):
        assert not any(f" {a} " in f" {b} " for a, b in permutations(own.keywords, 2))


def test_what_every_field_says_is_no_tag():
    text = """Note: the following table has additional information on the turbines of Acme, Inc.
    The board designates an inspector, who drove at 60 mph past thousands of sheep."""
    assert set(tags(text)) <= {"turbine", "Acme", "board", "inspector", "sheep"}
    assert "turbine" in tags(text)


def test_a_word_yields_to_the_phrase_that_holds_it():
    text = """An oil spill has closed the harbour. The tanker lost its oil on Monday, and the spill
    reached the beach. Crews say that the oil spill is the worst in years. Oil covers the rocks."""
    assert tags(text)[0] == "oil spill"


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("## How encryption works\n\nIt is simple.", "encryption"),
        ("They read the welfare legislation Congress passed.", "welfare legislation"),
    ],
)
def test_a_tag_ends_with_its_noun_phrase(text, tag):
    assert tag in tags(text)


@pytest.mark.parametrize(
    ("term", "language", "holds", "lacks"),
    [
        ("IT", "en", "Ask IT for help.", "It is here, and it works."),
        ("US", "en", "It is sold in the US.", "Tell us."),
        ("AIDS", "en", "A cure for AIDS.", "A hearing aid, or two hearing aids."),
        ("A+", "en", "She got an A+ today.", "It is a good grade. A pity."),
        ("API", "en", "Both APIs, and the api.", "An apiary."),
        ("casa", "it", "Le case sono belle.", "Il caso è chiuso."),
    ],
)
def test_a_term_matches_no_other_word(term, language, holds, lacks):
    tagger = Tagger(vocabulary=[term], language=language)
    found = [[k.score == 1 for k in each] for each in tagger.extract_many([holds, lacks])]
    assert list(map(any, found)) == [True, False]


def test_a_vocabulary_has_what_recurs_and_divides_the_corpus():
    parts, places = ["gearbox", "rotor blade", "transformer"], ["harbour", "orchard", "quarry"]
    texts = [
        f"The turbine near the {place} stopped. Its {part}s are checked for the following reasons."
        for part, place, _ in product(parts, places, range(4))
    ]
    texts = [text.replace("gearboxs", "gearboxes") for text in texts] + ["It is a zeppelin."]
    assert sorted(propose_vocabulary(iter(texts))) == sorted(parts + places)
    assert propose_vocabulary(map(Source, texts), 2) == propose_vocabulary(texts)[:2]


def test_a_vocabulary_of_little_or_nothing():
    assert propose_vocabulary([]) == propose_vocabulary(["", " "]) == []
    assert "lamp" in propose_vocabulary([EXAMPLE])
    with pytest.raises(TypeError, match="not one text"):
        propose_vocabulary(EXAMPLE)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("ru", "Пакет выводит сообщение the package is broken при установке."),
        ("de", "Das Paket meldet Error With Something und bricht wegen Without ab."),
    ],
)
def test_the_grammar_of_quoted_english_is_no_tag(language, text):
    words = " ".join(tags(text, language=language)).lower().split()
    assert words
    assert not {"the", "is", "without", "broken"} & set(words)
