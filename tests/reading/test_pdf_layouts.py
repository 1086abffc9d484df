"""One small PDF for each rule of layout, with the Markdown that it must give."""

import pytest
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from bertchunker import read
from pdfs import Text, write_pdf

A = "The pump moves water from the well to the tank on the hill and"
B = "runs at night, when the power is cheap and the air is cool."
C = "Seals wear out first, so keep a spare set in the shed by the"
D = "gate, and grease them in the first warm week of the spring."
AB, CD = f"{A} {B}", f"{C} {D}"
BODY = [A, B, "", C, D, ""]


def bold(text, size=10, **place):
    return Text(text, size, "bold", **place)


def code(text, **place):
    return Text(text, font="code", **place)


def row(y, *cells, **look):
    """Each cell is a pair of its left edge and its text."""
    return [Text(text, x=x, y=y, **look) for x, text in cells]


def blocks(tmp_path, pages, **settings):
    return read(write_pdf(tmp_path / "a.pdf", pages, **settings)).text.strip().split("\n\n")


CASES = {
    "a short line is ended by its author": (
        [["Ann Lee", "Mill Lane", "", A, B]],
        ["Ann Lee\nMill Lane", AB],
    ),
    "a finished short line ends its paragraph": ([[A, "stops.", C, D]], [f"{A} stops.", CD]),
    "an indent starts a paragraph": (
        [[A, B, Text(C[:-4], x=90), D]],
        [AB, f"Seals wear out first, so keep a spare set in the shed by {D}"],
    ),
    "wide leading is no gap": (
        [[Text(t, y=700 - 20 * n) for n, t in enumerate([A, B[:-1], D])]],
        [f"{A} runs at night, when the power is cheap and the air is cool {D}"],
    ),
    "leading is that of the body": (
        [
            [
                *(Text(t, y=700 - 20 * n) for n, t in enumerate([A, B, C, D])),
                *(Text("small print here", 7, y=500 - 8 * n) for n in range(6)),
            ]
        ],
        [
            f"{AB} {CD}",
            (
                "small print here\nsmall print here\nsmall print here\nsmall print here\n"
                "small print here\nsmall print here"
            ),
        ],
    ),
    "a formula may push a line down": ([[*BODY, Text(A, y=600), Text(B, y=583)]], [AB, CD, AB]),
    "a sentence goes on in smaller type": ([[*BODY, A, Text(B, 8)]], [AB, CD, AB]),
    "an item after a full line": (
        [[A, "• Keep a spare set of seals."]],
        [A, "- Keep a spare set of seals."],
    ),
    "the margin is that of the line's own column": (
        [[A, B, Text("A caption that stands far out to the right of the text above it.", x=300)]],
        [AB, "A caption that stands far out to the right of the text above it."],
    ),
    "entries of the contents": (
        [["Pumps " + ". " * 40 + "3", "Seals " + ". " * 40 + "9"]],
        ["Pumps … 3\nSeals … 9"],
    ),
    "code with a blank line": (
        [[*BODY, code("if dry:"), code("stop()", x=96), "", code("run()")]],
        [AB, CD, "```\nif dry:\n    stop()\nrun()\n```"],
    ),
    "code right under text": (
        [[*BODY, "Type this:", code("pump --start")]],
        [AB, CD, "Type this:", "```\npump --start\n```"],
    ),
    "an address that wraps": (
        [[*BODY, A, code("example.org/pumps")]],
        [AB, CD, f"{A} example.org/pumps"],
    ),
    "a page that opens with a new paragraph": ([[C, D], [A, B]], [CD, AB]),
    "a page that opens in bold": (
        [[*BODY, A], [bold("note that seals wear out"), "", C, D]],
        [AB, CD, A, "note that seals wear out", CD],
    ),
    "a page that opens in another size": (
        [[*BODY, A], [Text(C, 9.5), Text(D, 9.5)]],
        [AB, CD, A, CD],
    ),
    "a page that opens with an item": (
        [[*BODY, A], ["a) the seals", "", C, D]],
        [AB, CD, A, "a) the seals", CD],
    ),
    "footnotes and a caption keep their pages": (
        [[*BODY, A, Text("1 It is deep.", 7, y=200)], ["Figure 2: The tank", "", B]],
        [AB, CD, "1 It is deep.", AB, "Figure 2: The tank"],
    ),
    "a heading of two lines": (
        [[bold("Care of pumps", 16), bold("in winter", 16), *BODY]],
        ["# Care of pumps in winter", AB, CD],
    ),
    "two headings in a row": (
        [
            [
                bold("Manual", 24),
                "",
                bold("1 Pumps", 16),
                bold("1.1 Seals", 16),
                *BODY,
                bold("2 Taps", 16),
                *BODY,
            ]
        ],
        ["# Manual", "## 1 Pumps", "### 1.1 Seals", AB, CD, "## 2 Taps", AB, CD],
    ),
    "authors under a title are no headings": (
        [
            [
                bold("Well Manual", 24),
                "",
                bold("Ann Lee", 13),
                "",
                bold("Pumps", 16),
                *BODY,
                bold("Seals", 16),
                *BODY,
            ]
        ],
        ["# Well Manual", "Ann Lee", "## Pumps", AB, CD, "## Seals", AB, CD],
    ),
    "a title over small print": (
        [[bold("Well Manual", 24), "", Text("2nd printing", 7)], BODY],
        ["# Well Manual", "2nd printing", AB, CD],
    ),
    "the title is on the first page": (
        [[bold("Pumps", 16), *BODY], [bold("Seals", 24), *BODY]],
        ["# Pumps", AB, CD, "## Seals", AB, CD],
    ),
    "a heading at the foot of a page": (
        [BODY, [*BODY, bold("Seals", 14)], [C, D]],
        [AB, CD, AB, CD, "# Seals", CD],
    ),
    "a large heading may end in a stop": (
        [[*BODY], [bold("Acme, Inc.", 16), *BODY]],
        [AB, CD, "# Acme, Inc.", AB, CD],
    ),
    "a bold paragraph is no heading": (
        [[*BODY, *BODY], [*[bold(t) for t in ("Keep", "All", "Your", "Seals", "Dry")], "", *BODY]],
        [AB, CD, AB, CD, "Keep All Your Seals Dry", AB, CD],
    ),
    "two ideographs are a heading": (
        [BODY, [Text("12", 16, "odd"), *BODY]],
        [AB, CD, "# 概要", AB, CD],
    ),
    "an item is under its part": (
        [
            BODY,
            [
                bold("PART I. WATER"),
                "",
                bold("ITEM 1. PUMPS"),
                "",
                *BODY,
                bold("ITEM 2. SEALS"),
                "",
                *BODY,
            ],
        ],
        [AB, CD, "# PART I. WATER", "## ITEM 1. PUMPS", AB, CD, "## ITEM 2. SEALS", AB, CD],
    ),
    "a plain label stays apart": (
        [BODY, ["Step 2", "", bold("Seals", 16), *BODY]],
        [AB, CD, "Step 2", "# Seals", AB, CD],
    ),
    "only one line is worded as a heading": (
        [["PUMPS", "", *BODY, "SEALS", "", *BODY, "KEEP", "DRY", "", *BODY]],
        ["# PUMPS", AB, CD, "# SEALS", AB, CD, "KEEP\nDRY", AB, CD],
    ),
    "capitals that open paragraphs are under their heading": (
        [
            [
                bold("Rules", 16),
                *(
                    t
                    for name in ("PUMP", "TANK", "WELL", "TAP")
                    for t in (f"{name}: Keep it clean.", "")
                ),
            ]
        ],
        [
            "# Rules",
            "## PUMP",
            "Keep it clean.",
            "## TANK",
            "Keep it clean.",
            "## WELL",
            "Keep it clean.",
            "## TAP",
            "Keep it clean.",
        ],
    ),
    "a heading keeps its marks as text": (
        [[bold("Oil & *gas*", 16), *BODY, bold("Tea & cake", 16), *BODY]],
        ["# Oil \\& \\*gas\\*", AB, CD, "# Tea & cake", AB, CD],
    ),
    "a stamp in the margin comes last": (
        [[Text("Draft of 3 May", 20, "bold", 30, 400, True), *BODY]],
        [AB, CD, "Draft of 3 May"],
    ),
    "a subscript": (
        [[*row(700, (72, "H"), (83.5, "O is wet")), Text("2", 7, x=79.3, y=698.5)]],
        ["H₂O is wet"],
    ),
    "a superscript and a subscript on one line": (
        [
            [
                Text("2", 7, x=77, y=704.5),
                Text("x", x=72, y=700),
                Text("is in H", x=85, y=700),
                Text("2", 7, x=112, y=697),
            ]
        ],
        ["x² is in H₂"],
    ),
    "a gap is a space": (
        [[*row(700, (72, "Name")), Text("Ann", 12, x=104, y=700.1), Text("Lee", x=132, y=700)]],
        ["Name Ann Lee"],
    ),
    "a small sign does not make code prose": (
        [[*BODY, code("size = 2", y=500), Text("*", x=127, y=500)]],
        [AB, CD, "```\nsize = 2 *\n```"],
    ),
    "ligatures and symbols": ([[Text("fx 5 m e", font="odd")]], ["fix 5 µ 🙂"]),
    "a private sign is a bullet": (
        [[Text("u pin", font="odd"), "", Text("b tip", font="odd")]],
        ["- pin", "- tip"],
    ),
    "a soft hyphen": (
        [
            [
                Text("This long row stops, as rows do, at an odd point, with a hal-", font="odd"),
                "ted word.",
            ]
        ],
        ["This long row stops, as rows do, at an odd point, with a halted word."],
    ),
    "right to left": ([[Text("FED CBA", font="odd")]], ["سلام بيت"]),
    "right to left, around a Latin word": (
        [[*row(700, (72, "FED"), (122, "CBA"), font="odd"), Text("PVC", 12, x=93, y=700)]],
        ["سلام PVC بيت"],
    ),
    "text over columns": (
        [
            [
                Text(AB, 8),
                *(
                    Text(t, 8, x=x, y=650 - 10 * n)
                    for x, own in ((72, [A, B]), (340, [C, D]))
                    for n, t in enumerate(own)
                ),
            ]
        ],
        [AB, f"{A}\n{B}", CD],
    ),
    "a header of two lines": (
        [["Part\tPrice\tStock", "\tin euros\tin boxes", "Seal\t4\t9", "Tap\t7\t2"]],
        [
            (
                "| Part | Price in euros | Stock in boxes |\n| --- | --- | --- |\n"
                "| Seal | 4 | 9 |\n| Tap | 7 | 2 |"
            )
        ],
    ),
    "rows without a header": (
        [["10\t20\t30", "\t21\t31", "12\t22\t32"]],
        ["| 10 | 20 | 30 |\n| --- | --- | --- |\n|  | 21 | 31 |\n| 12 | 22 | 32 |"],
    ),
    "a column that the fullest rows lack": (
        [["Seal\t4\t\t9", "Tap\t7\t\t2", "Cap\t\t5"]],
        ["| Seal | 4 |  | 9 |\n| --- | --- | --- | --- |\n| Tap | 7 |  | 2 |\n| Cap |  | 5 |  |"],
    ),
    "a header with a gap in a title": (
        [
            [
                *row(700, (72, "Part"), (192, "Net"), (225, "price"), (312, "Stock")),
                *row(688, (72, "Seal"), (192, "4,000,000"), (312, "9")),
                *row(676, (72, "Tap"), (192, "7,000,000"), (312, "2")),
            ]
        ],
        [
            (
                "| Part | Net price | Stock |\n| --- | --- | --- |\n"
                "| Seal | 4,000,000 | 9 |\n| Tap | 7,000,000 | 2 |"
            )
        ],
    ),
    "rows that leave out different cells": (
        [["Part\tMay\tJune\tJuly", "Seal\t4\t5", "Tap\t\t6\t7", "Cap\t1\t\t2", "Pin\t\t3\t8"]],
        [
            (
                "| Part | May | June | July |\n| --- | --- | --- | --- |\n"
                "| Seal | 4 | 5 |  |\n| Tap |  | 6 | 7 |\n| Cap | 1 |  | 2 |\n"
                "| Pin |  | 3 | 8 |"
            )
        ],
    ),
    "a table that is stored by its columns, the last first": (
        [
            [
                Text(t, x=x, y=700 - 12 * n)
                for x, own in (
                    (312, ["June", "5", "8"]),
                    (72, ["Part", "Seal", "Tap"]),
                    (192, ["May", "4", "7"]),
                )
                for n, t in enumerate(own)
            ]
        ],
        ["| Part | May | June |\n| --- | --- | --- |\n| Seal | 4 | 5 |\n| Tap | 7 | 8 |"],
    ),
    "the usual leading is not that of small print": (
        [
            [
                *(Text(t, y=700 - 20 * n) for n, t in enumerate([A, B, C, D])),
                *(Text("ab", 9, y=500 - 9 * n) for n in range(5)),
            ]
        ],
        [f"{AB} {CD}", "ab\nab\nab\nab\nab"],
    ),
    "one line of code after a full one": (
        [[*BODY, code("pump --well north --tank hill --hours night --quiet"), code("--dry")]],
        [AB, CD, "```\npump --well north --tank hill --hours night --quiet\n--dry\n```"],
    ),
    "cells that all overlap are no table": (
        [
            [
                *row(700, (72, "Run the pump at night"), (250, "and")),
                *row(688, (72, "By"), (120, "day it must stay off, whatever you do")),
                *row(676, (72, "Stop"), (200, "when the tank is full up")),
            ]
        ],
        [
            (
                "Run the pump at night and\nBy day it must stay off, whatever you do\n"
                "Stop when the tank is full up"
            )
        ],
    ),
    "a word between columns adds none": (
        [["Seal\t4\t\t9", "Tap\t7\t\t2", "Cap\t\tsold"]],
        ["| Seal | 4 | 9 |\n| --- | --- | --- |\n| Tap | 7 | 2 |\n| Cap |  | sold |"],
    ),
    "a space in a tight line": (
        [[Text("the bank -", x=72, y=700), Text(" Go", 13, x=112.6, y=700)]],
        ["the bank - Go"],
    ),
    "a subtitle on a cover": (
        [
            [
                bold("Well Manual", 24),
                "",
                bold("For the farm", 13),
                "",
                "Second printing of the year of the flood",
                "",
                bold("Pumps", 16),
                *BODY,
            ]
        ],
        [
            "# Well Manual",
            "For the farm",
            "Second printing of the year of the flood",
            "## Pumps",
            AB,
            CD,
        ],
    ),
    "code, then a sentence": (
        [[*BODY, code("pump --start"), "Then wait for it"]],
        [AB, CD, "```\npump --start\n```", "Then wait for it"],
    ),
    "short cells that are stored by column are no columns of prose": (
        [
            [
                Text(t, x=72 + 120 * c, y=700 - 12 * n)
                for c, own in enumerate(
                    ["Part Seal Tap", "Use tight open", "Site hill gate", "Left 4 7"]
                )
                for n, t in enumerate(own.split())
            ]
        ],
        [
            (
                "| Part | Use | Site | Left |\n| --- | --- | --- | --- |\n"
                "| Seal | tight | hill | 4 |\n| Tap | open | gate | 7 |"
            )
        ],
    ),
    "code that a sentence runs into": (
        [[*BODY, A, code("pump --well north --tank hill --hours nightly"), code("--dry")]],
        [AB, CD, f"{A} pump --well north --tank hill --hours nightly\n--dry"],
    ),
    "a sign that overlaps a figure": (
        [row(700, (88, "$"), (80, "21"), (91.12, "608"))],
        ["$ 21608"],
    ),
    "an Arabic vowel mark": ([[Text("CBG A", font="odd")]], ["سً لام"]),
    "a sideways stamp is no title": (
        [[*(Text(t, 0.5) for t in BODY), Text("Draft copy", 20, "bold", 30, 400, True)]],
        [AB, CD, "Draft copy"],
    ),
    "a long label is in the first column": (
        [
            [
                *row(700, (72, "A"), (110, "4,000,000,000"), (250, "9")),
                *row(688, (72, "Parts for the pump")),
                *row(676, (72, "B"), (110, "7,000,000,000"), (250, "2")),
            ]
        ],
        [
            (
                "| A | 4,000,000,000 | 9 |\n| --- | --- | --- |\n"
                "| Parts for the pump |  |  |\n| B | 7,000,000,000 | 2 |"
            )
        ],
    ),
    "a long remark opens no table": (
        [
            [
                *row(700, (72, "Seal"), (120, "4"), (580, "9")),
                *row(688, (72, "Tap"), (120, "7"), (580, "2")),
                Text(f"{A} {B}", 8, x=120, y=672),
                *row(660, (72, "Cap"), (120, "5"), (580, "3")),
            ]
        ],
        [f"| Seal | 4 | 9 |\n| --- | --- | --- |\n| Tap | 7 {AB} | 2 |\n| Cap | 5 | 3 |"],
    ),
}


