"""Office files, as other libraries write them."""

import datetime
import zipfile

import pytest

from bertchunker import Chunker, read

docx, openpyxl, pptx = map(pytest.importorskip, ("docx", "openpyxl", "pptx"))


def sheet(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book, book.active


def rows_of(path):
    lines = read(path).text.splitlines()
    return [line[2:-2].split(" | ") for line in lines if line.startswith("|") and "---" not in line]


def slide_with(deck, title, *texts):
    slide = deck.slides.add_slide(deck.slide_layouts[5 if title else 6])
    if title:
        slide.shapes.title.text = title
    for number, text in reversed(list(enumerate(texts, 2))):  # They are stored from the foot up.
        slide.shapes.add_textbox(0, number * 10**6, 10**6, 10**5).text_frame.text = text
    return slide


def test_word_changes_no_figure(saved):
    document = docx.Document()
    line = document.add_paragraph("10")
    line.add_run("6").font.superscript = True
    line.add_run(" cells, 101")
    line.add_run("2").font.subscript = True
    line.add_run(", ")._r.append(docx.oxml.OxmlElement("w:noBreakHyphen"))
    line.add_run("5 at 3 ")
    line.add_run("m³").font.name = "Symbol"
    assert read(saved("a.docx", document)).text == "10⁶ cells, 101₂, -5 at 3 µ≥\n"


def test_words_hidden_text_is_left_out_and_its_footer_is_kept(saved):
    document = docx.Document()
    line = document.add_paragraph("Seen")
    line.add_run(" secret").font.hidden = True
    document.styles.add_style("Aside", docx.enum.style.WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    document.add_paragraph("Also secret", "Aside")
    document.sections[0].footer.paragraphs[0].text = "Contract 77-A"
    document.sections[0].header.paragraphs[0].text = "Page 3 of 9"
    assert read(saved("a.docx", document)).text.split() == ["Seen", "Contract", "77-A"]


def test_a_cell_that_is_merged_downwards_holds_for_each_row(saved):
    rows = [["Region", "Part"], ["North", "Seal"], ["", "Tap"]]
    book, cells = sheet(*rows)
    cells.merge_cells("A2:A3")
    table = (document := docx.Document()).add_table(3, 2)
    for cell, text in zip(table._cells, (text for row in rows for text in row), strict=True):
        cell.text = text
    table.cell(1, 0).merge(table.cell(2, 0))
    for path in saved("a.xlsx", book), saved("a.docx", document):
        assert rows_of(path) == [*rows[:2], ["North", "Tap"]]


def test_slides_keep_their_numbers_and_end_their_sections(saved):
    deck = pptx.Presentation()
    first = slide_with(deck, "Pumps", "At the top.", "Up to 10")
    run = first.shapes[1].text_frame.paragraphs[0].add_run()
    run.text = "6"
    run.font._rPr.set("baseline", "30000")
    slide_with(deck, "Secret", "Not shown.")._element.set("show", "0")
    slide_with(deck, None, "No title here.")
    slide_with(deck, None)
    with pytest.warns(UserWarning, match="no text on slide 4"):
        chunks = Chunker().split(read(saved("a.pptx", deck)))
    assert [(chunk.text.split("\n\n")[-2:], chunk.headings, chunk.page) for chunk in chunks] == [
        (["At the top.", "Up to 10⁶"], ("Pumps",), 1),
        (["No title here."], (), 3),
    ]


def test_filtered_rows_are_read_and_hidden_ones_are_not(saved):
    book, cells = sheet(["Part", "Cost", "Price"], *([n, "secret", "4"] for n in "abcd"))
    cells.auto_filter.ref = "A1:C3"
    cells.auto_filter.add_filter_column(0, ["a"])
    cells.row_dimensions[3].hidden = cells.row_dimensions[4].hidden = True
    cells.column_dimensions["B"].hidden = True
    book.create_sheet("Old").sheet_state = "hidden"
    book["Old"].append(["secret"])
    assert rows_of(saved("a.xlsx", book)) == [["Part", "Price"], *([n, "4"] for n in "abd")]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (-1234.5, "#,##0.00;[Red]#,##0.00", "-1,234.50"),
        (-1234.5, "#,##0.00;[Red](#,##0.00)", "(1,234.50)"),
        (0.256, "0.0%", "25.6%"),
        (42, "00000", "00042"),
        (datetime.date(2024, 2, 29), "yyyy-mm-dd", "2024-02-29"),
        (True, "General", "TRUE"),
    ],
)
def test_a_figure_is_as_the_sheet_shows_it(saved, value, code, shown):
    book, cells = sheet(["Part", "Value"], ["Seal", value])
    cells["B2"].number_format = code
    assert rows_of(saved("a.xlsx", book))[1] == ["Seal", shown]


def test_a_formula_without_a_value_is_named(saved):
    with pytest.warns(UserWarning, match="1 formulas from B2 on have no stored value"):
        read(saved("a.xlsx", sheet(["Part", "Sum"], ["Seal", "=1+1"])[0]))


def test_each_table_on_a_sheet_has_its_own_header(saved):
    def year(name):
        return [[name], [], ["Segment", f"Sales {name}"], ["North", 4], [], ["South", 5], []]

    text = read(saved("a.xlsx", sheet(*year("H1 2023"), *year("H1 2022"))[0])).text
    table = "{0}\n\n| Segment | Sales {0} |\n| --- | --- |\n| North | 4 |\n| South | 5 |\n".format
    assert text == f"{table('H1 2023')}\n{table('H1 2022')}"


