"""Overlapping windows, for every model: their edges are context, and their middles are kept."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.support.workers import spread


class Window(NamedTuple):
    """Positions `start` to `stop` of one sequence. The scores of `kept` count."""

    sequence: int
    start: int
    stop: int
    kept: slice  # within the window


def plan_windows(lengths: Sequence[int], width: int, context: int) -> Iterator[Window]:
    """Cover each sequence so that every position is kept exactly once."""
    for sequence, length in enumerate(lengths):
        for start in range(0, length, width - 2 * context):
            is_last = start + width >= length
            stop = length if is_last else start + width
            kept = slice(context if start else 0, stop - start if is_last else width - context)
            yield Window(sequence, start, stop, kept)
            if is_last:
                break


def score_in_windows(
    lengths: Sequence[int],
    width: int,
    context: int,
    batch_size: int,
    run: Callable[[list[Window]], Sequence[Floats]],
) -> list[Floats]:
    """Score whole sequences with `run`, which gives a score per position of each window."""
    windows = list(plan_windows(lengths, width, context))
    batches = [windows[start : start + batch_size] for start in range(0, len(windows), batch_size)]
    kept: list[list[Floats]] = [[] for _ in lengths]
    for window, values in zip(windows, chain.from_iterable(spread(run, batches)), strict=True):
        kept[window.sequence].append(values[window.kept])
    return [np.concatenate(parts) if parts else np.empty(0, np.float32) for parts in kept]
