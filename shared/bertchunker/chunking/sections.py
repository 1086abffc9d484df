"""Where sections start: at headings, and where the model is sure of a new topic."""

import numpy as np

from bertchunker.chunking.ruler import Ruler
from bertchunker.chunking.rules import Rules
from bertchunker.chunking.segments import Row, words_at
from bertchunker.support.arrays import Bools, Floats, Ints, lasts_of, locate, sigmoid
from bertchunker.text.blocks import NESTED_LEVEL, Kind
from bertchunker.text.document import Document

CONFIDENCE = 0.3  # About one sentence in eleven starts a section.
STUB_LENGTH = 28  # tokens, whatever the counter; a shorter section joins a neighbour
HUGE_LENGTH = 1 << 23  # characters; to skip parts of a longer text would take too much memory
_MOST_TOKENS_PER_WORD = 2.5  # WordPiece spells some scripts letter by letter.


def whole_sections(document: Document, ruler: Ruler, rules: Rules) -> Ints | None:
    """Return the spans of the sections that will be one chunk each, and so need no model."""
    if not rules.cuts_at_sections or rules.threshold is not None or rules.least:
        return None
    if len(document.text) > HUGE_LENGTH:
        return None
    offsets = np.array([h.start for h in document.headings if h.level < NESTED_LEVEL], np.int64)
    words = np.union1d(document.first_words, locate(document.starts, offsets))
    starts = document.starts[words]
    ends = document.words.ends[lasts_of(words, len(document.starts))]
    _, tokens = _lengths_between(document, starts, ends)
    may_fit = (tokens >= STUB_LENGTH) & (ends - starts <= rules.likely_length)
    spans = np.column_stack((starts, ends))[may_fit]
    whole: Ints = spans[ruler.sizes(*spans.T) <= rules.room]
    return whole


def heading_starts(document: Document, row: Row, may_be_cut: Bools, rules: Rules) -> Bools:
    """Flag each segment at which a heading starts a chunk. All that follow a wall start one."""
    levels = np.zeros(len(row.starts), np.int64)
    headings = [(h.start, h.level + 1) for h in document.headings if h.level < NESTED_LEVEL]
    offsets, own_levels = np.array(headings, np.int64).reshape(-1, 2).T
    places = locate(row.starts, offsets).clip(max=len(levels) - 1)
    is_free = document.kinds[locate(document.starts, offsets)] != Kind.UNDER_HEADING
    is_free &= (row.starts[places] == offsets) & may_be_cut[places]
    levels[places[is_free]] = own_levels[is_free]

    edges = np.flatnonzero((levels > 0) | row.after_wall)
    words, tokens = _lengths_between(document, row.starts[edges], row.ends_of(edges))
    lengths = np.minimum(tokens, _MOST_TOKENS_PER_WORD * words).astype(np.int64)
    sizes = row.sizes_between(edges)
    columns = [each.tolist() for each in (row.after_wall[edges], levels[edges], lengths, sizes)]
    starts = row.after_wall.copy()
    starts[edges[_without_stubs(rules.room, *columns)]] = True
    return starts


def _without_stubs(
    room: int, after_wall: list[bool], levels: list[int], lengths: list[int], sizes: list[int]
) -> list[int]:
    """Return the sections that start a chunk.

    A stub joins the next section if that is under it or a stub too, and else the one before.
    """

    def is_stub(length: int, size: int) -> bool:
        return length < STUB_LENGTH and 2 * size < room

    kept: list[int] = []
    length = size = 0
    for index in range(len(levels) + 1):
        is_last = index == len(levels) or after_wall[index]
        if kept and is_stub(length, size):
            opens_text = after_wall[kept[-1]]
            if not is_last and (
                opens_text
                or levels[index] > levels[kept[-1]]
                or is_stub(lengths[index], sizes[index])
            ):
                length, size = length + lengths[index], size + sizes[index]
                continue
            if not opens_text:
                kept.pop()
        if index < len(levels):
            kept.append(index)
            length, size = lengths[index], sizes[index]
    return kept


def topic_starts(
    document: Document, row: Row, logits: Floats, starts: Bools, is_large: Bools
) -> Bools:
    """Add to `starts` where a new topic is likely in a large section, if that leaves no stub."""
    words, at_word = words_at(document, row.starts)
    chances = np.nan_to_num(sigmoid(logits[words])) * at_word
    # It must stand out too: a scorer that says the same everywhere has no opinion.
    is_likely = is_large & ~starts & (chances > CONFIDENCE) & (chances > np.roll(chances, 1))
    is_likely &= (document.depths[words] == 0) & (document.kinds[words] != Kind.UNDER_HEADING)
    likely = np.flatnonzero(is_likely)
    edges = np.flatnonzero(starts)
    owners = locate(edges, likely) - 1
    _, before = _lengths_between(document, row.starts[edges][owners], row.starts[likely])
    _, after = _lengths_between(document, row.starts[likely], row.ends_of(edges)[owners])
    is_apart = np.minimum(before, after) >= STUB_LENGTH
    places = before + owners * len(document.text)  # Those of two sections are never near.

    kept: list[tuple[int, float, int]] = []
    columns = places[is_apart], logits[words[likely[is_apart]]], likely[is_apart]
    for topic in zip(*(column.tolist() for column in columns), strict=True):
        if not kept or topic[0] - kept[-1][0] >= STUB_LENGTH:
            kept.append(topic)
        elif topic[1] > kept[-1][1]:  # Of two that are near, the likelier stays.
            kept[-1] = topic
    starts = starts.copy()
    starts[[segment for _, _, segment in kept]] = True
    return starts


def _lengths_between(document: Document, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """Return the words and marks in each span, and its tokens by the built-in counter."""
    pieces = document.pieces
    words = locate(pieces.starts, ends) - locate(pieces.starts, starts)
    return words, pieces.measure(starts, ends)[0] - len(["[CLS]", "[SEP]"])
