"""One small text for each rule of layout, with the headings, blocks or places that it gives."""

import pytest

from bertchunker import Chunker, Document, Source
from bertchunker.text.blocks import Kind
from bertchunker.text.placing import place
from bertchunker.text.table_headers import find_headers

P = (
    "The pump lifts water from the well into a tank on the roof, where a float "
    "switch stops it when it is full."
)
NAMES = {number: name for name, number in vars(Kind).items() if name.isupper()}


def outline(text):
    """Return each heading with its level as hashes, and each block's kind with its text."""
    document = Document(text)
    found = [(h.start, f"{'#' * h.level} {h.title}") for h in document.headings]
    found += [(b.start, f"{b.kind}: {document.text[b.start : b.end]}") for b in document.blocks]
    return [line for _, line in sorted(found)]


def places(text):
    """Return the kind, depth and first word of each place that is more than a space."""
    document = Document(text)
    columns = document.kinds, document.depths, document.starts, document.words.ends
    return ", ".join(
        f"{NAMES[kind]}/{depth} {document.text[start:end]}"
        for kind, depth, start, end in zip(*columns, strict=True)
        if kind > Kind.CLAUSE or depth > 4
    )


def header(table):
    """Return the header over a table's last row."""
    cut = table.rindex("<tr" if "<tr" in table else "\n")
    return find_headers(place([[table[:cut], table[cut:].strip()]])[0])[1].rows


