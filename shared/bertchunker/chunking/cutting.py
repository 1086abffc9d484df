"""From a document and its scores to its chunks."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from bertchunker.chunking import selection
from bertchunker.chunking.gains import segment_gains, word_gains
from bertchunker.chunking.ruler import Ruler
from bertchunker.chunking.rules import UNLIMITED, Rules
from bertchunker.chunking.sections import heading_starts, topic_starts
from bertchunker.chunking.segments import (
    Row,
    Segments,
    attach_headings,
    find_segments,
    line_up,
    words_at,
)
from bertchunker.records import Chunk
from bertchunker.support.arrays import Bools, Floats, Ints, lasts_of, locate, sigmoid, slices
from bertchunker.text.blocks import WORD_DEPTH, Kind
from bertchunker.text.document import Document
from bertchunker.text.headings import heading_paths

_PLACES_PER_CHUNK = 16  # inside a sentence that is too large
_LONGEST_UNLIMITED_SENTENCE = 200  # words
_CHARACTERS_PER_TOKEN = 8


def cut(
    document: Document,
    logits: Floats,
    ruler: Ruler,
    rules: Rules,
    gaps: Sequence[int] = (),
    with_headings: bool = True,
) -> list[list[Chunk]]:
    """Return the chunks of each of a document's texts, none of which is blank.

    `logits` has one entry per word, NaN where there is none. No chunk holds an offset in `gaps`.
    """
    firsts = np.union1d(document.first_words, locate(document.starts, np.array(gaps, np.int64)))
    firsts = firsts[firsts < len(document.starts)]
    walls = document.starts[firsts]
    gains_at = partial(word_gains, document, logits, rules)
    is_open = _open_places(document, logits, rules)
    is_open[firsts] = True
    spacing = min(rules.room / _PLACES_PER_CHUNK, (rules.room - rules.least) / 2)
    segments = find_segments(document, is_open, gains_at, ruler, spacing)
    if rules.selection != "greedy":
        segments = attach_headings(document, segments, ruler, walls)
    row = line_up(segments, ruler, walls)
    gains = segment_gains(document, segments, gains_at)

    at_heading, may_start = row.after_wall, np.ones(len(gains), bool)
    if rules.cuts_at_sections:
        is_long = _in_large_part(row, row.after_wall, ruler)
        at_heading = starts = heading_starts(document, row, is_long, rules)
        is_large = _in_large_part(row, at_heading, ruler)
        if rules.threshold is None:
            starts = topic_starts(document, row, logits, at_heading, is_large)
            if not rules.least:  # Nothing can then move a cut into a section that fits.
                sizes = row.sizes_between(np.flatnonzero(starts))
                may_start = starts | (is_large & row.spread(starts, sizes > rules.room))
        gains = gains + selection.FORCED * starts
    chunks = _select(row, gains, may_start, ruler, rules)

    cuts = chunks.starts
    if rules.overlap:
        chunks, cuts = add_overlap(document, chunks, ruler, rules.overlap, row.starts[at_heading])
    return _as_chunks(document, chunks, cuts, logits, with_headings)


def _open_places(document: Document, logits: Floats, rules: Rules) -> Bools:
    if rules.selection == "greedy":
        return np.ones(len(logits), bool)
    is_open: Bools = document.depths == 0
    if rules.limit == UNLIMITED:
        # Everything fits, yet text without punctuation is not one long sentence.
        lengths = np.diff(np.flatnonzero(is_open), append=len(is_open))
        is_code = document.kinds[is_open] == Kind.CODE
        runs_on = np.repeat((lengths > _LONGEST_UNLIMITED_SENTENCE) & ~is_code, lengths)
        is_open |= runs_on & ~np.isnan(logits)
    return is_open


def _in_large_part(row: Row, starts: Bools, ruler: Ruler) -> Bools:
    """Flag the segments of each part that is over the limit. Near it, an estimate will not do."""
    firsts = np.flatnonzero(starts)
    sizes = row.sizes_between(firsts)
    is_near = np.abs(sizes - ruler.limit) <= ruler.limit // 8
    ends = row.ends_of(firsts)
    sizes[is_near] = ruler.sizes(row.starts[firsts[is_near]], ends[is_near])
    return row.spread(starts, sizes > ruler.limit)


def _select(row: Row, gains: Floats, may_start: Bools, ruler: Ruler, rules: Rules) -> Segments:
    """Choose by estimated sizes, then recount, and choose again within any chunk that is over."""
    count = len(gains)
    choose = selection.greedy if rules.selection == "greedy" else selection.best_path

    def edges_among(places: Ints, stop: int, room: int) -> Ints:
        closes = row.closes[lasts_of(places, stop)]
        return np.concatenate(
            (places[choose(row.opens[places], closes, gains[places], room, rules.least)], [stop])
        )

    if rules.selection == "greedy":
        parts = pairwise([*np.flatnonzero(row.after_wall).tolist(), count])
        edges = [edges_among(np.arange(start, stop), stop, rules.room) for start, stop in parts]
    else:
        edges = [edges_among(np.flatnonzero(may_start), count, rules.room)]
    done = []
    while edges:
        firsts: Ints = np.concatenate([edge[:-1] for edge in edges])
        stops: Ints = np.concatenate([edge[1:] for edge in edges])
        chunks = Segments(row.starts[firsts], row.ends[stops - 1], row.sizes[firsts])
        joined = stops - firsts > 1
        chunks.sizes[joined] = ruler.sizes(chunks.starts[joined], chunks.ends[joined])
        over = joined & (chunks.sizes > ruler.limit)
        done.append(chunks.where(~over))
        estimates = (row.closes[stops - 1] - row.opens[firsts])[over]
        rooms = np.minimum(estimates - 1, estimates * rules.room // chunks.sizes[over])
        again = zip(firsts[over].tolist(), stops[over].tolist(), rooms.tolist(), strict=True)
        edges = [edges_among(np.arange(start, stop), stop, room) for start, stop, room in again]
    return Segments.in_order(done)


def _as_chunks(
    document: Document, spans: Segments, cuts: Ints, logits: Floats, with_headings: bool
) -> list[list[Chunk]]:
    """Make the records. `cuts` is where each chunk's new text starts."""
    words, at_word = words_at(document, cuts)
    scores = sigmoid(logits[words])
    at_heading = document.kinds[words] >= Kind.PLAIN_HEADING  # The author's word, if no model's.
    scores = np.where(np.isnan(scores), at_heading, scores) * at_word
    edges = np.concatenate((locate(cuts, document.text_starts), [len(cuts)]))
    scores[edges[:-1]] = 1.0
    bases = np.repeat(document.text_starts, np.diff(edges))
    news = zip(cuts.tolist(), spans.ends.tolist(), strict=True)
    headings = document.headings if with_headings else []
    chunks = list(
        map(
            Chunk,
            slices(document.text, spans.starts, spans.ends),
            (spans.starts - bases).tolist(),
            (spans.ends - bases).tolist(),
            spans.sizes.tolist(),
            scores.tolist(),
            heading_paths(document.text, headings, news, bases.tolist()),
        )
    )
    return [chunks[first:stop] for first, stop in pairwise(edges.tolist())]


