"""Headings from a PDF's outline: the lines of a page that spell one of its entries."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from bertchunker.reading.pdf.extraction import Entry
from bertchunker.reading.pdf.flow import LABEL_LINE, Body, Part
from bertchunker.reading.pdf.ordering import Line
from bertchunker.reading.running import letters

_MOST_LINES = 5
_LABEL = re.compile(r"^(?:[^\W\d]{4,10} )?(?:[A-Z]?[\d.]*\d|[IVX]{1,5}|[A-Z])[.):]? +")


def place_outline(
    lines: Sequence[Line], outline: Sequence[Entry], body: Body
) -> list[tuple[int, Part]]:
    """Return the headings in order, each with the index of its first line."""
    entries = defaultdict(list)
    for entry in outline:
        entries[entry.page].append(entry)
    placed, start = [], 0
    for page, group in groupby(lines, lambda line: line.page):
        own = list(group)
        placed += [(start + at, part) for at, part in _place_on_page(own, entries[page], body)]
        start += len(own)
    return sorted(placed, key=lambda pair: pair[0])


def _place_on_page(
    lines: list[Line], entries: list[Entry], body: Body
) -> Iterator[tuple[int, Part]]:
    keys = [letters(line.text) for line in lines] if entries else []
    spans = defaultdict(list)
    for first in sorted(range(len(keys)), key=lambda n: not body.stands_out(lines[n])):
        openings = {keys[first], letters(_LABEL.sub("", lines[first].text))} - {""}
        for stop in range(first + 1, min(len(keys), first + _MOST_LINES) + 1):
            for opening in openings:
                spans[opening + "".join(keys[first + 1 : stop])].append(range(first, stop))
    taken: set[int] = set()
    for entry in entries:
        spellings = spans[letters(entry.title)] or spans[letters(_LABEL.sub("", entry.title))]
        if span := next(filter(taken.isdisjoint, spellings), None):
            above = lines[span[0] - 1]
            is_free = span[0] and span[0] - 1 not in taken
            if is_free and body.stands_out(above) and LABEL_LINE.fullmatch(above.text):
                span = range(span[0] - 1, span.stop)
            taken.update(span)
            yield (
                span[0],
                Part("heading", lines[span[0] : span.stop], entry.page, level=entry.level),
            )