OUTLINES = {
    "prose between rules is no front matter": (
        "---\nNote: hot\nIt may burn you.\nWait for it.\n---\n\nText.",
        ["## Note: hot It may burn you. Wait for it."],
    ),
    "a key of a TOML table is no title": (
        "+++\nid = 1\n[menu]\ntitle = 'Pumps'\n+++\n\nText.",
        [" ", "front matter: +++\nid = 1\n[menu]\ntitle = 'Pumps'\n+++"],
    ),
    "a link's definition is no title": (
        "[a]: https://example.org\nPumps\n===\n\n[b]: /b\n===\n\nText.",
        ["# Pumps"],
    ),
    "a lone tag opens a block": ("# A\n\n<Pump />\n# B\n\nText.", ["# A", "html: <Pump />\n# B"]),
    "an environment": (
        "\\begin{verbatim}\n# run\n\\end{verbatim}\n\\begin{equation}\nx\n\\end{equation}",
        [
            "fence: \\begin{verbatim}\n# run\n\\end{verbatim}",
            "formula: \\begin{equation}\nx\n\\end{equation}",
        ],
    ),
    "a price opens no formula": ("$$ means dear\n\n# Costs\n\nand it ends in $$", ["# Costs"]),
    "bold lines in code or over a heading": (
        "# A\n\n```\n\n**Run**\n\n```\n\n**Draft**\n\n## B\n\n**Care**\n\nText.",
        ["# A", "fence: ```\n\n**Run**\n\n```", "## B", "####### Care"],
    ),
    "a closed fence holds its prose": (
        "# A\n\n```\nIt has stopped.\n```\n\nText.",
        ["# A", "fence: ```\nIt has stopped.\n```"],
    ),
    "indented prose is no code": (
        "Text.\n\n    x = f(1)\n\n    It then stops.\n\n    y = f(2)\n\nText.",
        ["indented code: x = f(1)", "indented code: y = f(2)"],
    ),
    "lower-case headings that are no prompts": ("Intro.\n## one\n" + "Line.\n" * 12, ["## one"]),
    "directives": (
        (
            ".. image:: a.png\n   :alt: A\n\n.. code-block:: sh\n\n   run\n\n.. note::\n"
            "\n   Hot.\n\n>>> 1\n1"
        ),
        [
            "directive: .. image:: a.png\n   :alt: A",
            "fence: .. code-block:: sh\n\n   run",
            "indented code: >>> 1\n1",
        ],
    ),
    "an indented line is no title": (
        ".. _a:\n\nPumps\n=====\n\n  Seals\n-------\n\nText.",
        ["# Pumps"],
    ),
    "code with comments and bodies": (
        "# Start it\n# with care\nif (dry) {\n  Stop the\n  whole thing\n  now\n}\nrun();",
        [
            (
                "source code: # Start it\n# with care\nif (dry) {\n  Stop the\n"
                "  whole thing\n  now\n}\nrun();"
            )
        ],
    ),
    "lines with tabs": ("Text.\n\nSeal\t4\nTap\t7", ["table: Seal\t4\nTap\t7"]),
    "a table in code is code": (
        "# A\n\n```\n<table><tr><td>1</table>\n```",
        ["# A", "fence: ```\n<table><tr><td>1</table>\n```"],
    ),
    "a table in a table": (
        "<table><tr><td><table><tr><td>1</table></table>",
        [
            "html: <table><tr><td><table><tr><td>1</table></table>",
            "table: <table><tr><td><table><tr><td>1</table></table>",
        ],
    ),
    "a numbered chapter in Markdown": (
        Source(f"{P}\n\nChapter 2 Seals\n\n{P}\n\nCare\n\n{P}", format="markdown"),
        ["# Chapter 2 Seals"],
    ),
    "two titles over one text": (f"{P}\n\nPumps\n\nDaily care\n\n{P}", ["# Pumps", "# Daily care"]),
    "a number over its first child": (
        f"{P}\n\n2.1 Pumps\n2.1.1 Seals\n{P}",
        ["# 2.1 Pumps", "## 2.1.1 Seals"],
    ),
    "a wrapped question": (
        f"{P}\n\n4. Can I run the pump\nwhen the well is dry?\n\n{P}",
        ["# 4. Can I run the pump when the well is dry?"],
    ),
    "a title with its text right under it": (f"{P}\n\n1. Seals\n{P}\n\n{P}", ["# 1. Seals"]),
    "a title in the margin": (
        f"{P}\n\n1.3. Dry, but why...\n\n    it has no water.",
        ["# 1.3. Dry, but why..."],
    ),
    "an indented entry of the contents": (
        f"Contents:\n\n    4.5. Seals\n\n{P}",
        ["indented code: 4.5. Seals"],
    ),
    "a sentence that opens with a figure": (f"{P}\n\n7.5 hours are enough.\n\n{P}", []),
    "a page number before a running header": (f"{P}\n12 Well Manual\n{P}", []),
    "an item under an unfinished line": (f"{P} Then\nsee these\n2. Seals\n{P}", []),
    "a line that its sentence goes on from": (
        (
            "It stops.\nThe keeper waits for word from both the Coast Guard and the "
            "National\nTrust before she starts the pump again, which may take a whole "
            "week\nor more of waiting in the rain and the cold of the northern winter."
        ),
        [],
    ),
    "the first line of a wrapped paragraph": (
        (
            "It stops.\n\nShe has asked the mayor of the town and then the Coast\n"
            "Guard for a permit, and she will not start the pump in\n"
            "the week before it comes, whatever the neighbours say."
        ),
        [],
    ),
    "a title after code": (f"```\nrun\n```\nPumps\n{P}", ["fence: ```\nrun\n```", "# Pumps"]),
    "a slightly indented title": (
        f"{P}\n\n  2.1 Seals\n\n{P}\n\n     2.2 Taps\n{P}",
        ["# 2.1 Seals", "indented code: 2.2 Taps"],
    ),
    "an indented number under a paragraph": (f"{P}\n    4.5. Seals\n{P}", []),
    "a tab after the hash": ("#\tPumps\n\nText.", ["# Pumps"]),
    "a blank line ends a quoted fence": (
        "# A\n\n> ```\n\n> # B",
        ["# A", "fence: > ```", "########### B"],
    ),
    "an empty item holds nothing": ("# A\n\n-\n\n  # B", ["# A", "# B"]),
    "an item with a wide gap": ("# A\n\n-   Seals\n\n  # B", ["# A", "# B"]),
    "prose between code in a closed fence": (
        "# A\n\n```\nrun()\n\nIt has stopped.\n\nrun()\n```",
        ["# A", "fence: ```\nrun()\n\nIt has stopped.\n\nrun()\n```"],
    ),
    "a speaker": (f"{P}\n\nAnn Lee: Not at all\n\n{P}", []),
    "a remark in brackets": (f"(wind blowing)\n\n{P}", []),
    "a title at the very start": (f"Pumps\n\n{P}", ["# Pumps"]),
    "a title after a short sentence": (f"It stops.\n\nPumps\n\n{P}", ["# Pumps"]),
    "a lone question": (f"{P}\n\nWho looks after it?\n\n{P}", []),
    "a short end of a wrapped sentence": (
        f"The pump moves water all through the night to the tank of the\nNorth Farm\n{P}",
        [],
    ),
}
PLACES = {
    "paragraphs and items": (
        "One.\n\nTwo:\n- seal\n- tap",
        "PARAGRAPH/0 One., PARAGRAPH/0 Two:, ITEM/0 -, ITEM/0 -",
    ),
    "a table": (
        "a | b\n--|--\n1 | 2\n3 | 4",
        "PARAGRAPH/0 a, UNDER_HEADING/1 --|--, UNDER_HEADING/1 1, ROW/1 3",
    ),
    "a table without a rule": ("a\tb\n1\t2\n3\t4", "PARAGRAPH/0 a, ROW/1 1, ROW/1 3"),
    "code": (
        "```\na\n\n[b c](d)\n```",
        "CODE/0 ```, CODE_LINE/1 a, CODE_PARAGRAPH/1 [b, WORD/5 c](d), CODE_LINE/1 ```",
    ),
    "an underlined heading": (
        "Pumps\n=====\n\nText.",
        "HEADING/0 Pumps, CODE_LINE/1 =====, UNDER_HEADING/0 Text.",
    ),
    "a drawn line ends no sentence": (
        "Text.\n\n" + "= " * 30 + "\nThe rest",
        "PARAGRAPH/0 Text., PARAGRAPH/0 =, LINE/0 The",
    ),
    "a link over two items": (
        "- [the pump\n- and tank](a.md)",
        "ITEM/0 -, WORD/5 pump, ITEM/0 -, WORD/5 and, WORD/5 tank](a.md)",
    ),
    "lines in a record": (
        Source("A: 1\nB: 2", format="records"),
        "PARAGRAPH/0 A:, INNER_SENTENCE/1 B:",
    ),
    "lines of HTML are no rows": (
        "<div>\nOne.\nTwo.\n</div>",
        "PARAGRAPH/0 <div>, LINE/0 One., LINE/0 Two., LINE/0 </div>",
    ),
    "a link": ("See [the pump. It](a.md) now.", "PARAGRAPH/0 See, WORD/5 pump., WORD/5 It](a.md)"),
    "cells in HTML": (
        "<table> <tr><td>It runs. It stops. <tr><td>1</table>",
        "PARAGRAPH/0 <table>, UNDER_HEADING/1 <tr>, INNER_SENTENCE/2 It, UNDER_HEADING/1 <tr>",
    ),
    "records": (
        Source("a: It runs. It stops.\nb: 2\n\nc: 3", format="records"),
        "PARAGRAPH/0 a:, SENTENCE/1 It, WRAP/3 b:, PARAGRAPH/0 c:",
    ),
    "a page break": ("One\fTwo", "PARAGRAPH/0 One, PARAGRAPH/0 Two"),
    "a mark that opens a line": (
        "It stops.\n) Then it runs. ...... Now",
        "PARAGRAPH/0 It, LINE/0 ), SENTENCE/0 ......, SENTENCE/0 Now",
    ),
    "a small letter after a Chinese stop": (
        "GPL 很好。copyleft 也好。",
        "PARAGRAPH/0 GPL, SENTENCE/0 copyleft",
    ),
    "a narrow line": ("Run it\nnow", "PARAGRAPH/0 Run, LINE/0 now"),
    "a ragged line": (f"{P}\nIt then starts\nagain.", "PARAGRAPH/0 The, LINE/0 It, WRAP/3 again."),
    "a stray accent": ("It stops.\n\u0300Now", "PARAGRAPH/0 It, LINE/0 ̀Now"),
}
HEADERS = {
    "a title that spans columns, over equal cells": (
        (
            "| Part | Price | Price |\n|---|---|---|\n|  | net | net |\n"
            "| Seal | 4 | 5 |\n| Tap | 7 | 8 |"
        ),
        ("Part | Price", "net | net"),
    ),
    "a row of figures": (
        "|  | May |  |\n|---|---|---|\n| Seal | 4 | 5 |\n| Tap | 7 | 8 |\n| Cap | 1 | 2 |",
        ("May",),
    ),
    "a row of words": (
        "| Part | Use |\n|---|---|\n| Seal | tight |\n| Tap | open |\n| Cap | shut |",
        ("Part | Use",),
    ),
    "tabs": ("Part\tUse\nSeal\ttight\nTap\topen", ("Part | Use",)),
    "a rule over a total": ("a | b\n" + "Seal | 4\n" * 5 + "--|--\nAll | 20", ("a | b",)),
    "a head in HTML": (
        "<table><thead><tr><td>a<td>b<tr><td>c<td>d</thead><tr><td>e<td>f<tr><td>g<td>h</table>",
        ("a | b", "c | d"),
    ),
    "header cells in HTML": (
        "<table><tr><th>a<th>b<tr><th>c<th>d<tr><td>e<td>f<tr><td>g<td>h</table>",
        ("a | b", "c | d"),
    ),
}


@pytest.mark.parametrize(
    ("describe", "text", "expected"),
    [
        pytest.param(describe, *case, id=rule)
        for describe, cases in ((outline, OUTLINES), (places, PLACES), (header, HEADERS))
        for rule, case in cases.items()
    ],
)
def test_a_rule(describe, text, expected):
    assert describe(text) == expected


def test_a_long_word_is_cut_after_a_delimiter():
    chunks = Chunker(40, tokenizer=len).split("seal,tap,housing," * 20)
    assert all(chunk.text.endswith(",") for chunk in chunks)


def test_a_text_takes_no_heading_from_the_one_before():
    _, second = Chunker(32).split_many([f"# Pumps\n\n{P} {P}", f"{P} {P}"])
    assert {chunk.headings for chunk in second} == {()}
