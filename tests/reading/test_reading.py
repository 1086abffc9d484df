import json
import lzma
import sys

import pytest

from bertchunker.evaluation.corpus import ArticlePart, read_articles
from bertchunker.reading.reader import read
from conftest import ROOT

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
TABLE = "| Part | Price |\n| --- | --- |\n| Seal | 4 |"
RUSSIAN = (
    "Маяк стоит на острове. Смотритель каждый вечер зажигает лампу и записывает погоду в журнал."
)


def relations(kind, *targets):
    links = (
        f'<Relationship Id="r{n}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for n, target in enumerate(targets)
    )
    space = f"{OOXML}/package/2006/relationships"
    return f'<Relationships xmlns="{space}">{"".join(links)}</Relationships>'


def package(main, parts):
    types = f'<Types xmlns="{OOXML}/package/2006/content-types"/>'
    return {"[Content_Types].xml": types, "_rels/.rels": relations("officeDocument", main)} | parts


def docx():
    def paragraph(text, style=""):
        return f"<w:p><w:pPr>{style}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"

    rows = "".join(
        f"<w:tr><w:tc>{paragraph(a)}</w:tc><w:tc>{paragraph(b)}</w:tc></w:tr>"
        for a, b in (("Part", "Price"), ("Seal", "4"))
    )
    body = paragraph("Seals", '<w:outlineLvl w:val="0"/>') + paragraph("# of leaks: none.")
    parts = {
        "word/document.xml": f'<w:document xmlns:w="{OOXML}/wordprocessingml/2006/main">'
        f"<w:body>{body}<w:tbl>{rows}</w:tbl></w:body></w:document>",
        "docProps/core.xml": '<c xmlns:dc="dc"><dc:title>Pumps &amp; wells</dc:title></c>',
    }
    return package("word/document.xml", parts)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (RUSSIAN, "koi8-r"),
        (RUSSIAN, "iso8859-5"),
        (
            "Latarnia stoi na wyspie. Każdego wieczoru strażnik zapala lampę i "
            "śledzi pogodę, choć już późno, a światło gaśnie.",
            "iso8859-2",
        ),
        ("灯台は島の上に立っています。灯台守は毎晩ランプをつけて、天気を記録します。", "euc-jp"),
        ("Le café du port ferme à midi. “Déjà ?” dit l’élève — il était très déçu.", "mac-roman"),
    ],
    ids=lambda value: value[:9],
)
def test_a_code_page_is_guessed_and_named(saved, text, encoding):
    with pytest.warns(UserWarning, match="a.txt: its encoding was guessed"):
        assert read(saved("a.txt", text.encode(encoding))).text == text


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "\x1b[1;31mERROR\x1b(B\x1b[m disk full\a\n" * 20,
        "N\bNA\bAM\bME\bE\n  ls\n",
        '(format t "~{ab~}")',
        "a\fb\f",
        "plain " * 200_000 + "für",
        "",
    ],
    ids=["colours", "overstrike", "braces", "form feeds", "late", "empty"],
)
def test_utf_8_is_read_as_it_is(saved, text):
    assert read(saved("a.log", text)).text == text
    assert read(saved("A.LOG.XZ", lzma.compress(text.encode()))).text == text


def test_markdown_is_unchanged_and_has_its_title(saved):
    source = read(saved("a.md", "# **Pump** care\r\n\r\n<b>Oil</b> it.\r\n"))
    assert (source.text, source.title) == ("# **Pump** care\n\n<b>Oil</b> it.\n", "Pump care")
    assert source.locate(0, 5) == {}


