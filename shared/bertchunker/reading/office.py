"""Word, PowerPoint, Excel, OpenDocument, RTF and EPUB files as Markdown."""

import html
import io
import re
import zipfile
import zlib
from itertools import accumulate

from bertchunker.reading.writing import true_title, with_table_headers
from bertchunker.records import Source
from bertchunker.support.extras import require

FORMATS = frozenset(
    ".doc .docx .docm .ppt .pptx .pptm .ppsx .xls .xlsx .xlsm .odt .odp .ods .rtf .epub".split()
)
MAX_UNPACKED_BYTES = 500_000_000  # of the parts that hold text

_MEDIA = re.compile(r".*\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|mp[34]|m4[av]|mov|wav|wmv)", re.I)
_PROPERTIES = re.compile(r"docProps/core\.xml|meta\.xml|.*\.opf")
_TITLE = re.compile(r"<dc:title[^<>]*>([^<]*)<")
_INNER_LINK = re.compile(r'(?<![\\!])\[((?:[^\[\]\\\n]|\\.)*)\]\(#[^\s()]*\)|<a id="[^"]*"></a>')

_BREAK = "bertchunkerslidebreak"
_BREAK_SLIDE = f"""<p:sld xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
xmlns:p="http://schemas.openxmlformats.org/presentationml/2006/main"><p:cSld><p:spTree><p:sp>
<p:txBody><a:p><a:r><a:t>{_BREAK}</a:t></a:r></a:p></p:txBody></p:sp></p:spTree></p:cSld></p:sld>"""
_BREAK_LINK = f"""<Relationship Id="{_BREAK}" Target="slides/{_BREAK}.xml"
Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/slide"/>"""


def is_package(data: bytes) -> bool:
    """Tell whether a file without a telling name is an office file or an EPUB."""
    opening = data[:4096]
    return opening.startswith(b"PK\3\4") and bool(re.search(rb"mimetype|\.rels|Types]", opening))


def read_office(data: bytes, suffix: str) -> Source:
    """Convert a file. The slides of a PPTX are its pages.

    Raises:
        ValueError: It is damaged or encrypted, or too large when it is unpacked.
    """
    require("files", "anydoc")
    import anydoc

    try:
        title = None
        if data.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(data)) as package:
                _check_size(package)
                title = _title(package)
                if "ppt/presentation.xml" in package.namelist():
                    data = _with_slide_breaks(package)
        kind = anydoc.format_from_bytes(data) or anydoc.format_from_extension(suffix)
        # Only `ocr="hosted"` would send anything.
        markdown = anydoc.to_markdown_bytes(data, kind, ocr="reject")
    except anydoc.EncryptedError:
        raise ValueError("it is encrypted; save a copy without the password") from None
    except anydoc.ResourceLimitError as error:
        raise ValueError(f"it is over a limit of the converter: {error}") from None
    except (anydoc.ConvertError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise ValueError(f"it is damaged, or of another format: {error}") from None
    markdown = with_table_headers(_INNER_LINK.sub(r"\1", markdown))
    *slides, rest = re.split(f"{_BREAK}\n*", markdown)
    pages = tuple(accumulate(map(len, slides[:-1]), initial=0)) if slides else ()
    return Source("".join([*slides, rest]), title, pages)


def _check_size(package: zipfile.ZipFile) -> None:
    size = sum(part.file_size for part in package.infolist() if not _MEDIA.fullmatch(part.filename))
    if size > MAX_UNPACKED_BYTES:
        raise ValueError(
            f"unpacked, it has {size // 10**6:,} MB, which is over the limit of "
            f"{MAX_UNPACKED_BYTES // 10**6} MB"
        )


def _title(package: zipfile.ZipFile) -> str | None:
    name = next(filter(_PROPERTIES.fullmatch, package.namelist()), None)
    found = _TITLE.search(package.read(name).decode(errors="replace")) if name else None
    return true_title(html.unescape(found[1])) if found else None


def _with_slide_breaks(package: zipfile.ZipFile) -> bytes:
    """Put a marked slide after each one, since the converter does not say where slides end."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as marked:
        marked.writestr(f"ppt/slides/{_BREAK}.xml", _BREAK_SLIDE)
        for name in dict.fromkeys(package.namelist()):
            part = b"" if _MEDIA.fullmatch(name) else package.read(name)
            if name == "ppt/presentation.xml":
                after = rf'\g<0><p:sldId r:id="{_BREAK}"/>'
                part = re.sub(rb"<p:sldId [^<>]*/>", after.encode(), part)
            elif name == "ppt/_rels/presentation.xml.rels":
                part = part.replace(b"</Relationships>", f"{_BREAK_LINK}</Relationships>".encode())
            marked.writestr(name, part)
    return copy.getvalue()
