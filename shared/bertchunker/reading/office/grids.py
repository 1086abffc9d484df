"""The cells of a sheet as tables, each under its own header, and as the lines between them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bertchunker.reading.writing import plain, table
from bertchunker.support.checks import MAX_TEXT_LENGTH
from bertchunker.text.patterns import FIGURE

type Row = dict[int, str]  # the cells that are not empty, by column

_DAY = re.compile(r"(?:19|20)\d\d[-/].*")


def tables(rows: dict[int, Row]) -> str:
    """Return a sheet's rows, which are given by their numbers, as Markdown."""
    return "\n\n".join(_blocks({n: rows[n] for n in sorted(rows) if rows[n]}))


def _dense(rows: list[Row]) -> list[list[str]]:
    """Return rows with a cell for each column in use."""
    columns = sorted(set().union(*rows))
    if 3 * len(rows) * len(columns) > MAX_TEXT_LENGTH:
        raise ValueError(f"a table is over the limit of {MAX_TEXT_LENGTH:,} characters")
    return [[row.get(column, "") for column in columns] for row in rows]


def _blocks(rows: dict[int, Row]) -> Iterator[str]:
    for part, is_table in _stacked(rows):
        if not is_table:
            yield from (
                plain(" ".join(text.split())) for row in part.values() for text in row.values()
            )
        elif len(edges := _edges(list(part.values()))) == 2:
            yield table(_dense(list(part.values())))
        else:
            for left, right in pairwise(edges):
                yield tables(
                    {n: {c: row[c] for c in row if left <= c < right} for n, row in part.items()}
                )


def _stacked(rows: dict[int, Row]) -> Iterator[tuple[dict[int, Row], bool]]:
    """Yield tables and the lone cells between them. Only a blank row can end a table."""
    current: dict[int, Row] = {}
    lone: dict[int, Row] = {}
    columns: set[int] = set()
    for number, row in rows.items():
        if number - 1 not in current:
            if len(row) == 1:
                lone[number] = row
                continue
            fits = 2 * len(columns & row.keys()) > len(row)
            if not fits or (len(current) > 1 and _is_header(row)):
                yield from ((current, bool(current)), (lone, False))
                current, lone, columns = {}, {}, set()
        current |= lone | {number: row}
        lone = {}
        columns.update(row)
    yield from ((current, bool(current)), (lone, False))


def _is_header(row: Row) -> bool:
    """Columns are named by words, years or days, but a row that opens with a day is an entry."""
    return not (_DAY.fullmatch(row[min(row)]) or any(map(FIGURE.fullmatch, row.values())))


def _edges(rows: list[Row]) -> list[int]:
    """Return where tables that stand side by side start, after a blank column and with labels."""
    columns = sorted(set().union(*rows))
    edges = [columns[0]]
    for before, column, after in zip(columns[1:], columns[2:], columns[3:], strict=False):
        if column > before + 1 > edges[-1] + 1 and after == column + 1:
            cells = [row[column] for row in rows if column in row]
            if sum(any(map(str.isalpha, cell)) for cell in cells) > max(1, 0.8 * len(cells)):
                edges.append(column)
    return [*edges, columns[-1] + 1]
