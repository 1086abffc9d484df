"""Choosing cuts: pure functions over the arrays of a row of segments.

A chunk of segments `i` to `j`, inclusive, has the size `closes[j] - opens[i]`. It may be no larger
than `room`, unless it is a single segment. `gains[i]` is the worth of a cut before segment `i`.
Both functions return the first segment of each chunk.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from bertchunker.support.arrays import Floats, Ints

FORCED = 1e3  # Added to a gain, it outweighs any score.
UNDERSIZE_PENALTY = 1e5
SMALL_SHARE = 0.5
SMALL_PENALTY = 4.0
# Sums of its multiples are exact, so that no earlier text can tip a tie by rounding.
_STEP = 2.0**-16


def best_path(opens: Ints, closes: Ints, gains: Floats, room: int, least: int = 0) -> list[int]:
    """Maximise the cuts' gains less the chunks' penalties, in linear time.

    A chunk under `least` costs `UNDERSIZE_PENALTY`. One under `SMALL_SHARE` of the room costs up
    to `SMALL_PENALTY`, in proportion to what it lacks.
    """
    count = len(opens)
    stops = np.arange(1, count + 1)
    small = int(SMALL_SHARE * room)
    # Within a band of sizes the penalty is linear, so the best start is a sliding maximum.
    edges = sorted({0, min(least, room + 1), small, room + 1}) if room >= 0 else []
    bands = []
    for low, high in pairwise(edges):
        slope = round(SMALL_PENALTY / small / _STEP) * _STEP if low < small else 0.0
        penalties = UNDERSIZE_PENALTY * (low < least) + slope * (small - closes)
        oldest = opens.searchsorted(closes - high, "right")
        newest = np.minimum(opens.searchsorted(closes - low, "right"), stops)
        queue: deque[tuple[float, int]] = deque()
        # A memoryview gives plain numbers as a list does, in a quarter of the memory.
        columns = np.concatenate(([0], newest[:-1])), newest, oldest, penalties
        steps: Iterator[Any] = zip(*(column.data for column in columns), strict=True)
        bands.append((queue, (slope * opens).data, steps))

    totals, origins = [0.0], [0]
    for last, gain in enumerate((np.concatenate((gains[1:] / _STEP, [0.0])).round() * _STEP).data):
        best, origin = -np.inf, -1
        for queue, tilts, steps in bands:
            first_new, after_new, oldest_start, penalty = next(steps)
            while first_new < after_new:
                value = totals[first_new] - tilts[first_new]
                while queue and queue[-1][0] <= value:
                    queue.pop()
                queue.append((value, first_new))
                first_new += 1
            while queue and queue[0][1] < oldest_start:
                queue.popleft()
            if queue and queue[0][0] - penalty > best:
                best, origin = queue[0][0] - penalty, queue[0][1]
        if origin < 0:
            best, origin = totals[last], last
        totals.append(best + gain)
        origins.append(origin)

    firsts = [origins[count]]
    while firsts[-1]:
        firsts.append(origins[firsts[-1]])
    return firsts[::-1]


def greedy(opens: Ints, closes: Ints, gains: Floats, room: int, least: int = 0) -> list[int]:
    """From the last cut, take the best one in reach, the later on a tie, until the rest fits.

    A forced cut is taken as soon as it is in reach. Cuts with `least` on both sides come first.
    """
    count = len(opens)
    forced = np.concatenate((np.flatnonzero(gains > FORCED / 2), [count]))
    latest = int(opens.searchsorted(closes[-1] - least, "right")) - 1
    firsts = [0]
    while True:
        first = firsts[-1]
        high = max(first + 1, int(closes.searchsorted(opens[first] + room, "right")))
        low = max(first, int(closes.searchsorted(opens[first] + least))) + 1
        next_forced = int(forced[forced.searchsorted(min(low, count))])
        if next_forced <= min(high, latest):
            firsts.append(next_forced)
        elif high == count:
            return firsts
        else:
            high = min(high, latest) if low <= latest else high
            firsts.append(high - int(gains[min(low, high) : high + 1][::-1].argmax()))
