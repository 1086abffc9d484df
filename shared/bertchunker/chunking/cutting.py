"""From a document and its scores to its chunks."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from bertchunker.chunking import selection
from bertchunker.chunking.overlap import add_overlap
from bertchunker.chunking.ruler import Ruler
from bertchunker.chunking.segments import Segments, attach_headings, find_segments, words_at
from bertchunker.records import Chunk
from bertchunker.support.arrays import Floats, Ints, running_total, sigmoid, slices
from bertchunker.text.counters import Counter
from bertchunker.text.document import Document
from bertchunker.text.graphemes import DELIMITERS
from bertchunker.text.headings import heading_paths
from bertchunker.text.kinds import DEPTHS, Kind

UNLIMITED = 1 << 40

# What the layout adds to the model's logit, net of the cost of a cut.
PRIORS = {
    Kind.HEADING: 3.5,
    Kind.PLAIN_HEADING: 2.5,
    Kind.PARAGRAPH: 1.0,
    Kind.LINE: 0.5,
    Kind.CODE_PARAGRAPH: 0.5,
    Kind.ITEM: 0.0,
    Kind.CODE: -0.5,
    Kind.ROW: -0.5,
    Kind.CODE_LINE: -1.0,
    Kind.SENTENCE: -2.0,
    Kind.INNER_SENTENCE: -2.0,
    Kind.WRAP: -2.0,
    Kind.CLAUSE: -2.5,
    Kind.WORD: -5.0,
    Kind.LETTER: -6.0,
    Kind.UNDER_HEADING: 0.0,
}
_UNSCORED_LOGIT = -7.0
_LOGIT_RANGE = 30.0
_LEAST_COST = 0.1  # No cut pays for itself, so a text that fits stays whole.
_STRANDED_HEADING = -1e7
_INSIDE_A_WORD = -50.0
_GRAINS_PER_CHUNK = 16
_LONGEST_UNLIMITED_SENTENCE = 200  # words


@dataclass(frozen=True)
class Rules:
    """The settings that decide cuts, after room for metadata is taken off."""

    limit: int
    overlap: int
    least: int
    threshold: float | None
    selection: Literal["optimal", "greedy"]


def cut(document: Document, logits: Floats, counter: Counter, rules: Rules) -> list[Chunk]:
    """Cut a text that is not blank. `logits` has one entry per word, NaN where there is none."""
    ruler = Ruler(document, counter, rules.limit)
    room = rules.limit - rules.overlap
    # The overlap counts towards the least size only where the new text alone cannot reach it.
    least = rules.least if rules.least <= room else rules.least - rules.overlap
    grain = min(room / _GRAINS_PER_CHUNK, (room - least) / 2)
    gains = _word_gains(document, logits, rules)
    if rules.selection == "greedy":
        segments = find_segments(document, np.ones(len(gains), bool), gains, ruler, grain)
    else:
        segments = find_segments(
            document, _open_places(document, logits, rules), gains, ruler, grain
        )
        segments = attach_headings(document, segments, ruler)
    chunks = _select(segments, _segment_gains(document, segments, gains), ruler, rules, room, least)

    cuts = chunks.starts
    if rules.overlap:
        chunks, cuts = add_overlap(document, chunks, ruler, rules.overlap)
    words, at_word = words_at(document, cuts)
    scores = np.nan_to_num(sigmoid(logits[words])) * at_word
    scores[0] = 1.0
    return list(
        map(
            Chunk,
            slices(document.text, chunks.starts, chunks.ends),
            chunks.starts.tolist(),
            chunks.ends.tolist(),
            chunks.sizes.tolist(),
            scores.tolist(),
            heading_paths(document, cuts, chunks.ends),
        )
    )


def _word_gains(document: Document, logits: Floats, rules: Rules) -> Floats:
    unscored = np.isnan(logits)
    gains: Floats
    if rules.selection == "greedy":
        gains = np.where(unscored, -_LOGIT_RANGE, logits).astype(np.float64)
        gains = gains.clip(-selection.FORCED / 4, selection.FORCED / 4)
    else:
        priors = np.array([PRIORS[kind] for kind in range(len(PRIORS))], np.float32)
        # Few words have a score, and the others' gains depend on their kind alone.
        gains = _gain(priors + _UNSCORED_LOGIT)[document.kinds]
        scored = np.flatnonzero(~unscored)
        gains[scored] = _gain(logits[scored] + priors[document.kinds[scored]])
        gains[document.kinds == Kind.UNDER_HEADING] = _STRANDED_HEADING
    if rules.threshold is not None:
        gains[sigmoid(logits) >= rules.threshold] += selection.FORCED
    return gains


def _gain(logits: Floats) -> Floats:
    gains: Floats = -np.logaddexp(0, -logits.clip(-_LOGIT_RANGE, _LOGIT_RANGE)) - _LEAST_COST
    return gains


def _open_places(document: Document, logits: Floats, rules: Rules) -> np.ndarray:
    is_open: np.ndarray = DEPTHS[document.kinds] == 0
    if rules.limit == UNLIMITED:
        # Everything fits, yet text without punctuation is not one long sentence.
        lengths = np.diff(np.flatnonzero(is_open), append=len(is_open))
        is_code = document.kinds[is_open] == Kind.CODE
        runs_on = np.repeat((lengths > _LONGEST_UNLIMITED_SENTENCE) & ~is_code, lengths)
        is_open |= runs_on & ~np.isnan(logits)
    return is_open


def _segment_gains(document: Document, segments: Segments, word_gains: Floats) -> Floats:
    words, at_word = words_at(document, segments.starts)
    gains = word_gains[words].astype(np.float64)
    before = [document.text[start - 1] for start in segments.starts[~at_word].tolist()]
    gains[~at_word] = [_INSIDE_A_WORD / (1 + (mark in DELIMITERS)) for mark in before]
    return gains


def _select(
    segments: Segments, gains: Floats, ruler: Ruler, rules: Rules, room: int, least: int
) -> Segments:
    """Choose by estimated sizes, then recount, and choose again within any chunk that is over."""
    choose = selection.greedy if rules.selection == "greedy" else selection.best_path
    joints = np.append(ruler.joints(segments.ends[:-1], segments.starts[1:]), 0)
    opens = running_total((segments.sizes + joints).clip(0))[:-1]
    closes = np.maximum.accumulate(opens + segments.sizes)

    done = []
    pending = [(0, len(opens), room)]
    while pending:
        edges = []
        for start, stop, space in pending:
            chosen = choose(opens[start:stop], closes[start:stop], gains[start:stop], space, least)
            edges.append(start + np.array([*chosen, stop - start]))
        firsts: Ints = np.concatenate([edge[:-1] for edge in edges])
        lasts: Ints = np.concatenate([edge[1:] for edge in edges]) - 1
        chunks = Segments(segments.starts[firsts], segments.ends[lasts], segments.sizes[firsts])
        joined = firsts < lasts
        chunks.sizes[joined] = ruler.sizes(chunks.starts[joined], chunks.ends[joined])
        over = joined & (chunks.sizes > ruler.limit)
        done.append(chunks.where(~over))
        estimates = (closes[lasts] - opens[firsts])[over]
        spaces = np.minimum(estimates - 1, estimates * room // chunks.sizes[over])
        pending = list(
            zip(firsts[over].tolist(), (lasts[over] + 1).tolist(), spaces.tolist(), strict=True)
        )
    return Segments.in_order(done)