@pytest.mark.parametrize("name", ["a.html", "A.HTM", "download"])
def test_a_web_page_gives_its_content(saved, name):
    page = """<!DOCTYPE html><title>Pump care</title><meta name="a b" content="c">
    <style>p {color: red}</style>
    <script>alert(1)</script><nav><a href="/">Home</a></nav><form><h1>Seals</h1>
    <p>See <a href="https://example.org">the list</a>.<img src="data:image/png;base64,AAAA"></p>
    <p># of leaks: none.</p><table><tr><td>Part<td>Price<tr><td>Seal<td>4</table></form>"""
    source = read(saved(name, page))
    assert source.text.strip() == f"# Seals\n\nSee the list.\n\n\\# of leaks: none.\n\n{TABLE}"
    assert source.title == "Pump care"
    assert read(saved(name, page), raw=True).text == page


@pytest.mark.parametrize("name", ["a.docx", "a.doc", "download"])
def test_a_word_file(saved, name):
    source = read(saved(name, docx()))
    assert source.text.strip() == f"# Seals\n\n\\# of leaks: none.\n\n{TABLE}"
    assert source.title == "Pumps & wells"


def test_slides_are_pages(saved):
    spaces = (
        f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
        f'xmlns:r="{RELATIONS}"'
    )
    texts = ["Pumps", "", "Seals"]
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(3))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}>"
        f"<p:sldIdLst>{ids}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(
            "slide", *(f"slides/{n}.xml" for n in range(3))
        ),
    }
    for n, text in enumerate(texts):
        shape = f"<p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
        parts[f"ppt/slides/{n}.xml"] = (
            f"<p:sld {spaces}><p:cSld><p:spTree>{shape}</p:spTree></p:cSld></p:sld>"
        )
    source = read(saved("a.pptx", package("ppt/presentation.xml", parts)))
    assert (source.text, source.pages) == ("Pumps\n\nSeals\n", (0, 7, 7))


def test_a_sheet_has_its_header_below_a_title(saved):
    space = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'.format
    rows = "".join(
        f"<row>{''.join(map(cell, row))}</row>"
        for row in (["Stock"], [], ["Part", "Price"], ["Seal", "4"])
    )
    parts = {
        "xl/workbook.xml": f"<workbook {space}><sheets>"
        '<sheet name="A" sheetId="1" r:id="r0"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations("worksheet", "a.xml"),
        "xl/a.xml": f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>",
    }
    assert read(saved("a.xlsx", package("xl/workbook.xml", parts))).text.endswith(
        f"Stock\n\n{TABLE}\n"
    )


def test_a_book(saved):
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container "
        'xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
        '<rootfiles><rootfile full-path="a.opf"/></rootfiles></container>',
        "a.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata '
        'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Wells</dc:title></metadata>'
        '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>',
        "a.xhtml": '<html><body><h2 id="s">Seals</h2>'
        '<p>See <a href="#s">above</a>.</p></body></html>',
    }
    source = read(saved("a.epub", parts))
    assert (source.text, source.title) == ("## Seals\n\nSee above.\n", "Wells")


def test_a_notebook_has_no_binary_outputs(saved):
    picture = {"data": {"image/png": "iVBOR" * 99, "text/plain": ["<Figure size 640x480>"]}}
    cells = [
        {"cell_type": "markdown", "source": ["# Flow\n", "Litres a day."]},
        {
            "cell_type": "code",
            "source": "# plot\nplot(x)",
            "outputs": [picture, {"text": ["41\n"]}],
        },
        {"cell_type": "code", "source": [], "outputs": []},
    ]
    notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}}
    source = read(saved("a.ipynb", json.dumps(notebook)))
    assert source.text == "# Flow\nLitres a day.\n\n```python\n# plot\nplot(x)\n```\n\n```\n41\n```"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "a.srt",
            "\ufeff1\r\n00:00:01,500 --> 00:00:03,000\r\nAnn: <i>Oil</i> the\r\npump &amp; go.\r\n"
            "2\r\n01:00:04,000 --> 01:00:05,000\r\n{\\an8}- Bo: Why?\r\n",
        ),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE not speech\n\nfirst\n00:01.500 --> 00:02.000 align:start\n"
            "<v Ann>Oil the"
            "\n\n00:02.000 --> 00:03.000\nOil the\npump <00:02.500>&amp; go.\n\n"
            "01:00:04.000 --> 01:00:05.000\n<v.loud Bo>Why?</v>\n",
        ),
    ],
    ids=["srt", "vtt"],
)
def test_subtitles_give_their_speech_and_times(saved, name, content):
    source = read(saved(name, content))
    assert source.text == "Ann: Oil the pump & go.\n\nBo: Why?"
    assert source.locate(0, 9) == {"time": 1.5}
    assert source.locate(source.text.index("Bo"), len(source.text)) == {"time": 3604}


