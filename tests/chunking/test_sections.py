"""Sections are chunks, and an edit stays local."""

from random import Random

import numpy as np
import pytest

from bertchunker import Chunker, ZeroScorer
from promises import Favouring, check_promises, texts_of

BODY = "The keeper climbs the stairs and cleans the lamp before dusk. " * 8


def section(title, body=BODY):
    return f"{title}\n\n{body.strip()}"


def split(parts, size=256, **settings):
    settings.setdefault("model", Favouring("Now"))
    return texts_of(check_promises(Chunker(size, **settings), "\n\n".join(parts)))


SECTIONS = [section(f"## {name}") for name in "ABCD"]


@pytest.mark.parametrize("settings", [{}, {"model": None}, {"chunk_overlap": 40}])
def test_a_heading_starts_a_chunk(settings):
    assert split(SECTIONS, **settings) == SECTIONS


def test_a_section_that_fits_needs_no_model():
    chunks = Chunker().split("\n\n".join([*SECTIONS, section("## Long", BODY * 4)]))
    assert [chunk.score == 1 for chunk in chunks[:6]] == [True] * 4 + [False] * 2


def test_sections_can_be_packed():
    assert split(SECTIONS, sections=False) == ["\n\n".join(SECTIONS[n : n + 2]) for n in (0, 2)]


def test_a_text_that_fits_stays_whole():
    assert len(split(SECTIONS, 500)) == len(split(SECTIONS, 1, tokenizer=lambda text: 1)) == 1


def test_min_size_still_holds():
    assert len(split(SECTIONS, min_size=150)) == 2


def test_a_title_joins_its_first_section_and_a_stub_the_one_before():
    title, stub = section("# Log", "Kept daily."), section("## Fog", "None.")
    a, b, c, _ = SECTIONS
    assert split([title, a, stub, b, c]) == [
        f"{title}\n\n{a}\n\n{stub}",
        b,
        c,
    ]


def test_stubs_in_a_row_join_each_other():
    stubs = [section(f"## Flag {n}", "It turns the lamp on or off.") for n in range(40)]
    chunks = split(stubs)
    assert all(chunk.startswith("## Flag") and 1 < chunk.count("##") < 6 for chunk in chunks)


def test_a_sure_change_of_topic_starts_a_chunk():
    topics = [f"Now hear this. {BODY.strip()}"] * 4
    assert split(topics) == topics
    assert len(split(topics, sections=False)) == len(split(topics, model=ZeroScorer())) == 2


def test_a_lead_in_stays_with_its_code():
    parts = [BODY[:185], "Run this:", "```\nlamp --on\n```", BODY[:185]]
    for size in range(50, 70, 3):
        assert not any(chunk.endswith(":") for chunk in split(parts, size, model=ZeroScorer()))


def test_an_added_sentence_changes_no_distant_chunk(handbook):
    random = Random(0)
    sentences = [s + "." for s in " ".join(handbook.split()).split(". ") if s[0].isupper()]
    paragraphs = [" ".join(random.choices(sentences, k=5)) for _ in range(300)]

    def distant(parts):
        text = "\n\n".join(parts)
        return [(len(text) - c.start, c.score) for c in Chunker().split(text)][-60:]

    before = distant(paragraphs)
    edits = ([*paragraphs[:n], "It rained.", *paragraphs[n:]] for n in range(10))
    assert sum(distant(edit) == before for edit in edits) >= 9


def test_a_stub_joins_its_subsection_and_not_the_section_before():
    body = "The lamp runs from a bank of batteries that twelve solar panels charge. " * 3
    text = f"## Light\n\n{body}\n\n## Water\n\nIt is scarce.\n\n### Tanks\n\n{body}"
    assert [chunk.text[:8] for chunk in Chunker(80).split(text)] == ["## Light", "## Water"]


@pytest.mark.parametrize(("logits", "first"), [((2.0, 4.0), "Likely"), ((4.0, 2.0), "Maybe")])
def test_of_two_topics_that_are_near_the_likelier_starts_a_chunk(logits, first):
    class Two:
        def score(self, documents):
            known = dict(zip(("Maybe", "Likel"), logits, strict=True))
            return [
                np.array([known.get(d.text[at : at + 5], -9) for at in d.starts], float)
                for d in documents
            ]

    filler = "The lamp runs from a bank of batteries. " * 5
    text = f"{filler}Maybe here. Or so. Likely here. {filler}"
    assert [chunk.text.split()[0] for chunk in Chunker(80, model=Two()).split(text)] == [
        "The",
        first,
    ]
