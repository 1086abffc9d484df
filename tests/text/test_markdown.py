"""The reader of Markdown beside markdown-it-py, on seeded random documents."""

from itertools import accumulate
from random import Random

import pytest
from markdown_it import MarkdownIt

from bertchunker import Document
from bertchunker.text.blocks import NESTED_LEVEL
from bertchunker.text.lines import Lines
from bertchunker.text.markdown import read_markdown
from bertchunker.text.titles import markdown_title

ORACLE = MarkdownIt("commonmark").enable(["table", "strikethrough"])
KINDS = {"fence": "fence", "code_block": "indented code", "table_open": "table"}
LINES = [
    *("", "", "", "", "", "Some text.", "more text", "Seals and rings", "# One", "## Two ##"),
    *("###### Six", "####### Seven", "#tag", "#", "===", "---", "***", "- - -", "--"),
    *("```", "```sh", "````", "~~~", "``` a`b", "<!-- note", "-->", "<!-- note -->", "<div>"),
    *("</div>", '<a href="x">', "<b>bold</b> text", "\\# escaped", "2. Second"),
    *("\n| a | b |\n|---|:-:|", "| 1 | 2 |", "\na | b\n--- | ---\n1 | 2", "\n| a |\n|---|---|\n"),
]
PREFIXES = [*[""] * 16, " ", "  ", "   ", "    ", "      ", "\t", "> ", ">", "- ", "1. ", "  - "]


def found_by_oracle(text):
    """Return the headings and blocks, with lines counted among those that are not blank."""
    numbers = [0, *accumulate(bool(line.strip()) for line in text.split("\n"))]
    tokens = ORACLE.parse(text)
    found = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if token.type == "heading_open":
            found.append((numbers[token.map[0]], int(token.tag[1]), plain(following.children)))
        elif token.type in KINDS:
            found.append((numbers[token.map[0]], numbers[token.map[1]], KINDS[token.type]))
    return sorted(found)


def plain(tokens):
    parts = (" " if "break" in t.type else t.content for t in tokens if t.type != "html_inline")
    return " ".join("".join(parts).split())


def found_by_us(text):
    document = Document(text)
    if not len(document.starts):
        return []
    lines = Lines(text, document.words, document.text_starts)
    headings, blocks = read_markdown(lines.of_text(0, len(lines.texts)))
    found = [(first, level % NESTED_LEVEL, title) for first, _, level, title in headings]
    return sorted(found + [(a, b, kind) for kind, a, b in blocks if kind in KINDS.values()])


def random_document(random):
    lines = (random.choice(PREFIXES) + random.choice(LINES) for _ in range(random.randint(1, 12)))
    return "\n".join(line.rstrip() for line in lines) + "\n"


def test_headings_code_and_tables_agree():
    random = Random(0)
    for _ in range(3000):
        text = random_document(random)
        assert found_by_us(text) == found_by_oracle(text), text


@pytest.mark.parametrize(
    "source",
    [
        "**Pump** [care](https://example.org/a_(b))",
        'Seals<a name="s"></a>',
        "A\\.B \\*not\\* *but* __this__ ~~gone~~",
        "`a_b_c` and ``x ` *y*`` in snake_case_name",
        "Q&amp;A &#35;1 <https://example.org/a_b_>",
        "2 * 3 * 4 in C# and ***both***",
    ],
)
def test_titles_are_what_a_reader_sees(source):
    assert markdown_title(source) == plain(ORACLE.parseInline(source)[0].children)
