"""A file's format is known, and is not guessed again from its text."""

import pytest

from bertchunker import Chunker, read
from pdfs import write_pdf

OPTIONS = [(f"option_{n}", "default: 0", "type: integer", "It sets a limit.") for n in range(41)]


@pytest.mark.parametrize(
    ("name", "form"),
    [("a.md", "## {}\n\n{}\n\n{}\n\n{}\n\n"), ("a.html", "<h2>{}</h2><p>{}<p>{}<p>{}</p>")],
)
def test_a_page_of_options_is_no_source_code(saved, name, form):
    chunks = Chunker(32).split(read(saved(name, "".join(form.format(*each) for each in OPTIONS))))
    assert all(chunk.headings and chunk.headings[-1].startswith("option_") for chunk in chunks)


def test_the_tables_of_restructured_text_stay_whole(saved):
    table = "=====  =====\nPart   Price\n=====  =====\nSeal   4\n\nTap    7\n=====  ====="
    text = "\n\n".join(["The parts are kept in the shed by the gate.", table] * 20)
    chunks = Chunker(64).split(read(saved("a.rst", text)))
    assert sum(chunk.text.count(table) for chunk in chunks) == 20


def test_the_comments_of_a_script_are_no_headings(saved):
    text = "# Start the pump\n\npump start\n\n# Stop the pump\n\npump stop\n\n" * 9
    assert not any(chunk.headings for chunk in Chunker(32).split(read(saved("a.sh", text))))


def test_a_memos_date_is_no_heading(tmp_path):
    body = "The pump on the hill will be serviced on Friday, so there will be no water until noon."
    source = read(write_pdf(tmp_path / "a.pdf", [["May 5, 2023", "", body, "", body]]))
    assert not any(chunk.headings for chunk in Chunker(32).split(source))


def test_a_product_in_a_heading_is_no_emphasis():
    assert Chunker().split("# 2*3*4 is *even*\n\nIt is 24.")[0].headings == ("2*3*4 is even",)
