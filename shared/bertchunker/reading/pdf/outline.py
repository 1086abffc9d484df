"""Headings from a PDF's outline."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from bertchunker.reading.pdf.extraction import Entry, Line
from bertchunker.reading.pdf.flow import LABEL_LINE, Body, Part

_MOST_LINES = 5
# "2.1", "IV" or "Appendix B", without its spaces and dots.
_LABEL = re.compile(r"[^\W\d]{0,10}\d{1,8}|(?:appendix|annex|part|chapter)?(?:[ivx]{1,5}|[a-z])?")


def is_usable(outline: Sequence[Entry]) -> bool:
    """Tell an outline of sections from one that lists pages, or the files that were merged."""
    titles = [entry.title.lower() for entry in outline]
    others = [
        t for t in titles if not re.fullmatch(r"(?:page|slide|seite|scan|img)?\W*\d+|.*\.pdf", t)
    ]
    return len(others) > max(1, len(titles) / 2)


def place_outline(
    lines: Sequence[Line], outline: Sequence[Entry], body: Body
) -> list[tuple[int, Part]]:
    """Return each entry as a heading, in the order of the text, with the index of its first line.

    A heading takes the lines that spell its title. If there are none, it takes no line.
    """
    entries = defaultdict(list)
    for entry in outline:
        entries[entry.page].append(entry)
    placed, start = [], 0
    pages = {page: list(own) for page, own in groupby(lines, lambda line: line.page)}
    for page in sorted(pages.keys() | entries.keys()):
        own = pages.get(page, [])
        placed += [(start + at, part) for at, part in _place_on_page(own, entries[page], body)]
        start += len(own)
    return sorted(placed, key=lambda pair: (pair[0], len(pair[1].lines)))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _place_on_page(
    lines: list[Line], entries: list[Entry], body: Body
) -> Iterator[tuple[int, Part]]:
    keys = [_letters(line.text) for line in lines] if entries else []
    taken: set[int] = set()
    cursor = 0
    for entry in entries:
        spans = [span for span in _spellings(keys, _letters(entry.title)) if taken.isdisjoint(span)]
        title = entry.title
        if spans:
            span = min(spans, key=lambda span: _distance(lines[span[0]], entry, body))
            title = _labelled(title, " ".join(lines[index].text for index in span))
        else:
            span = _nearest(lines, keys, entry, cursor, taken)
        if span and span[0] and span[0] - 1 not in taken:
            above = lines[span[0] - 1]
            if body.stands_out(above) and LABEL_LINE.fullmatch(above.text):
                span = range(span[0] - 1, span.stop)
                title = _labelled(title, f"{above.text} {title}", above.text)
        taken.update(span)
        cursor = span.stop
        own = lines[span.start : span.stop]
        yield span.start, Part("heading", own, entry.page, title=title, level=entry.level)


def _spellings(keys: list[str], title: str) -> Iterator[range]:
    """Yield the runs of lines that are the title, perhaps after a number."""
    for last, key in enumerate(keys):
        if not (key and title) or key[-1] != title[-1]:
            continue
        for first in range(last, max(-1, last - _MOST_LINES), -1):
            text = "".join(keys[first : last + 1])
            if len(text) >= len(title):
                if text.endswith(title) and _LABEL.fullmatch(text[: -len(title)]):
                    yield range(first, last + 1)
                break


def _distance(line: Line, entry: Entry, body: Body) -> tuple[bool, float]:
    return not body.stands_out(line), -line.size if entry.y is None else abs(entry.y - line.y)


def _labelled(title: str, printed: str, label: str = "") -> str:
    """Put the number that the page prints before a title that lacks it: texts refer to it."""
    if not label:
        extra = len(_letters(printed)) - len(_letters(title))
        found = re.match(rf"(?:[\W_]*[^\W_]){{{extra}}}[.):]?(?= )", printed) if extra > 0 else None
        label = found[0] if found else ""
    if not label or _letters(title).startswith(_letters(label)):
        return title
    return f"{label} {title.removeprefix(label.split()[-1] + ' ')}"


def _nearest(
    lines: list[Line], keys: list[str], entry: Entry, cursor: int, taken: set[int]
) -> range:
    """Find where an entry points. The line there is its heading if it is nearly the title."""
    title = _letters(entry.title)
    free = [index for index in range(len(lines)) if index not in taken]
    if entry.y is None:
        at = next((n for n in free if n >= cursor and keys[n].startswith(title)), cursor)
    else:
        at = next((n for n in free if lines[n].y <= entry.y + 1), len(lines))
    is_alike = at in free and SequenceMatcher(None, keys[at][:300], title[:300]).ratio() > 0.9
    return range(at, at + is_alike)
