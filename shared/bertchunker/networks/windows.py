"""Overlapping windows, for every model: their edges are context, and their middles are kept."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.workers import in_slices, spread

_LENGTH_STEP = 8  # Windows of few lengths can share batches.


class Window(NamedTuple):
    """Positions `start` to `stop` of one sequence. The scores of `kept` count."""

    sequence: int
    start: int
    stop: int
    kept: slice  # within the window


def plan_windows(
    lengths: Sequence[int], width: int, context: int, ranks: Sequence[Ints] | None = None
) -> Iterator[Window]:
    """Cover each sequence so that every position is kept exactly once.

    With `ranks`, a window hands over at the highest-ranked position in the last third of its
    reach. Windows then follow the content, and an edit moves only those near it.
    """
    for sequence, length in enumerate(lengths):
        first = 0
        while first < length:
            start = max(0, first - context)
            stop = last = length
            if start + width < length:
                stop = start + width
                last = stop - context
                if ranks is not None:
                    earliest = last - (width - 2 * context) // 3
                    last = earliest + int(ranks[sequence][earliest : last + 1].argmax())
                    stop -= (stop - context - last) // _LENGTH_STEP * _LENGTH_STEP
            yield Window(sequence, start, stop, slice(first - start, last - start))
            first = last


def score_in_windows(
    lengths: Sequence[int],
    width: int,
    context: int,
    batch_size: int,
    run: Callable[[list[Window]], Sequence[Floats]],
    ranks: Sequence[Ints] | None = None,
) -> list[Floats]:
    """Score whole sequences with `run`, which gives a score per position of each window."""
    windows = list(plan_windows(lengths, width, context, ranks))
    scores = chain.from_iterable(spread(run, list(in_slices(windows, batch_size))))
    kept: list[list[Floats]] = [[] for _ in lengths]
    for window, values in zip(windows, scores, strict=True):
        kept[window.sequence].append(values[window.kept])
    return [np.concatenate(parts) if parts else np.empty(0, np.float32) for parts in kept]