def test_tables_side_by_side_are_two(saved):
    left, right = [["Part", "Price"], ["Seal", "4"]], [["Town", "Wells"], ["Ely", "9"]]
    book, _ = sheet(*([*a, None, *b] for a, b in zip(left, right, strict=True)))
    assert rows_of(saved("a.xlsx", book)) == left + right


@pytest.mark.parametrize(
    "content", ["<table><tr><td>Part<td>Price<tr><td>Seal<td>4</table>", "Part\tPrice\nSeal\t4"]
)
def test_an_export_that_is_only_named_as_a_sheet(saved, content):
    assert rows_of(saved("a.xls", content)) == [["Part", "Price"], ["Seal", "4"]]


def test_open_document_text(saved):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "text", "style"))
    content = f"""<office:document-content {spaces}><office:automatic-styles>
    <style:style style:name="up"><style:text-properties style:text-position="super 58%"/>
    </style:style><style:style style:name="off"><style:text-properties text:display="none"/>
    </style:style></office:automatic-styles><office:body><office:text><text:p>10<text:span
    text:style-name="up">6</text:span><text:span text:style-name="off">secret</text:span> cells
    </text:p></office:text></office:body></office:document-content>"""
    parts = {"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}
    assert read(saved("a.odt", parts)).text.strip() == "10⁶ cells"


def test_a_workbook_as_excel_saves_it(tmp_path):
    with pytest.importorskip("xlsxwriter").Workbook(tmp_path / "a.xlsx") as book:
        cells = book.add_worksheet("Stock")
        cells.write_row(0, 0, ["Part", "Cost", "Count"])
        cells.write_row(1, 0, ["Old", 1, 1])
        cells.write_row(2, 0, ["Seal", 4])
        cells.write(2, 2, 7904, book.add_format({"num_format": 3}))
        cells.write(4, 0, "", book.add_format({"bold": True}))
        cells.write(5, 0, "Counted in May.")
        cells.set_row(1, options={"hidden": True})
        cells.set_column(0, 0, 20)
        cells.set_column(1, 1, options={"hidden": True})
        book.add_worksheet("Secret").hide()
        book.worksheets()[1].write(0, 0, "Not shown")
    table = "| Part | Count |\n| --- | --- |\n| Seal | 7,904 |"
    assert read(tmp_path / "a.xlsx").text == f"{table}\n\nCounted in May.\n"


def test_a_sheet_that_is_a_chart_is_named(saved):
    book, _ = sheet(["Part", "Count"], ["Seal", 4])
    book.create_chartsheet("Trend").add_chart(openpyxl.chart.BarChart())
    with pytest.warns(UserWarning, match="the sheet Trend has no cells"):
        assert rows_of(saved("a.xlsx", book)) == [["Part", "Count"], ["Seal", "4"]]


def test_words_own_signs(saved):
    document = docx.Document()
    sign = docx.oxml.OxmlElement("w:sym")
    sign.set(docx.oxml.ns.qn("w:font"), "Wingdings")
    sign.set(docx.oxml.ns.qn("w:char"), "F0FE")
    document.add_paragraph().add_run("Paid ")._r.append(sign)
    assert read(saved("a.docx", document)).text == "Paid ☑\n"


def test_a_placeholder_stands_where_its_layout_has_it(saved):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.placeholders[1].text = "Below"
    slide.shapes.add_textbox(0, 10**6, 10**6, 10**5).text_frame.text = "Above"
    assert read(saved("a.pptx", deck)).text.split() == ["Above", "Below"]


def test_an_open_document_sheet_has_the_rows_that_a_filter_hides(saved):
    space = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{space}:{name}:1.0"' for name in ("office", "text", "table"))
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    rows = "".join(
        f'<table:table-row table:visibility="{shown}">'
        f"{cell(a)}{cell('')}{cell(b)}</table:table-row>"
        for shown, a, b in (("visible", "Part", "Count"), ("filter", "Seal", 4))
    )
    content = f"""<office:document-content {spaces}><office:body><office:spreadsheet><table:table>
    {rows}</table:table></office:spreadsheet></office:body></office:document-content>"""
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content}
    assert rows_of(saved("a.ods", parts)) == [["Part", "Count"], ["Seal", "4"]]


def test_an_old_format_says_what_it_may_lose(saved):
    with pytest.warns(UserWarning, match="without superscripts"):
        assert read(saved("a.rtf", r"{\rtf1 Seals wear.}")).text.strip() == "Seals wear."


def test_a_part_that_is_cut_short_is_named_and_one_that_is_no_xml_is_refused(saved):
    with zipfile.ZipFile(saved("a.xlsx", sheet(["Part", "Count"], ["Seal", 4])[0])) as book:
        parts = {name: book.read(name) for name in book.namelist()}
    name = "xl/worksheets/sheet1.xml"
    with pytest.warns(UserWarning, match="is damaged, so text"):
        assert rows_of(saved("a.xlsx", parts | {name: parts[name][:-20]}))[1] == ["Seal", "4"]
    with pytest.raises(ValueError, match="is no XML"):
        read(saved("a.xlsx", parts | {name: "nothing"}))


def test_a_hidden_row_parts_no_table(saved):
    rows = [["Part", "Use"], ["Seal", "tight"], ["Old", "none"], ["Tap", "open"]]
    book, cells = sheet(*rows)
    cells.row_dimensions[3].hidden = True
    assert read(saved("a.xlsx", book)).text.endswith("| Seal | tight |\n| Tap | open |\n")


def test_a_table_beside_a_longer_one(saved):
    book, _ = sheet(
        ["Part", "Count", None, "Site", "Wells"], ["Seal", 4, None, "Ely", 2], ["Tap", 7]
    )
    assert rows_of(saved("a.xlsx", book))[2:] == [["Tap", "7"], ["Site", "Wells"], ["Ely", "2"]]