def add_overlap(
    document: Document, chunks: Segments, ruler: Ruler, overlap: int, walls: Ints
) -> tuple[Segments, Ints]:
    """Repeat up to `overlap` of text: whole sentences where any fit, else words.

    Nothing is repeated over a wall.
    Returns the new chunks, and for each the offset at which its new text starts.
    """
    starts, sizes = chunks.starts.copy(), chunks.sizes.copy()
    allowance = overlap + ruler.counter.special_tokens
    floors = walls[locate(walls, starts + 1) - 1]
    for candidates in document.starts[document.depths < WORD_DEPTH], document.starts:
        bare = np.flatnonzero(starts[1:] == chunks.starts[1:]) + 1
        shared_ends = chunks.ends[bare - 1]
        earliest = np.minimum(
            chunks.starts[bare - 1], shared_ends - _CHARACTERS_PER_TOKEN * overlap
        )
        low, high = (
            locate(candidates, np.maximum(earliest, floors[bare])),
            locate(candidates, shared_ends),
        )
        # One bisection for all chunks. Only a start that was measured is ever kept.
        while len(rows := np.flatnonzero(low < high)):
            middle = (low[rows] + high[rows]) // 2
            trials = candidates[middle]
            fits = ruler.sizes(trials, shared_ends[rows]) <= allowance
            totals = np.zeros(len(rows), np.int64)
            totals[fits] = ruler.sizes(trials[fits], chunks.ends[bare[rows[fits]]])
            fits &= totals <= ruler.limit
            starts[bare[rows[fits]]], sizes[bare[rows[fits]]] = trials[fits], totals[fits]
            high[rows[fits]], low[rows[~fits]] = middle[fits], middle[~fits] + 1

    # A chunk that a later one holds whole adds nothing.
    later_starts = np.minimum.accumulate(starts[:0:-1])[::-1]
    kept = np.flatnonzero(np.concatenate((starts[:-1] < later_starts, [True])))
    cuts = chunks.starts[np.concatenate(([0], kept[:-1] + 1))]
    return Segments(starts, chunks.ends, sizes).where(kept), cuts
