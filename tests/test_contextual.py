"""Context says where a chunk stands."""

import pytest

from bertchunker import Chunker, Tagger
from bertchunker.contextual import split_with_context
from promises import texts_of


def contexts(text, size=64, as_strings=False, **settings):
    chunks = Chunker(size).split(text)
    found = Tagger().context(texts_of(chunks) if as_strings else chunks, **settings)
    return dict(zip(texts_of(chunks), found, strict=True))


def of_chunk_with(word, found):
    return next(context for text, context in found.items() if word in text)


@pytest.mark.parametrize("as_strings", [False, True])
def test_it_is_the_title_and_the_heading_path(handbook, as_strings):
    found = contexts(handbook, as_strings=as_strings, title="Skerry manual")
    assert of_chunk_with("Rats", found) == ["Skerry manual", "Keeping a small island", "The birds"]


@pytest.mark.parametrize("title", [None, "handbook_v2.pdf", "keeping a small island"])
def test_a_file_name_or_a_repeat_adds_nothing(handbook, title):
    assert of_chunk_with("Rats", contexts(handbook, title=title)) == [
        "Keeping a small island",
        "The birds",
    ]


def test_neighbours_stand_in_only_for_a_missing_title(handbook):
    text = "\n".join(line for line in handbook.split("\n")[3:] if not line.startswith("#"))
    assert "burrows" in of_chunk_with("Rats", contexts(text))
    assert of_chunk_with("Rats", contexts(text, title="Skerry")) == ["Skerry"]


def test_a_long_title_gives_the_salient_words_that_the_chunk_lacks():
    title = "On the effect that the warming of the ocean has had on the puffins of the Hebrides"
    first, _ = Tagger().context(["The puffins left.", "It is so."], title)
    assert set(first) == {"Hebrides", "ocean", "warming"}
    assert Tagger().context([f"# Birds\n\n## {title}\n\nThey left."]) == [["Birds", title]]


def markdown(rows, header_rows):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def html(rows, header_rows):
    tags = ["th"] * header_rows + ["td"] * len(rows)
    cells = (
        "".join(f"<{t}>{cell}</{t}>" for cell in row) for row, t in zip(rows, tags, strict=False)
    )
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def csv(rows, header_rows):
    return "\n".join(map(",".join, rows))


HEADERS = [
    [["Day of the voyage", "Rainfall at noon", "Highest temperature in the shade", "Wind"]],
    [["Day", "Weather", "Weather", "Wind"], ["number", "rain in mm", "heat in °C", "knots"]],
]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("write", [markdown, html, csv])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_later_rows_get_their_tables_whole_header(write, header, line_end):
    rows = [[f"{n}", f"{n * 7}", "21", "9"] for n in range(100, 160)]
    table = write([*header, *rows], len(header))
    text = f"# Log\n\nSome words first.\n\n{table}\n\n{'It is done. ' * 60}".replace("\n", line_end)
    chunker = Chunker(128)
    [found] = split_with_context(chunker, [text])
    assert max(chunker.count(each.embedded_text for each in found)) <= 128
    later = [each for each in found if "21" in each.chunk.text and "Day" not in each.chunk.text]
    assert len(later) > 3
    assert all(cell in each.context for each in later for row in header for cell in row)
    assert found[-1].context == "Log"
    as_strings = Tagger().context(each.chunk.text for each in found)
    assert list(map(", ".join, as_strings)) == [each.context for each in found]


@pytest.mark.parametrize("tokenizer", [None, len, "tiktoken:cl100k_base"])
@pytest.mark.parametrize("size", [12, 200])
def test_context_and_chunk_fit_the_limit_together(handbook, tokenizer, size):
    chunker = Chunker(size, tokenizer=tokenizer)
    [found] = split_with_context(chunker, [handbook], reserves=[2])
    assert max(chunker.count(each.embedded_text for each in found)) <= size - 2
    assert size == 12 or all(each.context for each in found)


def test_a_context_that_does_not_fit_loses_its_outer_headings_first():
    titles = ["Island", "Buildings and all of their many outhouses " * 3, "Roof"]
    body = "The rain runs off the slates into two tanks. " * 9
    text = "".join(f"{'#' * n} {title}\n\n" for n, title in enumerate(titles, 1)) + body
    [chunks] = split_with_context(Chunker(32), [text])
    assert chunks[-2].context == "Island, Roof"
