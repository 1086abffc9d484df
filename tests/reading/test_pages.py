import pytest

from bertchunker import Chunk
from bertchunker.integration.pages import texts_to_cut

BODIES = [
    "The pump moves water from the well to the tank on the hill.\nIt runs at night, when power is",
    "cheap and the air is cool. A float stops it.\nThe tank holds enough for three days.",
    "Seals wear out first, so keep a spare set in the shed.\nGrease them each spring.",
    "Drain the pipes before the first frost of the year.\nIce would split the housing.",
]


def joined(texts):
    [one] = texts_to_cut(texts, [{"source": "a.pdf", "page": n} for n in range(len(texts))], True)
    return one


def groups(metadatas):
    return [
        list(each.members) for each in texts_to_cut(["Text."] * len(metadatas), metadatas, True)
    ]


@pytest.mark.parametrize(
    "layout",
    [
        "ACME Pumps\n{body}\n{n}",
        "{body}\nPage {n} of 4",
        "ACME Pumps | Manual 2.1\nConfidential\n{body}\n- {n} -",
        "{body}\n2023 FORM 10-K {n}",
        "{body}\nSeite {n}\n",
    ],
)
def test_running_lines_go_and_sentences_cross_pages(layout):
    one = joined([layout.format(body=body, n=n) for n, body in enumerate(BODIES, 1)])
    once, _, after = one.source.text.partition("{}\n{}\n\n{}\n\n{}".format(*BODIES))
    titles = [
        line for line in layout.split("\n") if "ACME" in line or "FORM" in line or "Conf" in line
    ]
    assert (once, after) == ("".join(f"{line.format(n=1)}\n\n" for line in titles), "")
    assert [one.source.text[at:][:5] for at in one.source.pages[1:]] == [b[:5] for b in BODIES[1:]]


@pytest.mark.parametrize(
    "layout",
    [
        "Chapter {n}\n{body}",
        "Invoice 100{n}\n{body}",
        "Invoice no. {n}\n{body}\nTotal due: 120 EUR",
        "This is what happened on day {n}.\n{body}",
        "{body}\nTotal 1{n}4 {n}{n}.5",
        "| Part | Price |\n| --- | --- |\n{body}",
        BODIES[0] + "\n" + BODIES[1],
    ],
)
def test_the_body_is_never_taken_for_a_running_line(layout):
    texts = [layout.format(body=body, n=n) for n, body in enumerate(BODIES, 1)]
    assert joined(texts).source.text.split() == " ".join(texts).split()


def test_a_broken_word_is_mended_and_a_compound_keeps_its_hyphen():
    texts = [
        "A self-made pump needs mainte-\nnance. This self-\nmade one has pre-\nand post-\n"
        "War bear-",
        "ings.",
    ]
    assert joined(texts).source.text == (
        "A self-made pump needs maintenance. This self-made one has pre-\nand post-War bearings."
    )


def test_a_chunk_knows_its_pages_across_a_blank_one():
    one = joined([BODIES[0], " \n", BODIES[1], ""])
    text = one.source.text

    def cut(start, end):
        return Chunk("", start, end, 0, 0, **one.source.locate(start, end))

    assert one.locate(cut(0, 10)) == (0, {"last_page": 0})
    assert one.locate(cut(0, len(text))) == (0, {"last_page": 2})
    assert one.locate(cut(text.index("cheap"), len(text))) == (2, {"last_page": 2})


@pytest.mark.parametrize(
    "second",
    [
        {"source": "b.pdf", "page": 1},
        {"source": "a.pdf", "page": 2},
        {"source": "a.pdf", "page": 0},
        {"source": "a.pdf", "page": 1, "owner": "Kim"},
        {"source": "a.pdf"},
    ],
)
def test_strangers_do_not_join(second):
    assert groups([{"source": "a.pdf", "page": 0}, second]) == [[0], [1]]


@pytest.mark.parametrize("source", ["", " ", None])
def test_pages_without_a_source_do_not_join(source):
    assert groups([{"source": source, "page": n} for n in range(2)]) == [[0], [1]]


def test_labels_may_start_again_but_a_file_loaded_twice_is_two():
    labels = ["Cover", "i", "ii", "iii", "iv", "1", "2", "A-1", "A-2"]
    metadatas = [{"file_path": "a.pdf", "page_label": label} for label in labels]
    assert groups(metadatas * 2) == [list(range(9)), list(range(9, 18))]
    assert groups([metadatas[3], metadatas[6]]) == [[0], [1]]


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("See https:\n//example.org now.", "See https://example.org now."),
        ("The hou\xad\nsing leaks.", "The housing leaks."),
        ("A well-\nkept pump is well-kept.", "A well-kept pump is well-kept."),
        ("The hous-\ning is a housing.", "The housing is a housing."),
        ("Rain and water make rain-\nwater.", "Rain and water make rain-water."),
    ],
)
def test_a_documents_own_spelling_mends_its_line_ends(broken, mended):
    assert joined([broken, "It ends."]).source.text.startswith(mended)


def test_figures_that_do_not_count_the_pages_stay():
    figures = ["7", "31", "12", "90"]
    text = joined([f"{body}\n{n}" for body, n in zip(BODIES, figures, strict=True)]).source.text
    assert [line for line in text.split() if line.isdigit()] == figures


def test_a_repeated_line_inside_a_pages_own_stays():
    pages = [
        f"Pump {name}\nIn stock\n{body}\nSee the shed."
        for name, body in zip("ABCD", BODIES, strict=True)
    ]
    assert joined(pages).source.text.count("In stock") == 4


def test_two_titles_that_count_up_stay():
    pages = [f"Rules for pump {n + 1}\n{body}" for n, body in enumerate(BODIES[2:])]
    text = joined([*pages, "It ends.", "So it does."]).source.text
    assert "Rules for pump 1" in text and "Rules for pump 2" in text
