"""A PDF's runs of text, outline and title, from PDFium's characters and their boxes."""

import ctypes
import math
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from bertchunker.reading.pdf.ordering import Line, in_reading_order
from bertchunker.reading.writing import SYMBOL_FONT
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import MAX_TEXT_LENGTH
from bertchunker.text.characters import code_points
from bertchunker.text.words import DIGIT, JOINS_LEFT, SPACE, TRAITS

_LOCK = threading.Lock()  # PDFium is not safe to use from two threads, even on different files.

_UNUSUAL = re.compile("[\x00-\x1f\x7f-\x9f\xad\ud800-\uf8ff\uffff]")
_BOLD = re.compile(rb"bold|-bd|black|heavy|demi|medi(?!um)|cmbx|sfbx|sfsx|cmssbx|cmb\d", re.I)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|monl|(cm|sf)(sl|i)?tt|typewr", re.I)
_FORCE_BOLD = 1 << 18  # among a font's flags
_LEAST_TEXT = 100  # characters; fewer on a page-sized picture are a stamp on a scan
_SPACE_GAP, _RUN_GAP, _SHIFT = 0.15, 0.5, 0.12  # shares of a character's height

# With plain addresses, a call for each character is fast enough.
_get_box = ctypes.cast(
    raw.FPDFText_GetLooseCharBox,
    ctypes.PYFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p),
)


class Entry(NamedTuple):
    """An entry of the outline. The top level is 1."""

    title: str
    level: int
    page: int


class Page(NamedTuple):
    """A page's lines in reading order, where its foot and head are, and whether it is a scan."""

    lines: list[Line]
    foot: float
    head: float
    is_scan: bool


def extract(data: bytes) -> tuple[list[Page], list[Entry], str]:
    """Return the pages, the outline and the title. This build of PDFium runs no scripts."""
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            title = _string(raw.FPDF_GetMetaText, document, b"Title")
            places = ((mark, mark.get_dest()) for mark in document.get_toc())
            outline = [
                Entry(_string(raw.FPDFBookmark_GetTitle, mark), mark.level + 1, page)
                for mark, place in places
                if place and (page := place.get_index()) is not None
            ]
            return list(_pages(document)), outline, title
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise ValueError("it is encrypted; save a copy without the password") from None
        raise ValueError(f"it is damaged, or no PDF: {error}") from None


def _string(get: Callable[..., int], *arguments: Any) -> str:
    buffer = (ctypes.c_ushort * (get(*arguments, None, 0) // 2))()
    get(*arguments, buffer, 2 * len(buffer))
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").replace("\0", "").split())


def _pages(document: Any) -> Iterator[Page]:
    length = 0
    for number in range(len(document)):
        with closing(document[number]) as page:
            page.set_rotation(0)  # Else PDFium may give the letters backwards.
            with closing(page.get_textpage()) as characters:
                if (length := length + characters.count_chars()) > MAX_TEXT_LENGTH:
                    raise ValueError(
                        f"its text is over the limit of {MAX_TEXT_LENGTH:,} characters"
                    )
                yield _read_page(page, characters, number)


def _read_page(page: Any, characters: Any, number: int) -> Page:
    count, handle = characters.count_chars(), characters.raw
    points = code_points(characters.get_text_range(errors="surrogatepass"))
    if len(points) != count:  # It leaves some characters out of the text.
        points = np.fromiter(map(raw.FPDFText_GetUnicode, repeat(handle), range(count)), np.intp)
    # It has the same marks for a hyphen at a line's end as for a glyph without a meaning.
    for at in np.flatnonzero((points == 2) | (points == 0xFFFE)).tolist():
        points[at] = ord("-") if raw.FPDFText_IsHyphen(handle, at) else 0xFFFD
    boxes = np.zeros((count, 4), np.float32)
    addresses = range(boxes.ctypes.data, boxes.ctypes.data + boxes.nbytes, 16)
    list(map(_get_box, repeat(ctypes.addressof(handle.contents)), range(count), addresses))
    left, bottom, right, top = page.get_bbox()
    is_shown = (boxes[:, 2] >= left) & (boxes[:, 0] <= right) & (boxes[:, 1] >= bottom)
    is_shown &= (boxes[:, 3] <= top) & (TRAITS[points.clip(max=0x10FFFF)] & SPACE == 0)
    shown = np.flatnonzero(is_shown)
    # Only a glyph that is not level with the one before can be turned another way.
    is_moved = (abs(np.diff(boxes[shown][:, 1::2], axis=0, prepend=np.inf)) > 0.1).any(axis=1)
    angles = map(raw.FPDFText_GetCharAngle, repeat(handle), shown[is_moved].tolist())
    turns = (
        np.round(np.fromiter(angles, float) / (np.pi / 4)).astype(int)[is_moved.cumsum() - 1] % 8
    )
    uses = np.bincount(turns, minlength=1)
    lines: list[Line] = []
    for rank, turn in enumerate(np.argsort(-uses, kind="stable")[: max(1, np.count_nonzero(uses))]):
        spin = complex(np.exp(0.25j * np.pi * turn))
        glyphs = shown[turns == turn]
        runs = list(_runs(page, characters, number, points, _upright(boxes, spin), glyphs, spin))
        if rank:  # A stamp in the margin, a watermark or the label of an axis is no heading.
            size = min(line.size for line in lines) if lines else 1
            lines += [
                n._replace(size=size, is_bold=False, y=math.nan) for n in in_reading_order(runs)
            ]
        else:
            lines = in_reading_order([*runs, *_fields(page, number, spin)])
            [(_, head, _, foot)] = _upright(np.array([[left, top, right, bottom]]), spin).tolist()
    pictures = page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]) if count < _LEAST_TEXT else ()
    spans = (picture.get_bounds() for picture in pictures)
    is_scan = any(2 * (c - a) * (d - b) > (right - left) * (top - bottom) for a, b, c, d in spans)
    return Page(lines, foot, head, is_scan)


