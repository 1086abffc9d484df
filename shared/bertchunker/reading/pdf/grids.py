"""Tables in a PDF, found by the gaps that line up in their rows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from bertchunker.reading.pdf.ordering import Line
from bertchunker.reading.wrapping import LEADER
from bertchunker.text.patterns import FIGURE, LIST_ITEM

_WIDEST_STEP = 4  # ems between two lines of a table
_LONGEST_TITLES = 100  # characters

type _Columns = list[tuple[float, float]]


def find_tables(lines: Sequence[Line]) -> Iterator[tuple[int, int, list[list[str]]]]:
    """Yield the first line of each table, the line after its last, and its rows."""
    done = 0
    for run in _runs(lines):
        start, stop = max(done, run[0]), run[-1] + 1
        if len(columns := _columns([lines[index] for index in run])) < 2:
            continue
        # Cells of several lines reach above the first full row and below the last.
        while start > done and _is_within(lines[start - 1], lines[start], columns):
            start -= 1
        while stop < len(lines) and _is_within(lines[stop], lines[stop - 1], columns):
            stop += 1
        if stop - start > 1:
            yield start, stop, _rows(lines[start:stop], columns)
            done = stop


def _is_row(line: Line) -> bool:
    is_item = len(line.cells) == 2 and LIST_ITEM.fullmatch(f"{line.cells[0].text} ")
    is_numbered = len(line.cells) == 2 and line.is_bold and line.text[0].isdigit()
    is_prose = (
        line.cells and len(line.cells[0].text) > 80 and not FIGURE.fullmatch(line.cells[-1].text)
    )
    return bool(line.cells) and not (is_item or is_numbered or is_prose)


def _is_next_to(line: Line, other: Line) -> bool:
    return line.page == other.page and abs(line.y - other.y) < _WIDEST_STEP * other.size


def _is_within(line: Line, neighbour: Line, columns: _Columns) -> bool:
    is_near = _is_next_to(line, neighbour) and abs(line.y - neighbour.y) < 2.2 * line.size
    is_stored_within = line.y < neighbour.y and line.order < max(
        c.order for c in neighbour.cells or [line]
    )
    return (
        is_near
        and not _opens_next_table(line, neighbour)
        and line.size < 1.2 * neighbour.size
        and (line.left > columns[0][1] or is_stored_within)
    )


def _opens_next_table(line: Line, row: Line) -> bool:
    """Tell the titles of columns that stand, after a gap, under a row of figures."""
    is_apart = (
        row.y - line.y > 1.6 * line.size and bool(row.cells) and line.left > row.cells[0].right
    )
    has_figure = any(FIGURE.fullmatch(cell.text) for cell in line.cells or [line])
    is_apart &= len(line.text) < _LONGEST_TITLES
    return is_apart and not has_figure and bool(FIGURE.fullmatch(row.cells[-1].text))


def _runs(lines: Sequence[Line]) -> Iterator[list[int]]:
    """Group the lines that have cells, where only labels and parts of cells lie between them."""
    run: list[int] = []
    for index, line in enumerate(lines):
        if run:
            row = lines[run[-1]]
            is_wide = line.right - line.left > 0.75 * (row.right - min(row.left, line.left))
            is_prose = is_wide and line.left < row.cells[0].right and not _is_row(line)
            is_title = line.size > 1.2 * row.size and not line.cells
            is_below = _is_next_to(line, lines[index - 1]) and line.y < lines[index - 1].y
            is_title |= row is lines[index - 1] and _opens_next_table(line, row)
            if is_title or is_prose or not is_below or LEADER.search(line.text):
                yield run
                run = []
        if _is_row(line):
            run.append(index)
    if run:
        yield run


def _columns(rows: Sequence[Line]) -> _Columns:
    """Return the left and right edge of each column, going by the fullest rows."""
    counts = Counter(len(row.cells) for row in rows)
    sure = (r for r in rows if counts[len(r.cells)] > 1 or FIGURE.fullmatch(r.cells[-1].text))
    usual = max((len(row.cells) for row in sure), default=max(counts))
    full = [
        sorted(row.cells, key=lambda cell: cell.left) for row in rows if len(row.cells) == usual
    ]
    # The cells of one rank share a column even where they do not overlap, as under a centred title.
    ranks = list(zip(*full, strict=True))
    columns = [(min(c.left for c in cells), max(c.right for c in cells)) for cells in ranks]
    # But two ranks whose cells end at one place are no two columns.
    edges = [{round(cell.right) for cell in cells} for cells in ranks]
    if all(a.isdisjoint(b) for a, b in pairwise(edges)) and all(
        before[0] < after[0] and before[1] - after[0] < 2 * rows[0].size
        for before, after in pairwise(columns)
    ):
        for cell in (c for row in rows for c in row.cells if FIGURE.fullmatch(c.text)):
            if all(cell.right < left or right < cell.left for left, right in columns):
                columns.append((cell.left, cell.right))  # The fullest rows lack this one.
        return sorted(columns)
    # Some rows have left out other cells than the rest, so only their places tell.
    columns = []
    for cell in sorted(chain.from_iterable(full), key=lambda cell: cell.left):
        if columns and cell.left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], cell.right)
        else:
            columns.append((cell.left, cell.right))
    return columns


def _rows(lines: Sequence[Line], columns: _Columns) -> list[list[str]]:
    """Join the lines of each row. The file stores all lines of a cell before the next cell."""
    placed = [_placed(line, columns) for line in lines]
    top, (left, right) = lines[0], (columns[1][0], columns[-1][1])
    if (
        not top.cells
        and abs(top.left + top.right - left - right) < (right - left) / 3
        and columns[2:]
    ):
        placed[0] = {0: [top]}  # A title over all columns of values is none's own.
    firsts, lasts = (
        [own[at][0].order for own in placed if at in own] for at in (0, len(columns) - 1)
    )
    is_by_column = len(firsts) > 2 and max(firsts) < min(lasts, default=0)
    rows: list[dict[int, list[Line]]] = []
    for cells in placed:
        above = rows[-1] if rows else {}
        figures = {at for at, own in cells.items() if FIGURE.fullmatch(_text(own))}
        stored = [cell.order for own in above.values() for cell in own]
        is_header = (
            len(rows) == 1
            and not figures
            and not (0 in cells and above.get(0, [top])[-1] is not top)
        )
        first = min(own[0].order for own in cells.values())  # A form's field has no order.
        is_inside = not is_by_column and 0 <= first < max(stored, default=0)
        is_rest = 0 not in cells and 2 * len(cells) <= len(columns)
        clashes = any(FIGURE.fullmatch(_text(above.get(at, []))) for at in figures)
        clashes |= 0 in cells and len(figures & above.keys()) > 1  # A label with figures is a row.
        if not rows or clashes or not (is_header or is_inside or is_rest):
            rows.append({})
        for at, own in cells.items():
            rows[-1].setdefault(at, []).extend(own)
    return [[_text(row.get(at, [])) for at in range(len(columns))] for row in rows]


def _placed(line: Line, columns: _Columns) -> dict[int, list[Line]]:
    """Put each cell into the column that it overlaps most. Close titles may make one cell."""
    cells: dict[int, list[Line]] = {}
    for whole in line.cells or [line]:
        covered = sum(left < whole.right and whole.left < right for left, right in columns)
        is_parted = covered > 1 and whole.text[0] not in "$€£"
        for cell in (is_parted and whole.cells) or [whole]:
            overlaps = [min(right, cell.right) - max(left, cell.left) for left, right in columns]
            at = 0 if cell.left < columns[0][0] + cell.size else overlaps.index(max(overlaps))
            cells.setdefault(at, []).append(cell)
    return cells


def _text(cells: list[Line]) -> str:
    return " ".join(cell.text.strip() for cell in cells)