@pytest.mark.parametrize("rule", CASES)
def test_a_rule(tmp_path, rule):
    pages, expected = CASES[rule]
    assert blocks(tmp_path, pages) == expected


def test_an_outline_takes_in_a_chapters_label_and_leaves_the_cover_its_title(tmp_path):
    chapters = [
        [bold(f"Chapter {n}", 14), "", bold(name, 20), *BODY]
        for n, name in enumerate(["Pumps", "Seals"], 1)
    ]
    outline = [(1, "Pumps", 1), (1, "Seals", 2)]
    found = blocks(tmp_path, [[bold("Wells", 24), *BODY], *chapters], outline=outline)
    assert found == ["# Wells", AB, CD, "# Chapter 1 Pumps", AB, CD, "# Chapter 2 Seals", AB, CD]


def test_a_sign_without_a_meaning_is_named_and_is_a_bullet_only_before_words(tmp_path):
    lines = [*row(700, (72, "z"), font="odd"), *row(700, (83, "Seals"))]
    lines += [*row(660, (72, "z"), font="odd"), *row(660, (83, "5 degrees"))]
    with pytest.warns(UserWarning, match="some signs on page 2 have no known meaning") as caught:
        assert blocks(tmp_path, [BODY, lines])[2:] == ["- Seals", "\ufffd 5 degrees"]
    assert len(caught) == 1


