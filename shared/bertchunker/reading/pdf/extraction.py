"""A PDF's lines, outline and title, as PDFium gives them."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bertchunker.support.checks import MAX_TEXT_LENGTH

_LOCK = threading.Lock()  # PDFium is not safe to use from two threads, even on different files.

# PDFium writes a hyphen at a line's end as U+FFFE or U+0002, without a line break.
_LINE = re.compile("[^\\s\x00-\x1f\ufffe](?:[^\r\n\ufffe\x02]*[^\\s\x00-\x1f\ufffe])?[\ufffe\x02]?")
_WORD = re.compile(r"\S+")
_UNUSUAL = re.compile("[\x00-\x1f\x7f-\x9f\xad\ud800-\uf8ff\ufb00-\ufb06\ufffe\uffff]")
_BOLD = re.compile(
    rb"bold|-bd|black|heavy|demi|medi(?!um)|cmbx|sfbx|sfsx|cmssbx|cmb\d", re.IGNORECASE
)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|monl|(cm|sf)(sl|i)?tt|typewr", re.I)
_FORCE_BOLD = 1 << 18  # among a font's flags
_MEAN_WIDTH = 0.52  # of a character, in ems. A line that is wider may have gaps.
_CELL_GAP = 0.9  # ems
_LINES_IN_A_CELL = 2  # After a row, this many lines may be rows though they look dense.


class Cell(NamedTuple):
    """A part of a line that wide gaps set off."""

    text: str
    left: float
    right: float


class Line(NamedTuple):
    """A line of text. Measures are in points, and `y` grows up the page."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    is_monospaced: bool
    cells: tuple[Cell, ...]


class Entry(NamedTuple):
    """An entry of the outline. The top level is 1."""

    title: str
    level: int
    page: int
    y: float | None


class Contents(NamedTuple):
    """All that is read from a PDF."""

    pages: list[list[Line]]
    outline: list[Entry]
    title: str


def extract(data: bytes) -> Contents:
    """Parse a PDF. Forms are not set up, so none of its scripts can run."""
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            title = document.get_metadata_value("Title")
            return Contents(list(_pages(document)), list(_outline(document)), title)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ValueError("it is encrypted; save a copy without the password") from None
        raise ValueError(f"it is damaged, or no PDF: {error}") from None


def _pages(document: Any) -> Iterator[list[Line]]:
    length = 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as characters:
            length += characters.count_chars()
            if length > MAX_TEXT_LENGTH:
                raise ValueError(f"its text is over the limit of {MAX_TEXT_LENGTH:,} characters")
            yield list(_Page(characters, number).lines())


def _outline(document: Any) -> Iterator[Entry]:
    for bookmark in document.get_toc():
        place = bookmark.get_dest()
        page, title = place.get_index() if place else None, " ".join(bookmark.get_title().split())
        if page is not None and page < len(document) and title:
            mode, view = place.get_view()
            tops = {raw.PDFDEST_VIEW_XYZ: view[1:2], raw.PDFDEST_VIEW_FITH: view}.get(mode)
            yield Entry(
                _cleaned(title), bookmark.level + 1, page, tops[0] or None if tops else None
            )


def _cleaned(text: str) -> str:
    if not _UNUSUAL.search(text):
        return text
    # Symbol fonts put their bullets among the private characters.
    text = re.sub("^[\ue000-\uf8ff\x7f-\x9f](?= )", "•", text)
    text = (
        re.sub("[\ufffe\x02]", "-", text)
        .encode("utf-16", "surrogatepass")
        .decode("utf-16", "ignore")
    )
    text = re.sub("[\ufb00-\ufb06]", lambda pair: unicodedata.normalize("NFKC", pair[0]), text)
    return " ".join(
        re.sub("[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]|\xad(?!$)", "", text).split()
    )


