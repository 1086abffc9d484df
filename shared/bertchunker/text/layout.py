"""A document's headings and blocks, and so what kind of place each word starts."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from bertchunker.records import Source
from bertchunker.support.arrays import Ints, locate, ranges
from bertchunker.text.blocks import (
    BLOCK_DEPTH,
    DEPTHS,
    INNER_DEPTH,
    LINK_DEPTH,
    Block,
    Heading,
    Kind,
)
from bertchunker.text.line_roles import read_lines
from bertchunker.text.lines import Lines
from bertchunker.text.sentences import find_sentences
from bertchunker.text.tables import HTML_CELL, html_tables
from bertchunker.text.words import (
    PAUSE,
    Words,
    divide_words,
    find_words,
)

_WRAP = r"\n(?![ \t\r]*+\n)"
_LINK = re.compile(
    rf"\[(?:[^\[\]\n]{{1,500}}+|{_WRAP}|\[[^\[\]\n]{{0,500}}+\]){{0,9}}+\]"
    rf"(?:\((?:[^()\n]{{1,2000}}+|{_WRAP}|\([^()\n]{{0,200}}+\)){{0,5}}+\)|\[[^\[\]\n]{{0,99}}+\])"
)
_INLINE_FORMULA = re.compile(rf"\$\$(?:[^$\n]{{1,2000}}+|{_WRAP}){{1,40}}+\$\$")
_IS_RUNNING_TEXT = DEPTHS >= INNER_DEPTH
_IS_RUNNING_TEXT[[Kind.SENTENCE, Kind.LINE]] = True


class Layout(NamedTuple):
    """The words of a document, with the kind and depth of each one's start, and its structure."""

    words: Words
    kinds: Ints
    depths: Ints
    headings: list[Heading]
    blocks: list[Block]


def read_layout(text: str, text_starts: Ints, sources: Sequence[Source]) -> Layout:
    """Read the sources that start at these offsets, each as if it stood alone."""
    words = find_words(text)
    if not len(words.starts):
        nothing = np.empty(0, np.uint8)
        return Layout(words, nothing, nothing, [], [])
    tables = []
    if "<" in text:
        spans = pairwise([*text_starts.tolist(), len(text)])
        tables = [table for span in spans for table in html_tables(text, *span)]
        tags = [tag.start() for span in tables for tag in HTML_CELL.finditer(text, *span)]
        words = divide_words(text, words, tags) if tags else words

    kinds = np.full(len(words.starts), Kind.WORD, np.uint8)
    kinds[1:][words.starts[1:] == words.ends[:-1]] = Kind.LETTER
    kinds[1:][words.last[:-1] & PAUSE != 0] = Kind.CLAUSE
    sentences = find_sentences(text, words, text_starts)
    kinds[sentences] = Kind.SENTENCE

    lines = Lines(text, words, text_starts)
    formats = [source.format for source in sources]
    roles = read_lines(text, words, lines, kinds[lines.firsts] == Kind.SENTENCE, formats)
    in_whole_line = roles.is_whole[locate(lines.firsts, sentences + 1) - 1]
    kinds[sentences[in_whole_line]] = Kind.INNER_SENTENCE
    kinds[lines.firsts] = roles.kinds
    depths = DEPTHS[kinds]
    depths[lines.firsts[roles.is_inside]] = BLOCK_DEPTH

    links = _spans_of(_LINK, text, "]")
    inner = _words_inside(words, np.vstack((links, _spans_of(_INLINE_FORMULA, text, "$"))))
    inner = inner[_IS_RUNNING_TEXT[kinds[inner]]]
    kinds[inner], depths[inner] = np.minimum(kinds[inner], Kind.WORD), LINK_DEPTH

    starts, ends = lines.starts.data, np.concatenate(([0], lines.ends)).data
    headings = [Heading(starts[a], ends[b], level, title) for a, b, level, title in roles.headings]
    blocks = [Block(kind, starts[a], ends[b]) for kind, a, b in roles.blocks]
    if tables := _outside_code(tables, blocks):
        inner, rows, header = _html_rows(text, words, tables)
        kinds[inner] = np.minimum(kinds[inner], Kind.INNER_SENTENCE)
        depths[inner] = depths[inner].clip(INNER_DEPTH)
        kinds[rows], kinds[header], depths[rows] = Kind.ROW, Kind.UNDER_HEADING, BLOCK_DEPTH
        blocks = sorted([*blocks, *(Block("table", *span) for span in tables)], key=itemgetter(1))
    if "records" in formats:
        is_record = np.array([each == "records" for each in formats])
        is_inner = is_record[locate(text_starts, words.starts + 1) - 1] & (words.line_ends < 2)
        is_inner[lines.firsts[lines.opens_text]] = False
        depths[is_inner] = depths[is_inner].clip(BLOCK_DEPTH)
        kinds[is_inner & (kinds == Kind.LINE)] = Kind.INNER_SENTENCE  # The model reads it whole.
    if "slides" in formats:
        firsts = _first_words_of_slides(words, text_starts, sources)
        kinds[firsts], depths[firsts] = Kind.HEADING, 0
        headings = _with_slides(headings, words.starts[firsts].tolist())
    return Layout(words, kinds, depths, headings, blocks)


def _first_words_of_slides(words: Words, text_starts: Ints, sources: Sequence[Source]) -> Ints:
    offsets = [
        base + page
        for base, source in zip(text_starts.tolist(), sources, strict=True)
        if source.format == "slides"
        for page in source.pages[: bisect_left(source.pages, len(source.text.rstrip()))]
    ]
    return locate(words.starts, np.array(offsets, np.int64))


def _with_slides(headings: list[Heading], starts: list[int]) -> list[Heading]:
    """Open each slide with a top heading: its own, or one without a title."""
    by_start = {heading.start: heading for heading in headings}
    for start in starts:
        by_start[start] = by_start.get(start, Heading(start, start, 1, ""))._replace(level=1)
    return sorted(by_start.values())


def _spans_of(pattern: re.Pattern[str], text: str, mark: str) -> Ints:
    spans = [found.span() for found in pattern.finditer(text)] if mark in text else []
    return np.array(spans, np.int64).reshape(-1, 2)


def _words_inside(words: Words, spans: Ints) -> Ints:
    """Return the words that start within any of the spans, after its first character."""
    firsts = locate(words.starts, spans[:, 0] + 1)
    return ranges(firsts, locate(words.starts, spans[:, 1]) - firsts)


def _outside_code(spans: list[tuple[int, int]], blocks: list[Block]) -> list[tuple[int, int]]:
    others = [block for block in blocks if block.kind != "html"] if spans else []
    befores = (bisect_left(others, end, key=itemgetter(1)) for _, end in spans)
    pairs = zip(spans, befores, strict=True)
    return [span for span, before in pairs if not before or others[before - 1].end <= span[0]]


def _html_rows(text: str, words: Words, tables: list[tuple[int, int]]) -> tuple[Ints, Ints, Ints]:
    """Return the words inside HTML tables, those that start rows, and each table's first two."""
    rows = [
        [tag.start() for tag in HTML_CELL.finditer(text, *span) if tag[1] in "rR"]
        for span in tables
    ]
    offsets = [at for own in rows for at in own], [at for own in rows for at in own[:2]]
    starts, header = (locate(words.starts, np.array(each, np.int64)) for each in offsets)
    return _words_inside(words, np.array(tables)), starts, header