@pytest.mark.parametrize(
    "content",
    [
        "1\n{0}\nIt costs\n5\n\n2\n{1}\neuros.\n".replace("\n", "\r\r\n"),
        "1\n{0}\nIt\n\ncosts 5\n\n2\n{1}\n\neuros.\n",
        "WEBVTT\n\n{0}\nIt costs\n5\n\n{1}\neuros.\n\nNOTE\nunseen\n",
        "WEBVTT\n\n{0}\nIt costs 5\n\nNOTE unseen\n\nthe price\n{1}\neuros.\n",
    ],
)
def test_an_empty_line_in_a_cue_loses_no_speech(saved, content):
    times = (f"00:00:0{n}.000 --> 00:00:0{n}.900" for n in (1, 2))
    assert read(saved("a.srt", content.format(*times))).text == "It costs 5 euros."


@pytest.mark.parametrize(
    "content",
    [
        "Part,Price\nSeal,4",
        "Part;Price;\r\n\r\nSeal;4;\r\n;;\r\n",
        "Part\tPrice\nSeal\t4\n",
        'sep=;\n"Part"; "Price"\nSeal; 4\n',
    ],
)
def test_a_csv_is_a_table_however_it_is_saved(saved, content):
    assert read(saved("a.csv", content)).text == TABLE


def test_a_csv_keeps_awkward_cells(saved):
    text = read(saved("a.csv", f'Stock\n\nPart;Note\n1,5;"a|b\nc"\nx;{"y" * 200_000};z\n')).text
    assert text.startswith("Stock\n\n| Part | Note |  |\n| --- | --- | --- |\n| 1,5 | a\\|b c |\n")
    assert text.endswith("yyy | z |")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", b"PK\3\4 cut short", "damaged"),
        ("a.xlsx", b"", "damaged"),
        ("a.ipynb", "{", "damaged"),
        ("a.srt", "No times here.", "no cues"),
        ("a.txt.xz", b"\xfd7zXZ\0", "damaged"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(99), "image/png"),
        ("a.svg", "<svg/>", "picture"),
        ("a.eml", "Only words.", "no headers"),
        ("a", {"notes.txt": "Seals."}, "an archive"),
        ("a.epub", {"mimetype": "application/epub+zip", "META-INF/rights.xml": ""}, "encrypted"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(saved, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}"):
        read(saved(name, content))


def test_the_unpacked_size_has_a_limit_that_pictures_do_not_count_towards(saved, monkeypatch):
    monkeypatch.setattr("bertchunker.reading.office.package.MAX_UNPACKED_BYTES", 10**6)
    assert read(saved("a.docx", docx() | {"word/media/a.png": bytes(2 * 10**6)})).title
    with pytest.raises(ValueError, match="unpacked, it has 2 MB, which is over the limit of 1 MB"):
        read(saved("a.docx", docx() | {"word/more.xml": bytes(2 * 10**6)}))


@pytest.mark.parametrize(
    ("name", "module"),
    [("a.pdf", "pypdfium2"), ("a.docx", "anydoc"), ("a.html", "html_to_markdown")],
)
def test_a_missing_extra_is_named(saved, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=f"{name}: .*'files' extra"):
        read(saved(name, "text"))


def test_training_reads_the_same_files_by_their_layout(saved, tmp_path):
    saved("a.docx", docx())
    saved(
        "b.md",
        "---\ntitle: Wells\n---\n\nDig.\n\n````sh\n# dig\n\n```\n````\n\n"
        "A | B\n-|-\n1 | 2\n\n- Rest.",
    )
    saved("c.png", b"\x89PNG\r\n\x1a\n")
    word, markdown = read_articles(tmp_path)
    assert [block.kind for block in word.blocks] == ["heading", "paragraph", "table"]
    assert markdown.blocks == (
        ArticlePart("heading", "Wells"),
        ArticlePart("paragraph", "Dig."),
        ArticlePart("code", "# dig\n\n```"),
        ArticlePart("table", "A | B\n-|-\n1 | 2"),
        ArticlePart("list_item", "Rest."),
    )


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("a.tsv", 'Part\tSize\n"Big\t3\nPipe\t5"\n', ['"Big | 3', 'Pipe | 5"']),
        ("a.csv", 'Part,Size\n"Big,3\nPipe,5\n', ['"Big | 3', "Pipe | 5"]),
        ("a.csv", "Amount\n1,50\n2,75\n", ["1,50", "2,75"]),
        ("a.tsv", "Amount\n1,50\n", ["1,50"]),
    ],
)
def test_cells_are_as_written(saved, name, content, rows):
    assert [line[2:-2] for line in read(saved(name, content)).text.split("\n")[2:]] == rows


