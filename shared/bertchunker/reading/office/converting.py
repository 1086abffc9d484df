"""An office file's way to Markdown: its XML is mended, and anydoc converts it."""

import re
import zlib
from itertools import accumulate
from zipfile import BadZipFile

import anydoc

from bertchunker.reading.decoding import NoDocumentError, decode
from bertchunker.reading.office.grids import tables
from bertchunker.reading.office.mending import SLIDE, mend_open_document, mend_slides, mend_word
from bertchunker.reading.office.package import Package
from bertchunker.reading.office.workbook import read_workbook
from bertchunker.reading.web import read_html
from bertchunker.reading.writing import with_table_headers
from bertchunker.records import Source

_INNER_LINK = re.compile(r'(?<![\\!])\[((?:[^\[\]\\\n]|\\.)*)\]\(#[^\s()]*\)|<a id="[^"]*"></a>')
_OLD_FORMAT = "this old format is read without superscripts or colours; save it in a newer one"
_DAMAGE = anydoc.ConvertError, BadZipFile, zlib.error, RuntimeError, LookupError, SyntaxError


def read_office(data: bytes, suffix: str) -> Source:
    """Convert a file. The slides of a PPTX are its pages.

    Raises:
        ValueError: It is damaged or encrypted, or too large when it is unpacked.
    """
    try:
        if not (kind := anydoc.format_from_bytes(data) or anydoc.format_from_extension(suffix)):
            raise NoDocumentError("an archive")
        if not data.startswith(b"PK"):
            return Source(_convert(data, kind), notes=(_OLD_FORMAT,), format="markdown")
        package = Package(data)
        if kind in ("xlsx", "epub"):
            text = read_workbook(package) if kind == "xlsx" else _read_book(package)
        else:
            {"docx": mend_word, "pptx": mend_slides}.get(kind, mend_open_document)(package)
            text = _convert(package.saved(), kind)
        title, (_, *slides) = package.title(), re.split(f"#+ {SLIDE}\n*", text)
    except anydoc.EncryptedError:
        raise ValueError("it is encrypted; save a copy without the password") from None
    except anydoc.ResourceLimitError as error:
        raise ValueError(f"it is over a limit of the converter: {error}") from None
    except _DAMAGE as error:
        raise ValueError(f"it is damaged, or of another format: {error}") from None
    if not slides:
        return Source(text, title, notes=tuple(package.notes), format="markdown")
    pages = tuple(accumulate(map(len, slides[:-1]), initial=0))
    return Source("".join(slides), title, pages, notes=tuple(package.notes), format="slides")


def _convert(data: bytes, kind: anydoc.Format) -> str:
    if kind not in ("xlsx", "ods"):
        markdown = anydoc.to_markdown_bytes(data, kind, ocr="reject")  # "hosted" would send it.
        return with_table_headers(_INNER_LINK.sub(r"\1", markdown))

    def text(blocks: list[anydoc.Block]) -> str:
        parts = (
            part
            for block in blocks
            for inline in block.content or ()
            for part in inline.content or [inline]
        )
        return " ".join(filter(None, (part.text for part in parts)))

    def sheet(grid: list[list[anydoc.CellSlot]]) -> str:
        rows = ({n: text(s.cell.blocks) for n, s in enumerate(row) if s.cell} for row in grid)
        return tables({n: {c: row[c] for c in row if row[c]} for n, row in enumerate(rows)})

    blocks = anydoc.to_document(data, kind).blocks
    return "\n\n".join(sheet(b.table.grid) if b.table else f"## {text([b])}" for b in blocks)


def _read_book(package: Package) -> str:
    if package.named("META-INF/rights.xml"):
        raise ValueError("it is encrypted; save a copy without its rights management")
    book = package.parse(name := package.named(r".*\.opf")[0])
    files = {item.get("id"): item.get("href") for item in book.iterfind("{*}manifest/*")}
    parts = (package.beside(name, files[each.get("idref")]) for each in book.iterfind("{*}spine/*"))
    # An HTML parser would take all that follows an empty XHTML title for the title.
    pages = (re.sub(r"<(title|script)\b[^<>]*/>", "", decode(package.read(p)).text) for p in parts)
    return "\n".join(read_html(page, is_page=False).text for page in pages)
