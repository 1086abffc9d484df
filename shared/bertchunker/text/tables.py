"""Tables with pipes, tabs or commas, and in HTML: their rows and cells."""

import csv
import re
from collections.abc import Iterator, Sequence

HTML_CELL = re.compile(r"<t([rdh])\b", re.IGNORECASE)

_DELIMITER_ROW = re.compile(r"(?!- )\|? *:?-++:? *+(?:\| *+:?-++:? *+)*+\|?")
_RULE = re.compile(r"[-=+|: ]*[-=][-=+|: ]*")
CELL_PIPE = re.compile(r"(?<!\\)\|")
_HTML_TABLE = re.compile(r"<(/?)table\b[^<>]*>", re.IGNORECASE)
_TIGHT_COMMA = re.compile(r"[,;]\S")
_CSV_SAMPLE = 6
_LONGEST_LINE = 20_000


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
        counts = {len(csv_cells(line, delimiter)) for line in sample}
        if len(counts) == 1 and counts != {1}:
            return delimiter
    return None


def csv_cells(line: str, delimiter: str) -> list[str]:
    """Return the cells of one line."""
    return next(csv.reader([line[:_LONGEST_LINE]], delimiter=delimiter))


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
