import json
import re
import textwrap
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pypdf.annotations
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertchunker import Chunker
from bertchunker.cli import main
from bertchunker.reading.reader import read
from pdfs import Text, write_pdf

PUMP = (
    "The pump moves water from the well to the tank on the hill. It runs at night, when power is "
    "cheap and the air is cool, and a float in the tank stops it when the water reaches the mark."
)
SEALS = (
    "Seals wear out first, so keep a spare set in the shed by the gate. Grease them each spring, "
    "and look for drops under the housing whenever you walk past on the way to the orchard."
)
FROST = (
    "Drain the pipes before the first frost of the year, since ice would split the housing. The "
    "tap for that is at the lowest point of the line, just behind the filter and its bowl."
)
LINES = st.builds(
    Text,
    st.sampled_from(
        ["@", "A @ @ @ @ @.", "@ @ @ @ @ @-", "@\t@\t@", "1.1 B@", "- @ @", "Part 2 @", "# @"]
    ),
    st.sampled_from([10, 10, 7, 16]),
    st.sampled_from(["plain", "plain", "bold", "code"]),
    st.sampled_from([72, 90, 250]),
    st.none(),
    st.just(False),
)


def paragraph(text):
    return [*textwrap.wrap(text, 70), ""]


def headings(source):
    return re.findall("(?m)^#+ .*", source.text)


@pytest.fixture
def pdf(tmp_path):
    return lambda pages, **settings: read(write_pdf(tmp_path / "a.pdf", pages, **settings))


@pytest.fixture
def manual(tmp_path):
    pump = paragraph(PUMP)
    pages = [
        [Text("Well Manual", 24), "", Text("Pumps", 16, "bold"), *paragraph(FROST), *pump[:2]],
        [*pump[2:], Text("Seals", 12, "bold"), *paragraph(SEALS)],
        [Text("Winter", 16, "bold"), *paragraph(FROST)],
    ]
    return write_pdf(tmp_path / "manual.pdf", pages, "ACME Water", "Page {page} of 3")


def test_a_pdf_becomes_clean_markdown(manual):
    source = read(manual)
    blocks = "# Well Manual", "## Pumps", FROST, PUMP, "### Seals", SEALS, "## Winter", FROST
    blocks = "ACME Water", *blocks  # One copy of a running line stays.
    assert source.text == "\n\n".join(blocks) + "\n"
    assert source.title == "Well Manual"
    starts = [source.text.index(start) for start in (paragraph(PUMP)[2], "## Winter")]
    assert source.pages == (0, *starts)


def test_rows_cite_their_pages_and_the_title_is_in_their_context(manual, capsys):
    assert main(["split", str(manual), "--chunk-size", "64", "--tags"]) == 0
    rows = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert all(read(manual).text[row["start"] : row["end"]] == row["text"] for row in rows)
    [crossing] = [row for row in rows if "reaches the mark" in row["text"]]
    assert (crossing["page"], crossing["last_page"]) == (1, 2)
    assert (rows[-1]["page"], rows[-1]["last_page"]) == (3, 3)
    assert "Well Manual" in " ".join(rows[-1]["context"])


def test_the_outline_decides_the_headings(pdf):
    pages = [
        ["1 Pumps", *paragraph(PUMP), Text("Look out", 16, "bold"), *paragraph(FROST)],
        ["1.1 Seals and", "gaskets", *paragraph(SEALS)],
        ["Winter", *paragraph(FROST)],
    ]
    outline = [
        (1, "Pumps", 0),
        (1, "Not printed", 0),
        (2, "Seals and gaskets", 1),
        (1, "Winter", 2),
    ]
    source = pdf(pages, outline=outline, title="The Well")
    assert headings(source) == ["# 1 Pumps", "## 1.1 Seals and gaskets", "# Winter"]
    assert source.text.count("gaskets") == 1
    assert source.title == "The Well"
    paths = [chunk.headings for chunk in Chunker(64).split(source.text)]
    assert paths[-2:] == [("1 Pumps", "1.1 Seals and gaskets"), ("Winter",)]


