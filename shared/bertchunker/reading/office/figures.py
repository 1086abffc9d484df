"""Numbers as Excel shows them."""

import io
import re
import zipfile
from collections.abc import Iterable
from itertools import batched
from xml.sax.saxutils import escape, quoteattr

import anydoc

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
