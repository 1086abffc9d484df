import textwrap

import pytest

from bertchunker import Chunker
from promises import check_promises, texts_of


def units(text):
    """With a threshold of 0, every allowed place is cut."""
    return texts_of(Chunker(None, threshold=0).split(text))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Novak paid $3.50 for it.", "See Fig. 3 and No. 5, e.g. Table 2.", "It works."],
        ["J. R. Hartley left the U.S. Army in 1990.", "He moved to the U.K.", "The end came."],
        ['"Why?" she asked.', 'He said, "Go home."', "(She stayed.)", "Nobody knew…", "Good!"],
        [
            "It was shown before.[12]",
            "Smith et al. (2020) agree.",
            "The answer is no.",
            "So be it.",
        ],
        ["It took 5 ms.", "The next took 9 s.", "Ms. Lee has MS.", "Col. Kay is fine."],
        ["sales rose in 2014.", "costs fell.", "2015 was worse."],
        ["It rained ( a lot . )", "We stayed in .", "then we left ."],
        ["Он жил на ул. Ленина в г. Туле.", "Потом уехал."],
        ["Am 3. Oktober kam er, z.B. mit dem Zug.", "Dann ging er."],
        ["यह घर है।", "वह पेड़ है।"],
        ["هل أنت بخير؟", "نعم أنا بخير."],
    ],
)
def test_sentences(sentences):
    assert units(" ".join(sentences)) == sentences


def test_sentences_without_spaces():
    sentences = ["今天下雨了。", "他说：“我们回家吧！”", "「はい。」", "GPT-4很好。"]
    assert units("".join(sentences)) == sentences


def test_chinese_is_cut_after_its_stops():
    chunks = check_promises(Chunker(), "今天下雨了。我们在家里看书。" * 500)
    assert len(chunks) > 20
    assert all(chunk.text.endswith("。") for chunk in chunks)


def test_a_long_sentence_is_cut_at_its_clauses():
    chunks = Chunker(30, tokenizer=len).split("今天下了一场很大的雨，" * 30)
    assert all(chunk.text.endswith("，") for chunk in chunks)


@pytest.mark.parametrize("width", [32, 50, 72, 100])
def test_wrapped_lines_are_not_breaks(width):
    sentences = [
        "The ferry from Dover to Calais was late again on Monday because of fog in the Channel.",
        "Passengers from London, Leeds and Glasgow waited for 3 hours in the hall.",
        "Nobody at the port could tell them when the Spirit of Kent would sail.",
    ] * 4
    wrapped = textwrap.fill(" ".join(sentences), width)
    assert [" ".join(unit.split()) for unit in units(wrapped)] == sentences


def test_turns_and_items_are_lines_of_their_own():
    lines = ["Ann: so I think we should move the whole thing to next week", "Bob: yes", "Ann: good"]
    lines += ["1. Buy milk", "2. Boil it", "- stir", "- serve"]
    assert units("\n".join(lines)) == lines


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\u2028", "\x85", "\v"])
def test_every_line_end_gives_the_same_units(handbook, line_end):
    def outline(text):
        chunks = Chunker(None, threshold=0).split(text)
        return [(chunk.text.split(), chunk.headings) for chunk in chunks]

    assert outline(handbook.replace("\n", line_end)) == outline(handbook)


def test_heading_paths():
    text = (
        "Before.\n\n# A #\n\n## B\n\nOne.\n\n```\n# not a heading\n```\n\n### C#\nTwo.\n\n"
        "D\n---\n\nThree.\n\nE\n===\nFour.\n\n== F ==\nFive."
    )
    assert [(c.text.split()[-1], c.headings) for c in Chunker(None, threshold=0).split(text)] == [
        ("Before.", ()),
        ("One.", ("A", "B")),
        ("```", ("A", "B")),
        ("Two.", ("A", "B", "C#")),
        ("Three.", ("A", "D")),
        ("Four.", ("E",)),
        ("Five.", ("E", "F")),
    ]


@pytest.mark.parametrize("text", ["# Tides\nThey rise.", "Tides\n\nThey rise.", " Tides\n===\nOK."])
def test_a_text_that_fits_has_its_heading(text):
    [chunk] = Chunker().split(text)
    assert chunk.headings == ("Tides",)


def test_plain_headings_open_their_text():
    text = "Introduction\n\nWe begin here. It is early.\n\n2. Methods\n\nWe counted birds."
    assert [(c.text, c.headings) for c in Chunker(None, threshold=0).split(text)] == [
        ("Introduction\n\nWe begin here.", ("Introduction",)),
        ("It is early.", ("Introduction",)),
        ("2. Methods\n\nWe counted birds.", ("2. Methods",)),
    ]


@pytest.mark.parametrize("body", ["word " * 900, "Many words are here. " * 225])
def test_a_heading_opens_its_text(body):
    chunks = check_promises(Chunker(), f"# A\n\nOne line.\n\n# B\n\n{body}")
    assert any(f"# B\n\n{body[:12]}" in chunk.text for chunk in chunks)


def test_a_table_is_cut_between_rows():
    rows = [f"| {number} | It rained. We left. |" for number in range(100)]
    chunks = Chunker(64).split("\n".join(["| Day | Note |", "|---|---|", *rows]))
    assert chunks[0].text.splitlines()[2] == rows[0]
    assert [line for chunk in chunks for line in chunk.text.splitlines()][2:] == rows


def test_long_code_is_cut_between_lines():
    lines = [f"total = add(total, {number})  # Sum. Again." for number in range(100)]
    chunks = Chunker(64).split("\n".join(["```python", *lines, "```"]))
    assert [line for chunk in chunks for line in chunk.text.splitlines()][1:-1] == lines


def test_a_fence_that_never_closes_hides_nothing():
    assert units("```\n\nOne. Two.")[-2:] == ["One.", "Two."]
