"""A page's runs of text as lines, in the order in which a person reads them."""

import re
from collections import Counter
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from bertchunker.reading.writing import shifted

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CELL_GAP, _PROSE_WIDTH = 0.9, 10  # ems
_MOST_GUTTERS = 6
_PLAY = 5  # points by which a quotation mark may hang into the gutter


class Line(NamedTuple):
    """A line of text, or a part of one. Measures are in points, and `y` grows up the page."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    is_bold: bool
    is_monospaced: bool
    order: int
    """Its place among the page's runs, as the file stores them."""
    cells: tuple[Line, ...] = ()
    """Its parts, if gaps set any off."""


def in_reading_order(runs: list[Line]) -> list[Line]:
    """Read columns of prose one after the other, and all else from the top down."""
    rows, lines = _rows(runs), []
    while found := _find_columns(rows):
        start, stop, sides = found
        lines += in_reading_order([run for row in rows[:start] for run in row])
        lines += [line for side in sides for line in in_reading_order(side)]
        rows = rows[stop:]
    return lines + list(map(_line, rows))


def _rows(runs: list[Line]) -> list[list[Line]]:
    """Group the runs that stand side by side, with those that are raised or lowered."""
    rows: list[list[Line]] = []
    main = None
    for run in sorted(runs, key=lambda run: -run.y):
        if main is None or main.y - run.y > min(
            0.55 * max(main.size, run.size), 0.9 * min(main.size, run.size)
        ):
            rows.append([])
            main = run
        rows[-1].append(run)
        main = run if (run.size, len(run.text)) > (main.size, len(main.text)) else main
    return rows


def _is_prose(run: Line) -> bool:
    is_wide = run.right - run.left > _PROSE_WIDTH * run.size and not run.is_monospaced
    return is_wide and 2 * sum(map(str.isalpha, run.text)) > len(run.text)


def _find_columns(rows: list[list[Line]]) -> tuple[int, int, list[list[Line]]] | None:
    """Return the longest stretch of rows that a gutter parts, and the runs on its two sides."""
    prose = {id(run) for row in rows for run in row if _is_prose(run)}
    edges = Counter(round(run.left) - _PLAY for row in rows for run in row if id(run) in prose)
    ends = Counter(round(run.right) + _PLAY for row in rows for run in row if id(run) in prose)
    found, margin = [], min((run.left for row in rows for run in row), default=0)
    for edge, _ in [*edges.most_common(_MOST_GUTTERS), *ends.most_common(2)]:
        if edge < margin:  # Nothing stands to its left.
            continue
        is_crossed = [any(r.left < edge < r.right for r in row) for row in rows]
        for crosses, numbers in groupby(range(len(rows)), is_crossed.__getitem__):
            start, *more = numbers
            runs = (
                []
                if crosses
                else [run for row in rows[start : start + len(more) + 1] for run in row]
            )
            sides = [[run for run in runs if (run.left < edge) == left] for left in (True, False)]
            if more and all(sides) and _are_columns(sides, prose):
                found.append((start, start + len(more) + 1, sides[:: _direction(runs)]))
    return max(found, key=lambda each: each[1] - each[0], default=None)


def _are_columns(sides: list[list[Line]], prose: set[int]) -> bool:
    """Tell columns from a table, whose file stores it cell by cell, or which has short values."""
    stored = sorted((run.order, number) for number, side in enumerate(sides) for run in side)
    switches = sum(a[1] != b[1] for a, b in pairwise(stored))
    counts = [sum(id(run) in prose for run in side) for side in sides]
    shares = [count / len(side) for count, side in zip(counts, sides, strict=True)]
    if switches <= min(2, len(stored) // 2) + len(stored) // 8:
        widths = (max(r.right for r in side) - min(r.left for r in side) for side in sides)
        return max(counts) > 1 and max(shares) > 0.4 and min(widths) > 8 * sides[0][0].size
    wraps = sum(run.text.lstrip()[0].islower() for side in sides for run in side)
    return (
        min(counts) > 1 and min(shares) > 0.6 and switches > min(counts) and 3 * wraps > len(stored)
    )


def _direction(runs: list[Line]) -> int:
    text = "".join(run.text for run in runs)
    is_reversed = not text.isascii() and 3 * len(_RIGHT_TO_LEFT.findall(text)) > len(text)
    return -1 if is_reversed else 1


def _line(row: list[Line]) -> Line:
    """Join a row's runs. Wide gaps part it into cells."""
    row = sorted(row, key=lambda run: run.left)
    # An unknown sign before words is a bullet. Before a figure, it may be a minus.
    if (
        row[1:]
        and row[0].text.strip() == "\ufffd"
        and row[1].left - row[0].right > row[0].size / 4
        and not row[1].text.lstrip()[0].isdigit()
    ):
        row[0] = row[0]._replace(text="•")
    groups = [row[:1]]
    for run, reached in zip(row[1:], accumulate((run.right for run in row), max), strict=False):
        before, text = "".join(each.text for each in groups[-1]).strip(), run.text.strip()
        # Accounts set a currency sign far from its own figure, and close to the one before.
        is_far = run.left - reached > _CELL_GAP * max(run.size, groups[-1][-1].size)
        is_next = text.startswith("$") and not any(map(str.isalpha, before))
        if (is_far or is_next) and before not in ("$", "€", "£", "(", "•") and text != "%":
            groups.append([])
        groups[-1].append(run)
    cells = list(map(_joined, groups))[:: _direction(row)]
    line = (
        _joined(cells)._replace(text=" ".join(cell.text for cell in cells))
        if cells[1:]
        else cells[0]
    )
    is_row = len(cells) > 1 and not line.is_monospaced and ". . . ." not in line.text
    return line._replace(cells=tuple(cells) if is_row else ())


def _joined(runs: list[Line]) -> Line:
    if len(runs) == 1:
        return runs[0]._replace(text=runs[0].text.strip(), cells=tuple(runs))
    main = max(runs, key=lambda run: run.size * len(run.text) ** 0.1)
    runs, text = sorted(runs, key=lambda run: run.left)[:: _direction(runs)], ""
    runs = [run._replace(text=_written(run, main)) for run in runs]
    for before, run in zip([None, *runs], runs, strict=False):
        gap = max(run.left - before.right, before.left - run.right) if before else 0
        is_spaced = gap > 0.15 * main.size or (
            run.text[0] == " " and gap > (-0.1 if run.size >= main.size else 0.05) * main.size
        )
        is_spaced |= text[-1:].isascii() and bool(_RIGHT_TO_LEFT.match(run.text))
        text += " " * is_spaced + run.text.strip()
    words = [run for run in runs if any(map(str.isalnum, run.text)) and run.size > 0.8 * main.size]
    return main._replace(
        text=text.strip(),
        left=min(run.left for run in runs),
        right=max(run.right for run in runs),
        is_bold=all(run.is_bold for run in words or runs),
        is_monospaced=all(run.is_monospaced for run in words or runs),
        cells=tuple(runs),
    )


def _written(run: Line, main: Line) -> str:
    rise, least = (run.y - main.y) / main.size, 0.1 if run.size < 0.9 * main.size else 0.25
    is_off = abs(rise) > least and run.text.count(" ") < 3 and run.order >= 0 <= main.order
    return shifted(run.text, rise) if is_off else run.text
