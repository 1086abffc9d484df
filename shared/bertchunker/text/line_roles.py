"""What each line is: a heading, code, a row, an item, or the rest of the line before."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bertchunker.records import Format
from bertchunker.support.arrays import Bools, Ints, locate, ranges
from bertchunker.text.blocks import CODE_INDENT, Block, Heading, Kind
from bertchunker.text.lines import Lines
from bertchunker.text.markup import read_markup
from bertchunker.text.patterns import LIST_ITEM
from bertchunker.text.plain_headings import (
    LONGEST_UNNUMBERED,
    Prose,
    find_plain_headings,
    read_number,
)
from bertchunker.text.tables import csv_delimiter, is_rule
from bertchunker.text.words import (
    DIGIT,
    LETTER,
    LOWER,
    Words,
)
from bertchunker.text.wraps import find_wraps

_ONLY_MARKS = re.compile(r"[-=*_ ]{3,}")
_LOOSE_KINDS = "html", "table"  # The other blocks are cut between lines, as code is.


class LineRoles(NamedTuple):
    """What each line is. Headings and blocks count lines."""

    headings: list[Heading]
    blocks: list[Block]
    kinds: Ints
    is_whole: Bools  # Its sentences are cut apart only if it is too large.
    is_inside: Bools  # It goes on with a block or heading.


def read_lines(
    text: str, words: Words, lines: Lines, after_stop: Bools, formats: Sequence[Format | None]
) -> LineRoles:
    """Read the lines of a document. `after_stop` flags those before which a sentence ends."""
    headings, blocks, unmarked = _read_markup(lines, formats)
    is_marked, opens_marked = _cover(lines, [heading[:2] for heading in headings])
    is_code, opens_code = _cover(lines, [b[1:] for b in blocks if b.kind not in _LOOSE_KINDS])
    blocks = _with_loose_tables(words, lines, blocks, is_marked)
    is_row, opens_table = _cover(lines, [block[1:] for block in blocks if block.kind == "table"])
    is_prose = ~(is_code | is_row | is_marked)
    is_signed = (lines.opening & LETTER == 0) | (words.ends[lines.firsts] - lines.starts == 2)
    signed = np.flatnonzero(is_signed & is_prose).tolist()
    is_item = lines.flags([line for line in signed if LIST_ITEM.match(lines.texts[line])])
    is_prose[[line for line in signed if _ONLY_MARKS.fullmatch(lines.texts[line])]] = False
    is_wrapped = find_wraps(text, words, lines, is_prose, is_item, after_stop)
    is_bare = np.array([not known for known in formats])[lines.owners]
    plain = _plain_headings(lines, unmarked, is_prose, is_wrapped, after_stop, is_bare)
    is_plain, opens_plain = _cover(lines, [heading[:2] for heading in plain])
    is_heading = is_marked | is_plain

    # Later rules override earlier ones.
    kinds = np.full(len(lines.texts), Kind.LINE, np.uint8)
    kinds[is_item] = Kind.ITEM
    kinds[is_row & ~opens_table] = Kind.ROW
    kinds[is_wrapped] = Kind.WRAP
    kinds[is_wrapped & after_stop] = Kind.SENTENCE
    kinds[lines.after_blank & ~is_item] = Kind.PARAGRAPH
    kinds[is_code | is_heading] = Kind.CODE_LINE
    kinds[is_code & lines.after_blank] = Kind.CODE_PARAGRAPH
    kinds[opens_code] = Kind.CODE
    kinds[opens_plain] = Kind.PLAIN_HEADING
    kinds[opens_marked] = Kind.HEADING
    is_inside = (is_row & ~opens_table) | (is_code & ~opens_code)
    is_inside |= is_heading & ~(opens_marked | opens_plain)
    kinds[lines.previous(is_heading) & ~is_inside] = Kind.UNDER_HEADING
    kinds[_rows_under_headers(lines, blocks)] = Kind.UNDER_HEADING
    return LineRoles(
        sorted(headings + plain), blocks, kinds, is_code | is_row | is_heading, is_inside
    )


def _read_markup(
    lines: Lines, formats: Sequence[Format | None]
) -> tuple[list[Heading], list[Block], list[tuple[int, int, bool]]]:
    """Also return the texts whose plain lines may be headings, and whether each has a title."""
    edges = [*np.flatnonzero(lines.opens_text).tolist(), len(lines.texts)]
    headings: list[Heading] = []
    blocks: list[Block] = []
    unmarked = []
    for first, end in pairwise(edges):
        own, own_blocks = read_markup(lines.of_text(first, end), formats[lines.owners[first]])
        headings += [Heading(first + a, first + b, level, title) for a, b, level, title in own]
        blocks += [Block(kind, first + a, first + b) for kind, a, b in own_blocks]
        has_only_title = len(own) == 1 and own[0].start == 0 and not own_blocks
        is_records = formats[lines.owners[first]] == "records"
        if end - first > 1 and (not own or has_only_title) and not is_records:
            unmarked.append((first, end, has_only_title))
    return headings, blocks, unmarked


def _cover(lines: Lines, spans: list[tuple[int, int]]) -> tuple[Bools, Bools]:
    """Flag the lines within the spans, and the first of each."""
    firsts, ends = np.array(spans, np.intp).reshape(-1, 2).T
    return lines.flags(ranges(firsts, ends - firsts)), lines.flags(firsts)


def _with_loose_tables(
    words: Words, lines: Lines, blocks: list[Block], is_heading: Bools
) -> list[Block]:
    """Add CSV and the runs of lines with pipes or tabs, which may also top a table."""
    tables = [block for block in blocks if block.kind == "table"]
    others = [block for block in blocks if block.kind != "table"]
    is_free = ~(_cover(lines, [block[1:] for block in others])[0] | is_heading)
    is_row, _ = _cover(lines, [block[1:] for block in tables])
    has_cells = locate(words.cell_edges, lines.starts) < locate(words.cell_edges, lines.ends)
    is_row |= has_cells & is_free

    goes_on = is_free & lines.previous(is_free) & ~lines.after_blank
    starts = np.flatnonzero(is_free & ~goes_on)
    ends = np.flatnonzero(is_free & ~lines.next(goes_on)) + 1
    is_long = ends - starts > 2
    for start, end in zip(starts[is_long].tolist(), ends[is_long].tolist(), strict=True):
        if csv_delimiter(lines.texts[start : min(end, start + 9)]):
            is_row[start:end] = True

    goes_on = is_row & lines.previous(is_row) & ~lines.after_blank
    starts = np.flatnonzero(~goes_on & lines.next(goes_on))
    ends = np.flatnonzero(goes_on & ~lines.next(goes_on)) + 1
    tables = [Block("table", *span) for span in zip(starts.tolist(), ends.tolist(), strict=True)]
    return sorted(others + tables, key=lambda block: block.start)


def _rows_under_headers(lines: Lines, blocks: list[Block]) -> list[int]:
    """Return the rows that a table's first needs with it: all down to the one under its rule."""
    rows: list[int] = []
    for kind, first, end in blocks:
        if kind == "table":
            inner = range(first + 1, min(end, first + 4))
            rule = next((line for line in inner if is_rule(lines.texts[line])), first - 1)
            rows += range(first + 1, min(end, rule + 2))
    return rows


