"""CSV and its relatives as a table."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bertchunker.reading.writing import table
from bertchunker.records import Source

_DECLARED = re.compile(r'\A"?sep=(.)"?\n')  # Excel's hint
_SAMPLE_ROWS = 50


def read_csv(text: str) -> Source:
    """Convert values that commas, semicolons, tabs or bars separate."""
    return Source(table([cells for _, cells in csv_rows(text)]))


def csv_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and the cells of each row."""
    if declared := _DECLARED.match(text):
        return _rows(text[declared.end() - 1 :], declared[1])
    fits = {mark: _fit(text[: 1 << 16], mark) for mark in "\t;,|"}
    delimiter = max(fits, key=fits.__getitem__)
    # One column of decimal figures has a comma in each row but its header.
    is_one_column = re.fullmatch(r"[^,\n]*(?:\n[-+€$ \d.]*(?:,\d+)?[ %€]*)++", text[:9999])
    return _rows(text, "\t" if is_one_column else delimiter)


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The csv module has one limit for the process, and lets a stray quote swallow later rows."""
    mark = re.escape(delimiter)
    inner = r'[^"\t]' if delimiter == "\t" else '[^"]'
    cell = rf' *"((?:{inner}++|"")*+)" *(?={mark}|\n|\Z)|([^{mark}\n]*+)'
    line, cells = 1, []
    for quoted, bare, end in re.findall(rf"(?:{cell})({mark}|\n|\Z)", text):
        cells.append(quoted.replace('""', '"') or bare.lstrip(" "))
        if end != delimiter:
            yield line, cells
            line, cells = line + 1 + "".join(cells).count("\n"), []


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """Count the rows that it splits, and those of one width. `csv.Sniffer` fails on short rows."""
    rows = islice(_rows(text, delimiter), _SAMPLE_ROWS)
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    return widths.total(), max(widths.values(), default=0)
