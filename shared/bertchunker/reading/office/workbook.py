"""Excel's own XML, read row by row, since the converter would hold a whole sheet in memory."""

import io
import re
import zipfile
from collections.abc import Iterable
from functools import cache, reduce
from itertools import batched
from xml.sax.saxutils import escape, quoteattr

import anydoc

from bertchunker.reading.office.grids import Row, tables
from bertchunker.reading.office.package import Element, Package, attributes
from bertchunker.reading.writing import heading, plain, shifted

_ON = "1", "true"
_ESCAPE = re.compile("_x(00[0-7][0-9A-F])_")
_LAST_COLUMN = 16_384
type Figure = tuple[str, str | int]  # a stored number; a format's code, or a built-in's id

_BATCH = 50_000
_SPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_BOOK = {
    "xl/workbook.xml": f'<workbook {_SPACE} xmlns:r="{_LINKS}"><workbookPr date1904="{{old}}"/>'
    '<sheets><sheet r:id="s"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": '<Relationships xmlns="http://schemas.openxmlformats.org/package/'
    '2006/relationships"><Relationship Id="s" Type="" Target="s.xml"/></Relationships>',
    "xl/styles.xml": f"<styleSheet {_SPACE}><numFmts>{{codes}}</numFmts><cellXfs>{{styles}}"
    "</cellXfs></styleSheet>",
    "xl/s.xml": f"<worksheet {_SPACE}><sheetData><row><c><v>0</v></c></row>{{rows}}"
    "<row><c><v>0</v></c></row></sheetData></worksheet>",
}
_COLOURED = re.compile(r";[^;]*\[(?:red|blue|green|magenta|colou?r ?\d+)\]", re.IGNORECASE)
_SIGN = re.compile("[-−–(▲△▼↓]")


def read_workbook(package: Package) -> str:
    """Return the sheets that are shown, each under its name if there are several."""
    main = package.main("xl/workbook.xml")
    book, parts = package.parse(main), package.linked(main, "worksheet")
    from_1904 = attributes(book.find("{*}workbookPr")).get("date1904") in _ON
    strings: list[str] = []
    for name in package.linked(main, "sharedStrings").values():
        package.parse(name, "{*}si", lambda item: strings.append(_text(item)))
    codes: list[str | int] = []
    for styles in map(package.parse, package.linked(main, "styles").values()):
        own = {f.get("numFmtId"): f.get("formatCode") for f in styles.iterfind("{*}numFmts/*")}
        ids = (style.get("numFmtId", "0") for style in styles.iterfind("{*}cellXfs/*"))
        codes = [own.get(each) or int(each) for each in ids]
    listed = map(attributes, book.iterfind("{*}sheets/*"))
    sheets = [sheet for sheet in listed if sheet.get("state", "visible") == "visible"]
    blocks = []
    for sheet in sheets:
        if not (part := parts.pop(sheet.get("id", ""), None)):
            package.notes.append(f"the sheet {sheet['name']} has no cells: a chart, or damaged")
            continue
        rows, unsolved = _rows(package, part, strings, dict(enumerate(codes)), from_1904)
        if unsolved:
            package.notes.append(
                f"on the sheet {sheet['name']}, {len(unsolved):,} formulas from {unsolved[0]} on "
                "have no stored value; open and save the file to compute them"
            )
        drawings = map(package.parse, package.linked(part, "drawing").values())
        lines = (line for drawing in drawings for line in drawing.iterfind("*/{*}sp/*/{*}p"))
        boxes = ("".join(line.itertext("{*}t", with_tail=False)) for line in lines)
        if texts := list(filter(None, [tables(rows), *map(plain, boxes)])):
            blocks += [heading(sheet["name"], 2)] * (len(sheets) > 1) + texts
    return "\n".join(f"{block}\n" for block in blocks)