def _upright(boxes: Floats, spin: complex) -> Floats:
    """Turn boxes, each of which is a left, a top, a right and a bottom."""
    if spin == 1:
        return boxes
    corners = (boxes[:, [0, 0, 2, 2]] + 1j * boxes[:, [1, 3, 1, 3]]) * spin
    xs, ys = corners.real, corners.imag
    return np.column_stack((xs.min(1), ys.max(1), xs.max(1), ys.min(1)))


def _runs(
    page: Any,
    characters: Any,
    number: int,
    points: Ints,
    boxes: Floats,
    glyphs: Ints,
    spin: complex,
) -> Iterator[Line]:
    """Group glyphs that follow each other closely on one line."""
    if not len(glyphs):
        return
    glyphs = _untangled(page, characters, points, boxes, glyphs)
    own = points[glyphs]
    is_mark = TRAITS[own] & JOINS_LEFT != 0  # An accent has no width, and stands with its letter.
    bases = np.maximum.accumulate(np.arange(len(own)) * ~is_mark)
    lefts, tops, rights, bottoms = boxes[glyphs[bases]].T
    heights = (tops - bottoms).clip(0.1)
    gaps = np.maximum(lefts[1:] - rights[:-1], lefts[:-1] - rights[1:]) / heights[1:]
    shifts = np.maximum(abs(np.diff(tops)), abs(np.diff(bottoms))) / heights[1:]
    is_new = (gaps > _RUN_GAP) | (shifts > _SHIFT) | (own[1:] == ord("$"))
    # PDFium's spaces are right, but it may end a line after each letter.
    steps, is_space = np.diff(glyphs), points[glyphs[1:] - 1] == ord(" ")
    is_spaced = np.where((steps == 1) | ((steps == 2) & is_space), steps == 2, gaps > _SPACE_GAP)
    # It also turns round the letters of one Arabic glyph, which share their box.
    is_arabic = own[1:] >> 8 == 6
    is_spaced &= ~(is_arabic & is_mark[1:])
    is_same_box = (np.diff(lefts) == 0) & (np.diff(rights) == 0) & ~is_mark[1:] & ~is_mark[:-1]
    for at in np.flatnonzero(is_arabic & is_same_box):
        own[at : at + 2] = own[at + 1], own[at]
    spaces = np.flatnonzero(is_spaced) + 1
    text = (
        np.insert(own, spaces, ord(" "))
        .astype("<u4")
        .tobytes()
        .decode("utf-32-le", "surrogatepass")
    )
    edges = np.concatenate(([0], np.flatnonzero(is_new) + 1, [len(own)]))
    offsets = (edges + spaces.searchsorted(edges)).tolist()
    sides = np.minimum.reduceat(lefts, edges[:-1]), np.maximum.reduceat(rights, edges[:-1])
    fonts, x, y = _Fonts(characters.raw), ctypes.c_double(), ctypes.c_double()
    for order, (start, stop) in enumerate(pairwise(edges.tolist())):
        first, middle, last = glyphs[[start, (start + stop) // 2, stop - 1]].tolist()
        raw.FPDFText_GetCharOrigin(characters.raw, middle, x, y)
        place = (
            float(sides[0][order]),
            float(sides[1][order]),
            (complex(x.value, y.value) * spin).imag,
        )
        spelled = _cleaned(text[offsets[order] : offsets[order + 1]])
        if spelled.strip():
            yield Line(
                spelled,
                number,
                *place,
                fonts.size(middle),
                *fonts.style(first, middle, last),
                order,
            )


def _untangled(page: Any, characters: Any, points: Ints, boxes: Floats, glyphs: Ints) -> Ints:
    """PDFium sorts a line from left to right, which puts a sign into a figure that it overlaps."""
    (lefts, _, rights, bottoms), is_digit = boxes[glyphs].T, TRAITS[points[glyphs]] & DIGIT != 0
    is_inside = (lefts[2:] - rights[:-2] < (rights - lefts)[1:-1] / 4) & (lefts[2:] > lefts[:-2])
    if not (
        is_inside & is_digit[:-2] & ~is_digit[1:-1] & (abs(bottoms[2:] - bottoms[:-2]) < 1)
    ).any():
        return glyphs
    stored = page.get_objects([raw.FPDF_PAGEOBJ_TEXT])
    ranks = {bytes(each.raw): rank for rank, each in enumerate(stored)}
    owners = map(raw.FPDFText_GetTextObject, repeat(characters.raw), glyphs.tolist())
    return glyphs[np.argsort([ranks.get(bytes(owner), 0) for owner in owners], kind="stable")]


class _Fonts:
    """Asks PDFium about the type of single characters: asking about all would be too slow."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._matrix, self._flags = handle, raw.FS_MATRIX(), ctypes.c_int()
        self._name = ctypes.create_string_buffer(256)
        self._known: dict[bytes, tuple[bool, bool]] = {}

    def size(self, index: int) -> float:
        raw.FPDFText_GetMatrix(self._handle, index, m := self._matrix)
        scale = abs(m.a * m.d - m.b * m.c) / (math.hypot(m.a, m.b) or 1)
        return float(round(abs(raw.FPDFText_GetFontSize(self._handle, index)) * scale, 1) or 1)

    def style(self, *indices: int) -> tuple[bool, bool]:
        """Tell whether all of these are bold, and whether all are monospaced."""
        if not any(self._style(indices[0])):
            return False, False
        bolds, monospaced = zip(*map(self._style, indices), strict=True)
        return all(bolds), all(monospaced)

    def _style(self, index: int) -> tuple[bool, bool]:
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), self._flags)
        if (name := self._name.value) not in self._known:
            is_bold = _BOLD.search(name) or self._flags.value & _FORCE_BOLD
            self._known[name] = bool(is_bold), bool(_MONOSPACED.search(name))
        return self._known[name]


def _fields(page: Any, number: int, spin: complex) -> Iterator[Line]:
    """Yield what has been typed onto a page, or filled into its form, where it stands."""
    form, box = page.formenv, raw.FS_RECTF()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note, text = raw.FPDFPage_GetAnnot(page, index), ""
        if (kind := raw.FPDFAnnot_GetSubtype(note)) == raw.FPDF_ANNOT_FREETEXT:
            text = _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
        elif kind == raw.FPDF_ANNOT_WIDGET and form:
            ticks = raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON
            if raw.FPDFAnnot_GetFormFieldType(form, note) in ticks:
                text = "☑" if raw.FPDFAnnot_IsChecked(form, note) else "☐"
            elif not raw.FPDFAnnot_GetFormFieldFlags(form, note) & raw.FPDF_FORMFLAG_TEXT_PASSWORD:
                text = _string(raw.FPDFAnnot_GetFormFieldValue, form, note)
        if text and not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            raw.FPDFAnnot_GetRect(note, box)
            [(left, top, right, bottom)] = _upright(
                np.array([[box.left, box.top, box.right, box.bottom]]), spin
            ).tolist()
            y = max((top + bottom) / 2 - 4, top - 16)
            yield Line(f" {text}", number, left, right, y, 10, False, False, -1)
        raw.FPDFPage_CloseAnnot(note)


def _cleaned(text: str) -> str:
    """Spell out symbols. A glyph that the file gives no meaning becomes U+FFFD."""
    if not _UNUSUAL.search(text):
        return text
    text = re.sub("^( ?)[\ue000-\uf8ff\x7f-\x9f](?= |$)", r"\1•", text).translate(SYMBOL_FONT)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return re.sub(
        "[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\uffff]", "\ufffd", re.sub("\xad(?!$)", "", text)
    )