def _plain_headings(
    lines: Lines,
    texts: list[tuple[int, int, bool]],
    is_prose: Bools,
    is_wrapped: Bools,
    after_stop: Bools,
    is_bare: Bools,
) -> list[Heading]:
    if not texts:
        return []
    is_numbered = lines.opening & DIGIT != 0
    is_short = (lines.widths <= LONGEST_UNNUMBERED) & (lines.opening & (LETTER | LOWER) == LETTER)
    is_short &= lines.after_blank | after_stop | ~is_wrapped
    # Most lines are ruled out here, at no cost for each.
    is_short &= lines.after_blank | ~lines.next(after_stop)
    is_short |= lines.opens_text  # after a byte order mark
    # In a known format, a line that could have been marked and was not needs a number.
    is_numbered |= ~is_bare & lines.flags(
        [n for n in np.flatnonzero(is_short & ~is_bare).tolist() if read_number(lines.texts[n])]
    )
    may_open = is_prose & (is_numbered | (is_short & is_bare))
    headings: list[Heading] = []
    for first, end, has_title in texts:
        candidates = np.flatnonzero(may_open[first:end]).tolist()
        candidates = [n for n in candidates if lines.indents[first + n] < CODE_INDENT or not n]
        if candidates:
            flags = is_prose[first:end].tolist(), is_wrapped[first:end].tolist()
            found = find_plain_headings(Prose(lines.of_text(first, end), *flags), candidates)
            # Where the author marked a title, one short line is more likely a caption.
            for a, b, level, title in found if len(found) > has_title else ():
                headings.append(Heading(first + a, first + b, level + has_title, title))
    return headings
