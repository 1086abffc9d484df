from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bertchunker.chunking import selection
from bertchunker.networks.windows import score_in_windows

SEGMENTS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(0, 2), st.floats(-9, 3)), min_size=1, max_size=9
)


@settings(max_examples=400)
@given(SEGMENTS, st.integers(1, 30), st.integers(0, 30))
def test_best_path_equals_brute_force(segments, room, least):
    sizes, gaps, gains = map(np.array, zip(*segments, strict=True))
    opens = np.cumsum(sizes + gaps) - sizes - gaps
    closes, count, least = opens + sizes, len(sizes), min(least, room)
    small = int(selection.SMALL_SHARE * room)

    def value(firsts):
        total = gains[firsts[1:]].sum()
        for first, stop in pairwise([*firsts, count]):
            size = closes[stop - 1] - opens[first]
            if size > room and stop - first > 1:
                return -np.inf
            total -= selection.UNDERSIZE_PENALTY * (size < least)
            total -= selection.SMALL_PENALTY * (1 - size / small) if size < small else 0
        return total

    choices = ([0, *cuts] for many in range(count) for cuts in combinations(range(1, count), many))
    found = selection.best_path(opens, closes, gains, room, least)
    rounding = count * (small + 1) * 2.0**-16  # of each gain, and of the penalty for each token
    assert value(found) == pytest.approx(max(map(value, choices)), abs=rounding)


@given(st.lists(st.integers(0, 60), max_size=4), st.integers(0, 5), st.integers(1, 9))
def test_windows_keep_each_position_once_with_its_context(lengths, context, core):
    def run(windows):
        for window in windows:
            assert window.stop - window.start <= core + 2 * context
            assert window.start == 0 or window.kept.start == context
            after = window.stop - window.start - window.kept.stop
            assert window.stop == lengths[window.sequence] or after == context
        return [np.arange(window.start, window.stop) for window in windows]

    scores = score_in_windows(lengths, core + 2 * context, context, 3, run)
    assert [values.tolist() for values in scores] == [list(range(length)) for length in lengths]
