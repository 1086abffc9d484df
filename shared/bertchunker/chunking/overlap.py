"""Moving each chunk's start back into the chunk before it."""

import numpy as np

from bertchunker.chunking.ruler import Ruler
from bertchunker.chunking.segments import Segments
from bertchunker.support.arrays import Ints, locate
from bertchunker.text.document import Document
from bertchunker.text.kinds import WORD_DEPTH

_CHARACTERS_PER_TOKEN = 8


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