def test_typed_notes_and_ticks_are_read(tmp_path):
    writer = PdfWriter(path := write_pdf(tmp_path / "a.pdf", [["Paid:"]]))
    writer.add_annotation(0, FreeText(text="On Monday", rect=(72, 600, 200, 614)))
    fields = ArrayObject()
    for y, state in (560, "/Yes"), (520, "/Off"):
        tick = FreeText(text="", rect=(72, y, 86, y + 14))
        names = {"/Subtype": "/Widget", "/FT": "/Btn", "/V": state, "/AS": state}
        tick.update({NameObject(key): NameObject(name) for key, name in names.items()})
        tick[NameObject("/T")] = TextStringObject(state)
        looks = DictionaryObject({NameObject("/Yes"): DictionaryObject()})
        tick[NameObject("/AP")] = DictionaryObject({NameObject("/N"): looks})
        fields.append(writer.add_annotation(0, tick).indirect_reference)
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject({NameObject("/Fields"): fields})
    writer.write(path)
    assert read(path).text.split() == ["Paid:", "On", "Monday", "☑", "☐"]


def test_a_header_that_quotes_a_heading_nearby_goes(tmp_path):
    titles = [
        "Care of the pumps in the winter",
        "Where to order new seals and taps",
        "What to do when the well runs dry",
    ]
    pages = [[Text(f"{t.upper()}", 8, y=760), bold(t, 16), *BODY] for t in titles]
    assert blocks(tmp_path, pages) == [each for t in titles for each in (f"# {t}", AB, CD)]


def test_the_printed_title_is_on_the_first_page(tmp_path):
    pages = [[bold("Pumps", 16), *BODY], [bold("Seals", 16), *BODY]]
    assert read(write_pdf(tmp_path / "a.pdf", pages)).title == "Pumps"


def test_the_number_of_a_lone_page_goes(tmp_path):
    assert blocks(tmp_path, [BODY], footer="{page}") == [AB, CD]


def test_the_first_copy_of_a_long_header_stays(tmp_path):
    header = "ACME WATER WORKS AND PUMPING STATIONS"
    pages = [[A, B], [C, D], ["It ends."]]
    assert blocks(tmp_path, pages, header=header) == [header, AB, CD, "It ends."]