def _rows(
    package: Package, part: str, strings: list[str], codes: dict[int, str | int], from_1904: bool
) -> tuple[dict[int, Row], list[str]]:
    """Return the rows of a sheet as it is shown, and the places of formulas without a value."""
    rows: dict[int, Row] = {}
    figures: list[tuple[Row, int, Figure]] = []
    hidden, unsolved = set(), []

    def take(element: Element) -> None:
        number, column = int(element.get("r") or next(reversed(rows), 0) + 1), 0
        row = rows[number] = {}
        # A row that is folded into a group opens at a click.
        if element.get("hidden") in _ON and element.get("outlineLevel", "0") == "0":
            hidden.add(number)
        for cell in element.iterchildren("{*}c"):
            column = _column(cell.get("r", "").rstrip("0123456789")) or column + 1
            kind, value = cell.get("t", "n"), cell.findtext("{*}v")
            if kind == "n" and value:
                figures.append((row, column, (value, codes.get(int(cell.get("s", 0)), 0))))
            elif kind == "s" and value:
                row[column] = strings[int(value)]
            elif kind == "inlineStr":
                row[column] = "".join(map(_text, cell.iterchildren("{*}is")))
            elif value:
                row[column] = str(value in _ON).upper() if kind == "b" else value.strip()
            elif (kind != "str" or value is None) and cell.find("{*}f") is not None:
                unsolved.append(cell.get("r", f"row {number}"))

    root = package.parse(part, "{*}row", take)
    texts = formatted((figure for _, _, figure in figures), from_1904)
    for row, column, figure in figures:
        row[column] = texts[figure]
    for merged in root.iterfind("{*}mergeCells/*"):
        column, numbers = _range(merged)
        for number in numbers[1:] if (text := rows.get(numbers[0], {}).get(column, "")) else ():
            if any(rows.get(number, {}).values()):
                rows[number][column] = text
    for tree in root, *map(package.parse, package.linked(part, "table").values()):
        for filtered in tree.iterfind("{*}autoFilter[{*}filterColumn]"):
            hidden.difference_update(_range(filtered)[1])
    closed = {
        column
        for span in root.iterfind("{*}cols/*")
        if span.get("hidden") in _ON and span.get("outlineLevel", "0") == "0"
        for column in range(int(span.get("min")), int(span.get("max")) + 1)[:_LAST_COLUMN]
    }
    shown_rows, skipped = {}, 0
    for number, row in rows.items():
        skipped += number in hidden  # It leaves no blank row behind.
        if number not in hidden:
            shown_rows[number - skipped] = {c: row[c] for c in row if row[c] and c not in closed}
    return shown_rows, unsolved


def _text(item: Element) -> str:
    """Return a string that may have runs. Its phonetic guide is no part of it."""
    runs = [item.findtext("{*}t") or ""]
    for run in item.iterchildren("{*}r"):
        position = attributes(run.find("{*}rPr/{*}vertAlign")).get("val", "")
        runs.append(shifted(run.findtext("{*}t") or "", position))
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), "".join(runs)).strip()


@cache
def _column(letters: str) -> int:
    return reduce(lambda number, letter: 26 * number + ord(letter) - ord("@"), letters[:3], 0)


def _range(element: Element) -> tuple[int, range]:
    """Return the first column and the rows of a range such as B2:D9."""
    corners = re.findall(r"([A-Z]+)\$?(\d{1,7})", element.get("ref", "")) or [("A", "1")]
    return _column(corners[0][0]), range(int(corners[0][1]), int(corners[-1][1]) + 1)


def formatted(figures: Iterable[Figure], from_1904: bool = False) -> dict[Figure, str]:
    """Return each figure's text. The converter formats numbers only as cells of a workbook."""
    texts: dict[Figure, str] = {}
    for batch in batched(dict.fromkeys(figures), _BATCH, strict=False):
        style = {code: n for n, code in enumerate(dict.fromkeys(code for _, code in batch))}
        ids = {code: code if isinstance(code, int) else 1000 + n for code, n in style.items()}
        own = (code for code in style if isinstance(code, str))
        codes = "".join(f'<numFmt numFmtId="{ids[c]}" formatCode={quoteattr(c)}/>' for c in own)
        styles = "".join(f'<xf numFmtId="{each}"/>' for each in ids.values())
        rows = "".join(f'<row><c s="{style[c]}"><v>{escape(v)}</v></c></row>' for v, c in batch)
        with zipfile.ZipFile(data := io.BytesIO(), "w") as book:
            for name, part in _BOOK.items():
                book.writestr(
                    name, part.format(old=+from_1904, codes=codes, styles=styles, rows=rows)
                )
        markdown = anydoc.to_markdown_bytes(data.getvalue(), "xlsx", ocr="reject")
        lines = re.sub(r"\\(.)", r"\1", markdown).split("\n")[-len(batch) - 2 : -2]
        for (value, code), line in zip(batch, lines, strict=True):
            # Only its colour may show that a number is negative.
            is_red = (
                value.startswith("-") and _COLOURED.search(str(code)) and not _SIGN.search(line)
            )
            texts[value, code] = ("-" if is_red else "") + line[2:-2]
    return texts