def test_an_outline_of_pages_and_a_file_name_for_a_title_are_ignored(pdf):
    outline = [(1, "Page 1", 0), (1, "Page 2", 1)]
    source = pdf([paragraph(PUMP), paragraph(SEALS)], outline=outline, title="scan0001.pdf")
    assert (source.text, source.title) == (f"{PUMP}\n\n{SEALS}\n", None)


@pytest.mark.parametrize(
    ("titles", "marks"),
    [
        (["1 Pumps", "1.1 Seals", "2 Winter"], ["#", "##", "#"]),
        (["PUMPS", "SEALS", "WINTER"], "###"),
    ],
)
def test_headings_in_the_type_of_the_body_are_told_by_their_text(pdf, titles, marks):
    pages = [
        [title, "", *paragraph(text)]
        for title, text in zip(titles, [PUMP, SEALS, FROST], strict=True)
    ]
    assert headings(pdf(pages)) == [f"{m} {title}" for m, title in zip(marks, titles, strict=True)]


def test_capitals_that_open_paragraphs_are_headings_but_speakers_are_not(pdf):
    def page(names):
        return [line for name in names for line in paragraph(f"{name}: {PUMP}")]

    names = ["OBJECT", "THE BANK", "JAIL", "HOUSES"]
    assert headings(pdf([page(names)])) == [f"# {name}" for name in names]
    assert headings(pdf([page(names * 2)])) == []


def test_nothing_else_passes_for_a_heading(pdf):
    lines = [
        *paragraph(PUMP),
        *(Text("Figure 1: The well", font="bold"), "", *paragraph(SEALS)),
        *(Text("Never run it dry.", font="bold"), "", *paragraph(FROST)),
        *("1. Open the tap", "2. Start the pump", "3. Watch the gauge", "", *paragraph(SEALS)),
        *("# of pumps sold", "", "```", "", *paragraph(PUMP)),
        *(Text("# start it", font="code"), Text("pump --on", font="code", x=84)),
    ]
    text = pdf([lines]).text
    assert not any(chunk.headings for chunk in Chunker(64).split(text))
    assert text.endswith("\n\n```\n# start it\n  pump --on\n```\n")


def test_a_table_has_its_header(pdf):
    rows = [Text("Part\tPrice\tStock", font="bold"), "Seal\t4.50\t12", "Float\t\t3", "Tap\t7.00\t0"]
    table = "| Part | Price | Stock |\n| --- | --- | --- |\n| Seal | 4.50 | 12 |\n| Float |  | 3 |"
    text = pdf([[*paragraph(PUMP), *rows, "", *paragraph(SEALS)]]).text
    assert text == f"{PUMP}\n\n{table}\n| Tap | 7.00 | 0 |\n\n{SEALS}\n"


def test_a_sentence_crosses_hyphens_columns_and_footnotes(pdf):
    first = [
        "Each pump on the estate needs regular mainte-",
        "nance, which the keeper of the well does in",
    ]
    second = [Text("spring and again when the leaves have come", x=320, y=718)]
    note = Text("1 Or his deputy, as the lease allows.", 7, y=60)
    text = pdf([[*first, *second, note], ["down from the trees."]]).text
    assert (
        "Each pump on the estate needs regular maintenance, which the keeper of the well does in "
        "spring and again when the leaves have come down from the trees."
    ) in text
    assert note.text in text


def test_slides_keep_a_title_that_repeats(pdf):
    titles = ["Pumps", "Seals", "Seals", "Seals", "Winter", "Costs"]
    pages = [
        [Text(t, 24), "", *paragraph(f"{n * 'x'} {PUMP}"[n % 3 :].capitalize())]
        for n, t in enumerate(titles)
    ]
    assert headings(pdf(pages, footer="{page}")) == [f"# {title}" for title in titles]


def test_pages_without_text_are_named(pdf):
    with pytest.warns(UserWarning, match="a.pdf: no text on pages 2-4, 6"):
        source = pdf([paragraph(PUMP), [], [], [], paragraph(SEALS), []])
    start = source.text.index(SEALS)
    assert source.locate(start, start + len(SEALS)) == {"page": 5, "last_page": 5}
    assert len(source.pages) == 6


