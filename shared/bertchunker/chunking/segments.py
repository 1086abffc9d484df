"""Segments: the spans between the places where a cut is allowed. Each fits the limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bertchunker.chunking.ruler import Ruler
from bertchunker.support.arrays import Bools, Floats, Ints, lasts_of, locate, running_total
from bertchunker.text.blocks import WORD_DEPTH, Kind
from bertchunker.text.document import Document
from bertchunker.text.words import divide_word

type GainsAt = Callable[[Ints], Floats]  # from words to the worth of a cut before each

_DEEPEST_HEADING_RUN = 6
_SPACINGS_PER_WORD_PART = 4


class Segments(NamedTuple):
    """Spans in order, with only white space between them."""

    starts: Ints
    ends: Ints
    sizes: Ints

    def where(self, chosen: Bools | Ints) -> Segments:
        """Return the chosen spans."""
        return Segments(self.starts[chosen], self.ends[chosen], self.sizes[chosen])

    @staticmethod
    def in_order(parts: list[Segments]) -> Segments:
        """Merge sets of spans."""
        merged = Segments(*map(np.concatenate, zip(*parts, strict=True)))
        return merged.where(np.argsort(merged.starts, kind="stable"))


class Row(NamedTuple):
    """Segments laid end to end: those from `i` to `j` have about the size `closes[j] - opens[i]`.

    A wall is a place that no chunk spans, such as the start of a text. It counts as over the limit.
    """

    starts: Ints
    ends: Ints
    sizes: Ints
    opens: Ints
    closes: Ints
    after_wall: Bools

    def sizes_between(self, firsts: Ints) -> Ints:
        """Return the estimated size of each part, given the first segment of each."""
        sizes: Ints = self.closes[lasts_of(firsts, len(self.closes))] - self.opens[firsts]
        return sizes

    def ends_of(self, firsts: Ints) -> Ints:
        """Return where each part ends, given the first segment of each."""
        ends: Ints = self.ends[lasts_of(firsts, len(self.ends))]
        return ends

    @staticmethod
    def spread(starts: Bools, flags: Bools) -> Bools:
        """Give each segment the flag of its part."""
        return flags.take(np.cumsum(starts, dtype=np.intp) - 1)


def line_up(segments: Segments, ruler: Ruler, walls: Ints) -> Row:
    """Lay segments end to end."""
    after_wall = np.zeros(len(segments.starts), bool)
    after_wall[locate(segments.starts, walls)] = True
    steps = (segments.sizes[:-1] + ruler.joints(segments.ends[:-1], segments.starts[1:])).clip(0)
    steps[after_wall[1:]] = segments.sizes[:-1][after_wall[1:]] + 2 * ruler.limit + 1
    opens = running_total(steps)
    return Row(*segments, opens, np.maximum.accumulate(opens + segments.sizes), after_wall)


def find_segments(
    document: Document, is_open: Bools, gains_at: GainsAt, ruler: Ruler, spacing: float
) -> Segments:
    """Start from the words marked `is_open`, and divide whatever is too large, level by level.

    Inside a sentence, only the best place in about every `spacing` of size is opened.
    """
    starts, ends = _spans(document, np.flatnonzero(is_open), len(is_open))
    done = []
    while len(starts):
        segments = Segments(starts, ends, ruler.sizes(starts, ends))
        is_final = segments.sizes <= ruler.limit
        parts: list[Ints] = [np.empty((2, 0), np.int64)]
        for index in np.flatnonzero(~is_final).tolist():
            start, end = int(starts[index]), int(ends[index])
            step = (end - start) * spacing / segments.sizes[index]
            divided = _divide(document, gains_at, start, end, step)
            if divided.shape[1] > 1:
                parts.append(divided)
            else:
                is_final[index] = True
                segments.sizes[index] = ruler.exact(*divided)[0]
        done.append(segments.where(is_final))
        starts, ends = np.hstack(parts)
    return Segments.in_order(done)


def _spans(document: Document, firsts: Ints, stop: int) -> Ints:
    lasts = lasts_of(firsts, stop)
    return np.array((document.starts[firsts], document.words.ends[lasts]), np.int64)


def _divide(document: Document, gains_at: GainsAt, start: int, end: int, step: float) -> Ints:
    low, high = locate(document.starts, np.array([start + 1, end])).tolist()
    if low == high:
        return np.array(
            divide_word(document.text, start, end, int(step * _SPACINGS_PER_WORD_PART))
        ).T
    depths = document.depths[low:high]
    depth = depths.min()
    inner = low + np.flatnonzero(depths == depth)
    if depth >= WORD_DEPTH:
        buckets = (document.starts[inner] - start) // max(1, int(step))
        ranked = np.lexsort((gains_at(inner), buckets))
        inner = inner[ranked[np.diff(buckets, append=-1) != 0]]
    return _spans(document, np.concatenate(([low - 1], inner)), high)


def words_at(document: Document, offsets: Ints) -> tuple[Ints, Bools]:
    """Return the word that holds each offset, and whether it starts there."""
    words = locate(document.starts, offsets + 1) - 1
    return words, document.starts[words] == offsets


def attach_headings(document: Document, segments: Segments, ruler: Ruler, walls: Ints) -> Segments:
    """Merge each heading with the segment under it, where the two fit the limit."""
    words, at_word = words_at(document, segments.starts)
    pending = at_word & (document.kinds[words] == Kind.UNDER_HEADING)
    pending[locate(segments.starts, walls)] = False
    for _ in range(_DEEPEST_HEADING_RUN):
        # In a run of headings, the one nearest the text goes first.
        bodies = np.flatnonzero(pending & ~np.concatenate((pending[1:], [False])))
        if not len(bodies):
            break
        pending[bodies] = False
        sizes = ruler.sizes(segments.starts[bodies - 1], segments.ends[bodies])
        bodies, sizes = bodies[sizes <= ruler.limit], sizes[sizes <= ruler.limit]
        segments.ends[bodies - 1], segments.sizes[bodies - 1] = segments.ends[bodies], sizes
        kept = np.delete(np.arange(len(pending)), bodies)
        segments, pending = segments.where(kept), pending[kept]
    return segments
