"""Tables in a PDF, found by the gaps that line up in their rows."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from statistics import median

from bertchunker.reading.pdf.extraction import Cell, Line
from bertchunker.reading.wrapping import ITEM

_WIDEST_STEP = 4  # ems between two lines of a table
_LONGEST_VALUE = 25  # characters


def find_tables(lines: Sequence[Line]) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Yield the first line of each table, the line after its last, and its rows."""
    done = 0
    for run in _runs(lines):
        seeds = [lines[index] for index in run]
        columns = _columns(seeds)
        if len(columns) < 2 or len(seeds) < (3 if len(columns) == 2 else 2):
            continue
        start, stop = max(done, run[0]), run[-1] + 1
        # Cells of several lines reach above the first full row and below the last.
        for index in reversed(range(done, start)):
            if _is_within(lines[index], lines[index + 1], columns):
                start = index
            elif index + 1 != run[0] or lines[index].right > columns[1][0]:
                break  # Only a label may stand between the header and the first row.
        while stop < len(lines) and lines[stop].left > columns[0][1] and not lines[stop].cells:
            if not _is_next_to(lines[stop], lines[stop - 1]):
                break
            stop += 1
        rows = _rows(lines[start:stop], columns)
        # Two columns without a header are more often terms and their definitions.
        has_values = median(len(row[-1]) for row in rows) < _LONGEST_VALUE
        if len(rows) > 1 and (len(columns) > 2 or lines[start].is_bold or has_values):
            yield start, stop, rows
            done = stop


def _is_row(line: Line) -> bool:
    is_item = len(line.cells) == 2 and ITEM.fullmatch(
        f"{line.cells[0].text} "[:8].replace("• ", "•")
    )
    is_numbered = len(line.cells) == 2 and line.is_bold and line.text[0].isdigit()
    return bool(line.cells) and not (is_item or is_numbered)


def _is_next_to(line: Line, other: Line) -> bool:
    is_near = line.page == other.page and abs(line.y - other.y) < _WIDEST_STEP * other.size
    return is_near and line.size < 1.2 * other.size


def _runs(lines: Sequence[Line]) -> Iterator[list[int]]:
    """Group the lines that have cells, where only labels and parts of cells lie between them."""
    run: list[int] = []
    for index, line in enumerate(lines):
        if run:
            row = lines[run[-1]]
            is_wide = line.right - line.left > 0.75 * (row.right - min(row.left, line.left))
            is_prose = is_wide and line.left < row.cells[0].right
            is_near = _is_next_to(line._replace(size=row.size), lines[index - 1])
            is_title = line.size > 1.2 * row.size and not line.cells
            if not is_near or is_title or (is_prose and not _is_row(line)):
                yield run
                run = []
        if _is_row(line):
            run.append(index)
    if run:
        yield run


def _columns(rows: Sequence[Line]) -> list[tuple[float, float]]:
    """Return the left and right edge of each column, going by the fullest rows."""
    counts = Counter(len(row.cells) for row in rows)
    usual = max((count for count, uses in counts.items() if uses > 1), default=0)
    full = [row.cells for row in rows if len(row.cells) == usual]
    # The cells of one rank share a column even where they do not overlap, as under a centred title.
    columns = [
        (min(cell.left for cell in cells), max(cell.right for cell in cells))
        for cells in zip(*full, strict=True)
    ]
    if all(before[1] <= after[0] for before, after in pairwise(columns)):
        return columns
    # Some rows have left out other cells than the rest, so only their places tell.
    columns = []
    for cell in sorted(chain.from_iterable(full), key=lambda cell: cell.left):
        if columns and cell.left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], cell.right)
        else:
            columns.append((cell.left, cell.right))
    return columns if 3 * len(columns) >= 2 * usual else []


def _is_within(line: Line, neighbour: Line, columns: list[tuple[float, float]]) -> bool:
    is_beside = abs(line.y - neighbour.y) < line.size or line.y < neighbour.y
    is_in_first = is_beside and line.right < columns[1][0]
    return _is_next_to(line, neighbour) and (line.left > columns[0][1] or is_in_first)


def _rows(lines: Sequence[Line], columns: list[tuple[float, float]]) -> list[list[str]]:
    def column_of(cell: Cell) -> int:
        overlaps = [min(right, cell.right) - max(left, cell.left) for left, right in columns]
        return overlaps.index(max(overlaps))

    rows: list[list[str]] = []
    reached, last_y = 0, 0.0
    header_y = next((line.y for line in lines if line.left < columns[0][1]), lines[0].y)
    for line in lines:
        cells = line.cells or (Cell(line.text, line.left, line.right),)
        if len(rows) < 2 and line.y < header_y + line.size / 2:
            cells = tuple(word for cell in cells for word in _spread(cell, columns))
        places = list(map(column_of, cells))
        is_lower = last_y - line.y > 0.6 * line.size
        if places[0] == 0:
            is_new = is_lower and (reached > 0 or not line.text[0].islower())
        else:
            is_new = is_lower and places[0] < reached and len(cells) > 1 and len(rows) > 1
        if is_new or not rows:
            rows.append([""] * len(columns))
        for place, cell in zip(places, cells, strict=True):
            rows[-1][place] += f" {cell.text}"
        reached, last_y = places[-1], line.y
    return rows


def _spread(cell: Cell, columns: list[tuple[float, float]]) -> Iterator[Cell]:
    """Split the titles of several columns, which stand too close for a gap, into their words."""
    covered = sum(left < cell.right and cell.left < right for left, right in columns)
    if covered < 2 or cell.left < columns[0][1]:
        yield cell
        return
    step = (cell.right - cell.left) / len(cell.text)
    for word in re.finditer(r"\S+", cell.text):
        yield Cell(word[0], cell.left + step * word.start(), cell.left + step * word.end())