def test_a_bad_pdf_is_named_with_the_cause(pdf, manual):
    with pytest.raises(ValueError, match=r"a\.pdf: it has no text.*OCR"):
        pdf([[], []])
    with pytest.raises(ValueError, match=r"a\.pdf: it is encrypted"):
        pdf([paragraph(PUMP)], password="secret")
    assert pdf([paragraph(PUMP)], password="").text == f"{PUMP}\n"
    manual.write_bytes(manual.read_bytes()[:300])
    with pytest.raises(ValueError, match=r"manual\.pdf: it is damaged"):
        read(manual)


def test_threads_may_read_at_once(manual):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read, [manual] * 16)) == {read(manual)}


def test_a_section_is_not_put_under_another_chapter(pdf):
    titles = [Text("1 Pumps", 16), Text("1.1 Seals", 13), Text("2.4 Frost", 13), Text("3 Cost", 16)]
    source = pdf([[title, "", *paragraph(PUMP * n)] for n, title in enumerate(titles, 1)])
    assert headings(source) == ["# 1 Pumps", "## 1.1 Seals", "# 2.4 Frost", "# 3 Cost"]


def test_titles_and_addresses_stay_as_they_are(pdf):
    title = "Is `a*b' the same as `b*a'?"
    lines = ["All of the parts are listed at https://parts.", "example.org/pumps and in the shed."]
    text = pdf(
        [[title, *lines], ["Winter", FROST[:40]]], outline=[(1, title, 0), (1, "Winter", 1)]
    ).text
    assert Chunker(32).split(text)[0].headings == (title,)
    assert "https://parts.example.org/pumps and" in text


@settings(max_examples=60)
@given(st.lists(st.lists(LINES, min_size=1, max_size=12), min_size=1, max_size=2), st.booleans())
def test_no_layout_loses_a_word(tmp_path, pages, has_outline):
    names = ("".join(letters) + "q" for letters in product("abcdefgh", repeat=3))
    pages = [
        [n._replace(text=re.sub("@", lambda _: next(names), n.text)) for n in p] for p in pages
    ]
    words = [re.findall("[a-h]{3}q", " ".join(line.text for line in page)) for page in pages]
    outline = [(1, words[0][0], 0), (2, "Absent", len(pages) - 1)] * has_outline
    source = read(write_pdf(tmp_path / "a.pdf", pages, outline=outline))
    for number, own in enumerate(words, 1):
        starts = [source.text.index(word) for word in own]
        assert {source.locate(start, start + 4)["page"] for start in starts} == {number}


def test_a_centred_title_stands_over_its_column(pdf):
    rows = [Text("Part\tPrice\tStock", font="bold", x=120), "Seal\t4.50\t12", "Tap\t7.00\t0"]
    assert pdf([rows]).text.startswith(
        "| Part | Price | Stock |\n| --- | --- | --- |\n| Seal | 4.50"
    )


def test_lines_that_differ_in_a_figure_are_no_running_lines(pdf):
    def invoice(n):
        number, total = Text(f"Invoice {1040 + n}", y=760), Text(f"Total: {n}7.50", y=40)
        return [number, *paragraph(PUMP), total]

    text = pdf(list(map(invoice, range(1, 7)))).text
    assert all(f"Invoice {1040 + n}" in text and f"Total: {n}7.50" in text for n in range(1, 7))
    assert text.count(PUMP) == 6


def test_a_table_over_pages_has_its_header_and_every_row(pdf):
    rows = [f"Part {n}\t{n}.50\t{3 * n}" for n in range(200)]
    pages = [
        [Text("Part\tPrice\tStock", font="bold"), *rows[n : n + 50]] for n in range(0, 200, 50)
    ]
    lines = pdf(pages).text.splitlines()
    assert lines[0] == "| Part | Price | Stock |"
    assert [x[2:-2].replace(" | ", "\t") for x in lines if re.search(r"\d", x)] == rows


def test_a_superscript_joins_no_figure(pdf):
    assert (
        pdf([["It holds 10{6} litres, for $500{1}."]]).text == "It holds 10⁶ litres, for $500¹.\n"
    )


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_rotated_page_reads_as_an_upright_one(pdf, turn):
    assert pdf([paragraph(PUMP) + paragraph(SEALS)], turn=turn).text == f"{PUMP}\n\n{SEALS}\n"