@pytest.mark.parametrize(
    "lines", [["-$40"], ["a<b and c>d"], ["Go", "left --> right"], ["Yes.", "Yes."]]
)
def test_subtitles_are_as_spoken(saved, lines):
    cues = (f"{n}\n00:00:0{n},000 --> 00:00:0{n},900\n{x}\n\n" for n, x in enumerate(lines, 1))
    assert read(saved("a.srt", "".join(cues))).text == " ".join(lines)


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        ("text/plain", "ACGT" * 60),
        ("text/plain", str(2**700)),
        ("text/plain", "<pump id='1'><seal/></pump>"),
        ("text/markdown", "**41** litres"),
    ],
    ids=["letters", "digits", "XML", "Markdown"],
)
def test_a_notebook_keeps_its_results(saved, kind, shown):
    cell = {"cell_type": "code", "source": "x", "outputs": [{"data": {kind: shown}}]}
    assert shown in read(saved("a.ipynb", json.dumps({"cells": [cell]}))).text


def test_a_pause_after_a_sentence_starts_a_paragraph_with_its_own_time(saved):
    cues = "00:01.000 --> 00:02.000\n# is a sign.\n\n00:05.000 --> 00:06.000\nIt stops."
    source = read(saved("a.vtt", cues))
    assert (source.text, source.times) == ("\\# is a sign.\n\nIt stops.", ((0, 1), (15, 5)))


HANDBOOK = ROOT / "examples" / "documents" / "handbook.pdf"


def test_a_notebook_has_no_warnings(saved):
    outputs = [{"name": "stderr", "text": "Deprecated"}, {"name": "stdout", "text": "4"}]
    cells = [{"cell_type": "code", "source": "", "outputs": outputs}]
    assert read(saved("a.ipynb", json.dumps({"cells": cells}))).text == "```\n4\n```"


@pytest.mark.parametrize(
    ("limit", "name", "content", "cause"),
    [
        ("reader.MAX_TEXT_LENGTH", "a.txt", "Seals wear out first.", "over the limit"),
        ("reader.MAX_TEXT_LENGTH", "a.mov", bytes(99), "no document"),
        ("reader.MAX_FILE_BYTES", "a.pdf", bytes(99), "over the limit"),
        ("pdf.extraction.MAX_TEXT_LENGTH", "a.pdf", HANDBOOK.read_bytes(), "over the limit"),
        ("office.package.MAX_ELEMENTS", "a.docx", docx(), "XML elements"),
    ],
    ids=["text", "film", "PDF", "text of a PDF", "XML"],
)
def test_a_limit_is_named(saved, monkeypatch, limit, name, content, cause):
    monkeypatch.setattr(f"bertchunker.reading.{limit}", 2)
    with pytest.raises(ValueError, match=cause):
        read(saved(name, content))
