"""The way from a PDF's bytes to its Markdown."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from bertchunker.reading.pdf.extraction import Page, extract
from bertchunker.reading.pdf.flow import LARGE, Body, Part, find_parts, without_interruptions
from bertchunker.reading.pdf.ordering import Line
from bertchunker.reading.pdf.outline import place_outline
from bertchunker.reading.pdf.prominence import is_prose, text_of, title_part, with_headings
from bertchunker.reading.running import DEPTH, running_lines
from bertchunker.reading.wrapping import LEADER, Joiner
from bertchunker.reading.writing import fenced, heading, plain, table, true_title
from bertchunker.records import Source
from bertchunker.text.patterns import BULLETS

_MARGIN, _MARGIN_GAP = 0.13, 1.6  # a share of the page's height; ems between two lines
_BULLET = re.compile(rf"^[{BULLETS}]\s*")


def read_pdf(data: bytes) -> Source:
    """Convert a PDF.

    Raises:
        ValueError: It is damaged or encrypted, or none of its pages has text.
    """
    pages, outline, stated_title = extract(data)
    if not (every := [line for page in pages for line in page.lines]):
        raise ValueError("it has no text; if it is a scan, run OCR on it first")
    body = Body.of(every)
    texts = [["\t".join(c.text for c in n.cells) or n.text for n in page.lines] for page in pages]
    running = running_lines(texts, [dict(_margins(page, body)) for page in pages], True)
    lines = [
        line
        for page, dropped in zip(pages, running, strict=True)
        for number, line in enumerate(page.lines)
        if number not in dropped
    ] or every
    if len(headings := place_outline(lines, outline, body)) > 1:
        parts = list(_by_outline(lines, headings, body))
    else:
        parts = with_headings(find_parts(lines, body), body)
    parts = list(without_interruptions(parts, body))
    text, starts = _write(parts, Joiner(line.text for line in lines), len(pages))
    filled = {line.page for line in lines}
    unread = {
        "no text on {}: blank, or a scan that needs OCR": [
            number for number, page in enumerate(pages) if page.is_scan or number not in filled
        ],
        "some signs on {} have no known meaning, and stand as \ufffd": sorted(
            {line.page for line in lines if "\ufffd" in line.text}
        ),
    }
    notes = tuple(note.format(_ranges(numbers)) for note, numbers in unread.items() if numbers)
    title = true_title(stated_title) or _printed_title(lines, body)
    return Source(text, title, starts, notes=notes)


def _margins(page: Page, body: Body) -> Iterator[tuple[int, tuple[bool, int]]]:
    """Yield the small lines at the head and the foot that a gap sets off, with their heights."""
    upright = [(n, line) for n, line in enumerate(page.lines) if not math.isnan(line.y)]
    downwards = sorted(upright, key=lambda pair: -pair[1].y)
    for edge, inwards in (page.head, downwards), (page.foot, downwards[::-1]):
        steps = [abs(a.y - b.y) for (_, a), (_, b) in pairwise(inwards[: DEPTH + 1])]
        least = _MARGIN_GAP * body.size
        depth = max(
            (n for n, step in enumerate(steps, 1) if step > least), default=len(inwards) == 1
        )
        for number, line in inwards[:depth]:
            is_small = line.size <= LARGE * body.size or line.text.isdigit()
            if (
                abs(edge - line.y) < _MARGIN * (page.head - page.foot)
                and is_small
                and len(line.cells) < 4
            ):
                yield number, (edge == page.head, round(line.y / 4))
            elif (
                edge == page.foot
                and is_small
                and not line.cells
                and line is inwards[0][1]
                and line.text[-1].isdigit()
            ):
                # A printed web page has its footer where its text ends. Only its number can tell.
                yield number, (False, -1 - line.page)


def _by_outline(lines: list[Line], headings: list[tuple[int, Part]], body: Body) -> Iterator[Part]:
    done = headings[0][0]
    # An outline often leaves out the cover and the contents, whose headings are the largest type.
    front = with_headings(find_parts(lines[:done], body), body) if done else []
    yield from (part._replace(level=1) for part in front)
    for start, part in headings:
        yield from find_parts(lines[done:start], body)
        yield part
        done = start + len(part.lines)
    yield from find_parts(lines[done:], body)


def _printed_title(lines: list[Line], body: Body) -> str | None:
    parts = find_parts([line for line in lines if line.page == lines[0].page], body)
    index = title_part(parts, body)
    sizes = [part.lines[0].size for part in parts]
    has_prose = any(is_prose(part, body) for part in parts)
    if index is None or (has_prose and sizes.count(sizes[index]) > 1):
        return None
    return text_of(parts[index])


def _write(parts: Sequence[Part], joiner: Joiner, page_count: int) -> tuple[str, tuple[int, ...]]:
    texts: list[str] = []
    starts: list[int] = []
    length = 0
    for part in parts:
        pieces = _pieces(part, joiner)
        for number, (page, text) in enumerate(pieces, 1):
            starts += [length] * (page + 1 - len(starts))
            texts.append(text + "\n\n" * (number == len(pieces)))
            length += len(texts[-1])
    starts += [length - 1] * (page_count - len(starts))
    return "".join(texts)[:-1], tuple(starts)


def _pieces(part: Part, joiner: Joiner) -> list[tuple[int, str]]:
    """Return a part's Markdown, in pieces that each lie on one page."""
    if part.kind == "table":
        return [(part.page, table(part.rows))]
    if part.kind == "rows":
        return [(part.page, "\n\n".join(plain(" ".join(row).strip()) for row in part.rows))]
    if part.kind == "code":
        left = min(line.left for line in part.lines)
        indents = [min(40, round((line.left - left) / (0.6 * line.size))) for line in part.lines]
        code = "\n".join(" " * n + line.text for n, line in zip(indents, part.lines, strict=True))
        opening, *texts, closing = fenced(code).split("\n")
        texts[0] = f"{opening}\n{texts[0]}"
        pieces = [(line.page, f"{text}\n") for line, text in zip(part.lines, texts, strict=True)]
        return [*pieces, (part.lines[-1].page, closing)]
    texts = [LEADER.sub(" … ", line.text) for line in part.lines]
    for number, (text, following) in enumerate(pairwise([*texts, ""])):
        if number == 0 or number - 1 in part.breaks:
            text = text if part.kind == "heading" else _BULLET.sub("- ", plain(text))
        if number in part.breaks and part.kind != "heading":
            texts[number] = f"{text}\n"
        else:
            texts[number] = joiner.ending(text, following) if following else text
    if part.kind == "heading":
        return [(part.page, heading("".join(texts), part.level))]
    return [(line.page, text) for line, text in zip(part.lines, texts, strict=True)]


def _ranges(pages: list[int]) -> str:
    runs = [
        [page + 1 for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return f"page{'s' * (len(pages) > 1)} {', '.join(spans)}"
