"""One way to read any file as text."""

import io
import lzma
import os
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from bertchunker.reading.decoding import NoDocumentError, decode, format_of, open_bytes
from bertchunker.reading.delimited import read_csv
from bertchunker.reading.notebooks import read_notebook
from bertchunker.reading.structured import read_json
from bertchunker.reading.subtitles import read_subtitles
from bertchunker.reading.web import read_html
from bertchunker.records import Format, Source
from bertchunker.support.checks import MAX_TEXT_LENGTH, check_text, require
from bertchunker.support.files import StrPath
from bertchunker.text.document import Document

MAX_FILE_BYTES = 1_000_000_000  # of a PDF or an office file, which is mostly pictures

TEXT_FORMATS = frozenset({".md", ".markdown", ".mdx", ".txt", ".text", ".rst"})

_FROM_TEXT: dict[str, Callable[[str], Source]] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    **dict.fromkeys((".srt", ".vtt"), read_subtitles),
    **dict.fromkeys((".csv", ".tsv"), read_csv),
    ".ipynb": read_notebook,
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json),
}
_OFFICE = (
    ".doc .docx .docm .ppt .pptx .pptm .ppsx .xls .xlsx .xlsm .odt .odp .ods .rtf .epub".split()
)
_OFFICE_STARTS = b"PK\3\4", b"\xd0\xcf\x11\xe0", b"{\\rtf"
_MAIL = ".eml", ".mbox", ".mht", ".mhtml"
_FROM_BYTES = frozenset({".pdf", ".msg", *_OFFICE, *_MAIL})
CONVERTED_FORMATS = _FROM_BYTES | _FROM_TEXT.keys()

_CODE = ".py .pyi .sh .bash .zsh .js .jsx .ts .tsx .c .h .cc .cpp .hpp .cs .go .rs .java .kt"
_CODE += " .rb .php .pl .r .swift .scala .lua .sql .css .ps1 .toml .ini .yaml .yml"
_WRITTEN_IN: dict[str, Format] = {
    **dict.fromkeys((".md", ".markdown", ".mdx", ".tex"), "markdown"),
    **dict.fromkeys(_CODE.split(), "code"),
    ".rst": "rst",
}

# These can pass for text.
_NO_DOCUMENTS = {".svg": "image/svg+xml", ".eps": "image/eps", ".tar": "application/x-tar"}
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^<>]*>\s*)?<(?:!doctype html|html|head|meta|table)\b", re.IGNORECASE
)
_OPENING = 4096
_LATEST_TITLE = 80  # characters into the text


def read(path: StrPath, *, encoding: str | None = None, raw: bool = False) -> Source:
    """Read a file as text that can be chunked. Nothing is fetched, and no script or macro runs.

    PDF, HTML, office files, EPUB, mail, JSON, notebooks, subtitles and CSV become Markdown. The
    first four need the `files` extra. Other text is returned as it is, but for its line ends.

    Args:
        path: The file, which may be xz-compressed.
        encoding: That of a text file. By default it is detected.
        raw: Convert nothing: return any text file as it is written.

    Returns:
        The text, with its title and the offsets of its pages.

    Raises:
        ValueError: The file is no document, is damaged or encrypted, is a scan without text, or
            is over a limit. The message names the file and the cause.
        ImportError: The format needs the `files` extra.
        OSError: The file cannot be opened.

    Warns:
        UserWarning: The encoding was guessed, or a part of the file cannot be read.
    """
    source = read_file(os.fspath(path), encoding, raw)
    for note in source.notes:
        warnings.warn(f"{os.fspath(path)}: {note}", stacklevel=2)
    if source.title or source.pages or source.times:
        return source
    return replace(source, title=_opening_heading(source))


def read_file(name: str, encoding: str | None, raw: bool) -> Source:
    """Do what `read` does, but leave the notes to the caller, and take no heading for a title."""
    with open_bytes(Path(name)) as stream:
        return read_stream(stream, name, encoding, raw)


def read_stream(stream: IO[bytes], name: str, encoding: str | None, raw: bool) -> Source:
    """Read an open file. Its format is told by its name, and else by its content."""
    suffix = "" if raw else format_of(name)
    with named_errors(name):
        try:
            data = _contents(stream, suffix)
            source = decode(data, encoding) if raw else _convert(data, name, 0, encoding)
        except NoDocumentError as error:
            # A file that is named as a document is not passed over when it turns out to be none.
            kind = ValueError if suffix in TEXT_FORMATS | CONVERTED_FORMATS else NoDocumentError
            raise kind(f"it is no document, but a picture or binary data ({error})") from None
        check_text(source.text)
        return source


@contextmanager
def named_errors(name: str) -> Iterator[None]:
    """Put a file's name into the errors that reading it raises."""
    try:
        yield
    except (lzma.LZMAError, EOFError, UnicodeError) as error:
        raise ValueError(f"{name}: it is damaged: {error}") from None
    except (ValueError, ImportError) as error:
        kind = next(k for k in (NoDocumentError, ValueError, ImportError) if isinstance(error, k))
        raise kind(f"{name}: {error}") from None


def _contents(stream: IO[bytes], suffix: str) -> bytes:
    if suffix in _NO_DOCUMENTS:
        raise NoDocumentError(_NO_DOCUMENTS[suffix])
    limit = MAX_FILE_BYTES if suffix in _FROM_BYTES else MAX_TEXT_LENGTH
    size = os.fstat(stream.fileno()).st_size if isinstance(stream, io.BufferedReader) else 0
    if size > limit and suffix not in TEXT_FORMATS | CONVERTED_FORMATS:
        decode(stream.read(_OPENING))  # A film is no document, whatever its size.
    if size > limit or len(data := stream.read(size + 1 if size else limit + 1)) > limit:
        raise ValueError(f"it is over the limit of {limit // 10**6:,} MB for one file")
    return data


def _convert(data: bytes, name: str, depth: int, encoding: str | None = None) -> Source:
    suffix = format_of(name)
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        require("files", "pypdfium2")
        from bertchunker.reading.pdf.assembly import read_pdf

        return replace(read_pdf(data), format="markdown")
    if suffix == ".msg" and data.startswith(_OFFICE_STARTS):
        raise ValueError("it is an Outlook message, which cannot be read; save it as .eml")
    if suffix in _MAIL:
        from bertchunker.reading.mail import read_mail

        return read_mail(data, suffix, _convert, depth)
    is_office = data.startswith(_OFFICE_STARTS)
    if (suffix in _OFFICE and (is_office or suffix not in (".xls", ".doc"))) or (
        is_office and not suffix
    ):
        require("files", "anydoc", "lxml")
        from bertchunker.reading.office.converting import read_office

        return read_office(data, suffix)
    source = decode(data, encoding)
    if suffix in ("", ".xls", ".doc"):  # Programs export web pages and TSV under these names.
        is_html = _HTML_START.match(source.text)
        suffix = ".html" if is_html else ".tsv" if suffix == ".xls" else suffix
    if convert := _FROM_TEXT.get(suffix):
        made = convert(source.text)
        return replace(made, notes=source.notes + made.notes, format=made.format or "markdown")
    return replace(source, format=_WRITTEN_IN.get(suffix))


def _opening_heading(source: Source) -> str | None:
    first = next(iter(Document(replace(source, text=source.text[:_OPENING])).headings), None)
    return first.title if first and first.level <= 1 and first.start < _LATEST_TITLE else None