@pytest.mark.parametrize("order", [lambda line: -line.y, lambda line: line.y], ids=["rows", "up"])
def test_columns_are_read_as_they_stand_not_as_they_are_stored(pdf, order):
    lines = [
        Text(line, x=x, y=700 - 12 * n)
        for x, text in ((72, PUMP), (330, SEALS))
        for n, line in enumerate(textwrap.wrap(text, 45))
    ]
    assert pdf([sorted(lines, key=order)]).text.split() == f"{PUMP} {SEALS}".split()


def test_a_form_has_each_value_by_its_label(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [[Text("Town:", y=700), Text("Wells:", y=670)]])
    writer, objects = pypdf.PdfWriter(path), pypdf.generic
    fields = objects.ArrayObject()
    for value, y in ("Ely", 696), ("12", 666):
        field = pypdf.annotations.Text(rect=(120, y, 220, y + 14), text="")
        for key, name in ("/Subtype", "/Widget"), ("/FT", "/Tx"):
            field[objects.NameObject(key)] = objects.NameObject(name)
        for key in "/T", "/V":
            field[objects.NameObject(key)] = objects.TextStringObject(value)
        fields.append(writer.add_annotation(0, field).indirect_reference)
    form = objects.DictionaryObject({objects.NameObject("/Fields"): fields})
    writer.root_object[objects.NameObject("/AcroForm")] = form
    writer.write(path)
    assert re.findall(r"\w+", read(path).text) == ["Town", "Ely", "Wells", "12"]


def test_half_a_surrogate_pair_in_a_title_is_no_damage(tmp_path):
    name = pypdf.generic.ByteStringObject(b"\xfe\xff\x00P\x00u\x00m\x00p\xd8\x3d")
    writer = pypdf.PdfWriter(write_pdf(tmp_path / "a.pdf", [paragraph(PUMP)], title="x"))
    writer.add_outline_item("x", 0).get_object()[pypdf.generic.NameObject("/Title")] = name
    writer._info[pypdf.generic.NameObject("/Title")] = name
    writer.write(tmp_path / "a.pdf")
    assert read(tmp_path / "a.pdf").text == f"{PUMP}\n"


def test_a_scan_with_a_stamped_number_is_named(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", [paragraph(PUMP), [Text("ACME-000417", y=30)]])
    writer = pypdf.PdfWriter(path)
    scan = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q "
    contents = pypdf.generic.ContentStream(None, writer)
    contents.set_data(scan + writer.pages[1].get_contents().get_data())
    writer.pages[1].replace_contents(contents)
    writer.write(path)
    with pytest.warns(UserWarning, match="page 2"):
        assert "ACME-000417" in read(path).text


def test_a_chapters_label_joins_its_title(pdf):
    pages = [
        [Text(f"Chapter {n}", 14, "bold"), "", Text(title, 20, "bold"), "", *paragraph(PUMP * n)]
        for n, title in enumerate(["Pumps", "Seals"], 1)
    ]
    assert headings(pdf(pages)) == ["# Chapter 1 Pumps", "# Chapter 2 Seals"]


def test_a_table_right_under_another_has_its_own_header(pdf):
    def table(year):
        return [
            Text(f"In May {year}", x=240),
            "Part\tPrice\tStock",
            "Seal\t4.50\t12",
            "Tap\t7.00\t9",
        ]

    first, second = pdf([[*table(2023), "", *table(2022)]]).text.split("In May 2022")
    assert "| Tap | 7.00 | 9 |\n\n" in first
    assert "Part | Price | Stock |\n| --- |" in second


def test_a_numbered_footer_right_under_the_text_is_a_running_line(pdf):
    pages = [[*paragraph(PUMP * n), "", f"Annual Report {n}"] for n in range(1, 6)]
    assert pdf(pages).text.count("Annual Report") == 1
    pages = [[*paragraph(PUMP * n), "", "Pumps in stock 12"] for n in range(1, 6)]
    assert pdf(pages).text.count("Pumps in stock 12") == 5