class _Page:
    """Asks PDFium about a few characters of each line: asking about all would be too slow."""

    def __init__(self, characters: Any, number: int) -> None:
        self._raw, self._number = characters.raw, number
        self._text = characters.get_text_range(errors="surrogatepass")
        self._is_aligned = len(self._text) == characters.count_chars()
        if not self._is_aligned:  # PDFium counts in UTF-16, and leaves some characters out.
            self._text = re.sub("[\U00010000-\U0010ffff]", _as_surrogates, self._text)
        self._matrix, self._name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._x, self._y, self._flags = ctypes.c_double(), ctypes.c_double(), ctypes.c_int()
        self._box = raw.FS_RECTF()
        self._fonts: dict[bytes, tuple[bool, bool]] = {}

    def lines(self) -> Iterator[Line]:
        since_row = _LINES_IN_A_CELL
        for found in _LINE.finditer(self._text):
            if not (text := _cleaned(found[0])):
                continue
            first, last = found.start(), found.end() - 1
            middle = (first + last) // 2
            while self._text[middle].isspace():
                middle -= 1
            samples = [self._index(at) for at in (first, last, middle)]
            sizes, bolds, monospaced = zip(*map(self._type, samples), strict=True)
            size = sorted(sizes)[1]
            # Measure along the line, whichever way it is turned.
            angle = math.atan2(self._matrix.b, self._matrix.a)
            cos, sin = math.cos(angle), math.sin(angle)
            (left, _), (right, _), (_, y) = (self._origin(index, cos, sin) for index in samples)
            left, right = min(left, right), max(left, right) + size / 2
            is_sparse = right - left > size * (_MEAN_WIDTH * len(text) + _CELL_GAP)
            is_no_row = angle or all(monospaced) or ". . . ." in text
            may_have_gaps = (is_sparse or since_row < _LINES_IN_A_CELL) and not is_no_row
            cells = tuple(self._cells(first, last, size)) if may_have_gaps else ()
            since_row = 0 if cells else since_row + 1
            yield Line(text, self._number, left, right, y, size, all(bolds), all(monospaced), cells)

    def _index(self, offset: int) -> int:
        if self._is_aligned:
            return offset
        return int(raw.FPDFText_GetCharIndexFromTextIndex(self._raw, offset))

    def _type(self, index: int) -> tuple[float, bool, bool]:
        matrix = self._matrix
        raw.FPDFText_GetMatrix(self._raw, index, matrix)
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (
            math.hypot(matrix.a, matrix.b) or 1
        )
        size = round(abs(raw.FPDFText_GetFontSize(self._raw, index)) * scale, 1) or 1.0
        raw.FPDFText_GetFontInfo(self._raw, index, self._name, len(self._name), self._flags)
        if (name := self._name.value) not in self._fonts:
            is_bold = _BOLD.search(name) or self._flags.value & _FORCE_BOLD
            self._fonts[name] = bool(is_bold), bool(_MONOSPACED.search(name))
        return size, *self._fonts[name]

    def _origin(self, index: int, cos: float, sin: float) -> tuple[float, float]:
        raw.FPDFText_GetCharOrigin(self._raw, index, self._x, self._y)
        x, y = self._x.value, self._y.value
        return x * cos + y * sin, y * cos - x * sin

    def _cells(self, first: int, last: int, size: float) -> list[Cell]:
        cells: list[Cell] = []
        for word in _WORD.finditer(self._text, first, last + 1):
            raw.FPDFText_GetLooseCharBox(self._raw, self._index(word.start()), self._box)
            left = self._box.left
            raw.FPDFText_GetLooseCharBox(self._raw, self._index(word.end() - 1), self._box)
            text = _cleaned(word[0])
            is_near = cells and left - cells[-1].right < _CELL_GAP * size
            # Accounts set a currency sign far from its figure.
            if cells and (
                cells[-1].text in ("$", "€", "£") or (is_near and text != "$") or text == "%"
            ):
                cells[-1] = Cell(f"{cells[-1].text} {text}", cells[-1].left, self._box.right)
            else:
                cells.append(Cell(text, left, self._box.right))
        return cells if len(cells) > 1 else []


def _as_surrogates(found: re.Match[str]) -> str:
    high, low = divmod(ord(found[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)
