"""The way from a PDF's bytes to its Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from bertchunker.reading.pdf.extraction import Entry, Line, extract
from bertchunker.reading.pdf.flow import LARGE, Body, Part, find_parts
from bertchunker.reading.pdf.outline import is_usable, place_outline
from bertchunker.reading.pdf.prominence import is_prose, text_of, title_part, with_headings
from bertchunker.reading.running import DEPTH, Edge, running_lines
from bertchunker.reading.wrapping import LEADER, Joiner
from bertchunker.reading.writing import fenced, heading, plain, table, true_title
from bertchunker.records import Source

_MARGIN_GAP = 1.4  # times the usual distance between lines
_BULLET = re.compile(r"^[•‣◦▪●■]\s*")


def read_pdf(data: bytes) -> Source:
    """Convert a PDF.

    Raises:
        ValueError: It is damaged or encrypted, or none of its pages has text.
    """
    pages, outline, stated_title = extract(data)
    if not any(pages):
        raise ValueError("it has no text; if it is a scan, run OCR on it first")
    lines = [line for page in pages for line in page]
    body = Body.of(lines)
    running = running_lines(
        [[line.text for line in page] for page in pages], [_edges(page, body) for page in pages]
    )
    lines = [
        line
        for page, dropped in zip(pages, running, strict=True)
        for number, line in enumerate(page)
        if number not in dropped
    ] or lines
    if is_usable(outline):
        parts = list(_by_outline(lines, outline, body))
    else:
        parts = with_headings(list(find_parts(lines, body)), body)
    text, starts = _write(parts, Joiner(line.text for line in lines), len(pages))
    empty = [number for number, page in enumerate(pages, 1) if not page]
    notes = (f"no text on {_ranges(empty)}: blank, or a scan that needs OCR",) if empty else ()
    return Source(
        text, true_title(stated_title) or _printed_title(lines, body), starts, notes=notes
    )


def _edges(page: list[Line], body: Body) -> tuple[list[Edge], list[Edge]]:
    downwards = sorted(enumerate(page), key=lambda pair: -pair[1].y)
    return _edge(downwards[: DEPTH + 1], body), _edge(downwards[::-1][: DEPTH + 1], body)


def _edge(lines: list[tuple[int, Line]], body: Body) -> list[Edge]:
    least = _MARGIN_GAP * min(body.leading, 1.3) * body.size
    gaps = [abs(a.y - b.y) > least for (_, a), (_, b) in pairwise(lines)]
    set_off = gaps.index(True) + 1 if any(gaps) else int(len(lines) == 1)
    edges = []
    for depth, (number, line) in enumerate(lines):
        is_set_off = depth < set_off
        is_large = line.size > LARGE * body.size or (body.stands_out(line) and not is_set_off)
        has_words = any(map(str.isalpha, line.text))
        edges.append(Edge(number, line.text, line.y, is_set_off, is_large and has_words))
    return edges


def _by_outline(lines: list[Line], outline: list[Entry], body: Body) -> Iterator[Part]:
    headings = place_outline(lines, outline, body)
    done = headings[0][0]
    # An outline often leaves out the cover and the contents, whose headings are the largest type.
    front = with_headings(list(find_parts(lines[:done], body)), body) if done else []
    sizes = [part.lines[0].size for _, part in headings if part.level == 1 and part.lines]
    for part in front:
        if part.kind == "heading" and part.lines and part.lines[0].size < min(sizes, default=0):
            part = part._replace(kind="heading" if part.level == 1 else "text")
        yield part._replace(level=1)
    for start, part in headings:
        yield from find_parts(lines[done:start], body)
        yield part
        done = max(done, start + len(part.lines))
    yield from find_parts(lines[done:], body)


def _printed_title(lines: list[Line], body: Body) -> str | None:
    parts = list(find_parts([line for line in lines if line.page == lines[0].page], body))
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
        return [(part.page, heading(part.title or "".join(texts), part.level))]
    return [(line.page, text) for line, text in zip(part.lines, texts, strict=True)]


def _ranges(pages: list[int]) -> str:
    runs = [
        [page for _, page in run] for _, run in groupby(enumerate(pages), lambda p: p[1] - p[0])
    ]
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs]
    return f"page{'s' * (len(pages) > 1)} {', '.join(spans)}"
