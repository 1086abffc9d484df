"""The header of the table that a chunk starts in the middle of."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from bertchunker.records import Chunk
from bertchunker.text.origins import origin_of
from bertchunker.text.patterns import FIGURE
from bertchunker.text.placing import Placed, place
from bertchunker.text.tables import csv_cells, csv_delimiter, is_rule, pipe_cells
from bertchunker.text.titles import markdown_title

_LINE = re.compile(r"[^\s>][^\r\n]*")
_HTML_START = re.compile(r"<table\b", re.IGNORECASE)
_HTML_ROW = re.compile(r"<tr\b(?:(?!<tr\b).)*", re.IGNORECASE | re.DOTALL)
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_ROWS_READ = 9
_MOST_ROWS = 4
_REACH = 20_000
_LONGEST = 4000  # Stores limit a chunk's metadata.


class Header(NamedTuple):
    """A table's header, as plain rows whose cells are joined with bars, and as it is written."""

    rows: tuple[str, ...] = ()
    text: str = ""


class _Row(NamedTuple):
    cells: list[str]
    end: int


def find_headers(placed: Placed) -> list[Header]:
    """Return the header over each chunk. Its text is what the chunk itself does not have of it."""
    text, tables = placed.source.text, [b for b in placed.outline.blocks if b.kind == "table"]

    @cache
    def header_of(start: int, end: int) -> Header:
        return _read_header(text[start : min(end, start + _REACH)])

    headers = []
    for start, _ in placed.spans:
        number = bisect_left(tables, start, key=lambda table: table.start) - 1
        if number < 0 or start >= tables[number].end:
            headers.append(Header())
        else:
            rows, written = header_of(tables[number].start, tables[number].end)
            headers.append(Header(rows, written[: start - tables[number].start].rstrip()))
    return headers


def table_headers(chunks: Sequence[Chunk]) -> list[str]:
    """Return the header, as written, over each of one document's chunks, if its layout is known."""
    origin = origin_of(chunks[0]) if chunks else None
    if origin and origin.outline and origin.outline.blocks:
        return [header.text for header in find_headers(place([chunks])[0])]
    return [getattr(chunk, "table_header", "") for chunk in chunks]


def header_rows(header: str) -> tuple[str, ...]:
    """Return the plain rows of a header that was found before."""
    return _read_header(header, _MOST_ROWS).rows if header else ()


def _read_header(table: str, least: int = 1) -> Header:
    rows, marked = _html_rows(table) if _HTML_START.match(table) else _line_rows(table)
    cells = [list(map(markdown_title, row.cells)) for row in rows]
    count = min(max(marked, least), len(rows))
    while 0 < count < min(_MOST_ROWS, len(rows) - 1) and _goes_on(*cells[count - 1 :]):
        count += 1
    # A cell that spans columns is often written once for each.
    named = [filter(None, row if n else dict.fromkeys(row)) for n, row in enumerate(cells[:count])]
    end = rows[count - 1].end if count else 0
    return Header(tuple(filter(None, map(" | ".join, named))), table[:end] * (end <= _LONGEST))


def _html_rows(table: str) -> tuple[list[_Row], int]:
    """Return the first rows, and how many of them the markup calls a header."""
    found = list(islice(_HTML_ROW.finditer(table), _ROWS_READ))
    rows = [_Row([_TAG.sub(" ", c) for c in _HTML_CELL.split(r[0])[1:]], r.end()) for r in found]
    lowered = [row[0].lower() for row in found[:_MOST_ROWS]]
    in_head = next((n for n, row in enumerate(lowered, 1) if "</thead" in row), 0)
    return rows, in_head or next((n for n, row in enumerate(lowered) if "<td" in row), len(lowered))


def _line_rows(table: str) -> tuple[list[_Row], int]:
    lines: list[str] = []
    ends: list[int] = []
    marked = 0
    for line in islice(_LINE.finditer(table), _ROWS_READ):
        if not is_rule(line[0].rstrip()):
            lines.append(line[0].rstrip(" "))
            ends.append(line.end())
        elif lines:
            marked, ends[-1] = marked or len(lines), line.end()
    if all("|" in line for line in lines[:2]):
        rows = list(map(pipe_cells, lines))
    elif delimiter := "\t" if "\t" in lines[0] else csv_delimiter(lines):
        rows = [csv_cells(line, delimiter) for line in lines]
    else:
        rows = [re.split(" {2,}", line) for line in lines]
    return list(map(_Row, rows, ends)), marked if marked <= _MOST_ROWS else 0


def _goes_on(above: list[str], row: list[str], *below: list[str]) -> bool:
    """Tell whether a row names the columns that the one above spans, or gives their units."""
    if not any(row[1:]) or any(map(FIGURE.fullmatch, row)):
        return False
    if not row[0] or len(above) < len(row) or any(not b or a == b for a, b in pairwise(above)):
        return True
    columns = zip(row[::-1], *(each[::-1] for each in below), strict=False)
    return any(
        any(map(str.isalpha, top))
        and any(cells)
        and all(map(FIGURE.fullmatch, filter(None, cells)))
        for top, *cells in columns
    )
