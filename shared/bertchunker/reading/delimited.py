"""CSV and its relatives as a table."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bertchunker.reading.writing import table
from bertchunker.records import Source
from bertchunker.support.checks import MAX_TEXT_LENGTH

_DECLARED = re.compile(r'"?sep=(.)"?\n')  # Excel's hint
_SAMPLE_ROWS = 50


def read_csv(text: str) -> Source:
    """Convert values that commas, semicolons, tabs or bars separate."""
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    limit = csv.field_size_limit(MAX_TEXT_LENGTH)
    try:
        delimiter = declared[1] if declared else max("\t;,|", key=lambda mark: _fit(text, mark))
        return Source(table(list(_rows(text, delimiter))))
    except csv.Error as error:
        raise ValueError(f"it is not CSV: {error}") from None
    finally:
        csv.field_size_limit(limit)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)


def _fit(text: str, delimiter: str) -> tuple[int, int]:
    """Count the rows that it splits, and those of one width. `csv.Sniffer` fails on short rows."""
    rows = islice(_rows(text[: 1 << 20], delimiter), _SAMPLE_ROWS)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.total(), max(widths.values(), default=0)
