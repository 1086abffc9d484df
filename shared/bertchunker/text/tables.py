"""Tables with pipes, tabs or commas, and in HTML: their rows, cells and headers."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from bertchunker.text.titles import markdown_title

HTML_CELL = re.compile(r"<t([rdh])\b", re.IGNORECASE)

_DELIMITER_ROW = re.compile(r"(?!- )\|? *:?-++:? *+(?:\| *+:?-++:? *+)*+\|?")
_RULE = re.compile(r"[-=+|: ]*[-=][-=+|: ]*")
CELL_PIPE = re.compile(r"(?<!\\)\|")
_HTML_TABLE = re.compile(r"<(/?)table\b[^<>]*>", re.IGNORECASE)
_HTML_ROW = re.compile(r"<tr\b", re.IGNORECASE)
_HTML_CELL_TEXT = re.compile(r"<t[dh]\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_TIGHT_COMMA = re.compile(r"[,;]\S")
_NUMBER = re.compile(r"[^\w]*\d[\d\W]*")
_CSV_SAMPLE = 6
_MOST_HEADER_ROWS = 3
_HEADER_REACH = 20_000


def pipe_cells(row: str) -> list[str]:
    """Return the cells of a row with pipes."""
    cells = CELL_PIPE.split(row)
    return cells[not cells[0] : -1 if not cells[-1] else None]


def is_delimiter_row(line: str) -> bool:
    """Tell whether a line is the one under a GFM table's header."""
    return ("|" in line or ":" in line) and bool(_DELIMITER_ROW.fullmatch(line))


def is_rule(line: str) -> bool:
    """Tell whether a line of a table is only drawn, and holds no cells."""
    return bool(_RULE.fullmatch(line))


def csv_delimiter(lines: Sequence[str]) -> str | None:
    """Return the comma or semicolon that parts each of the first lines into as many cells."""
    sample = lines[:_CSV_SAMPLE]
    if len(sample) < 3 or not all(map(_TIGHT_COMMA.search, sample)):
        return None
    for delimiter in ";,":
        counts = {len(_csv_cells(line, delimiter)) for line in sample}
        if len(counts) == 1 and counts != {1}:
            return delimiter
    return None


def _csv_cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:_HEADER_REACH]], delimiter=delimiter))


def html_tables(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span of each outermost `<table>` that closes."""
    depth = opening = 0
    for tag in _HTML_TABLE.finditer(text, start, end):
        if not tag[1]:
            opening, depth = opening if depth else tag.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield opening, tag.end()


def table_header(table: str) -> list[str]:
    """Return each header row of a table of any kind, as plain cells joined with bars."""
    table = table[:_HEADER_REACH]
    rows, marked = _html_rows(table) if _HTML_TABLE.match(table) else _line_rows(table)
    rows = [list(map(markdown_title, row)) for row in rows]
    count = marked or 1
    if count == 1 and len(rows) > 2 and _has_second_header_row(*rows):
        count = 2
    # A cell that spans columns is often written once for each.
    named = [filter(None, row if n else dict.fromkeys(row)) for n, row in enumerate(rows[:count])]
    return list(filter(None, map(" | ".join, named)))


def _html_rows(table: str) -> tuple[list[list[str]], int]:
    """Return the first rows, and how many of them the markup calls a header."""
    sources = _HTML_ROW.split(table)[1:_CSV_SAMPLE]
    rows = [[_TAG.sub(" ", cell) for cell in _HTML_CELL_TEXT.split(row)[1:]] for row in sources]
    lowered = [source.lower() for source in sources[:_MOST_HEADER_ROWS]]
    in_head = next((n for n, row in enumerate(lowered, 1) if "</thead" in row), 0)
    all_th = next((n for n, row in enumerate(lowered) if "<td" in row), len(lowered))
    return rows, in_head or all_th


def _line_rows(table: str) -> tuple[list[list[str]], int]:
    lines = list(
        islice(filter(None, (line.strip(" >") for line in table.splitlines())), _CSV_SAMPLE)
    )
    rules = [number for number, line in enumerate(lines) if number and is_rule(line)]
    marked = sum(not is_rule(line) for line in lines[: rules[0]]) if rules else 0
    lines = [line for line in lines if not is_rule(line)]
    if all("|" in line for line in lines[:2]):
        return list(map(pipe_cells, lines)), marked
    if delimiter := "\t" if "\t" in lines[0] else csv_delimiter(lines):
        return [_csv_cells(line, delimiter) for line in lines], marked
    return [re.split(" {2,}", line) for line in lines], marked


def _has_second_header_row(first: list[str], second: list[str], *body: list[str]) -> bool:
    """A first row may span columns, which a second names; or the second may give their units."""
    if len(first) < len(second) or any(not b or a == b for a, b in pairwise(first)):
        return True
    columns = zip(second[::-1], *(row[::-1] for row in body), strict=False)
    named = [top for top, *cells in columns if all(map(_NUMBER.fullmatch, cells))]
    return any(any(map(str.isalpha, top)) for top in named) and not any(
        map(_NUMBER.fullmatch, second)
    )
