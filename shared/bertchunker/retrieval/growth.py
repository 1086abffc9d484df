"""Which chunks around a search's hits are likeliest to hold the rest of the answer."""

from collections.abc import Sequence

# Chosen on the dev sets. An answer is mostly within its hit, but one that is not may run far.
_FIRST_STEP, _FIRST_STEP_IN_TABLE, _LATER_STEP = 0.2, 0.5, 0.85
_FARTHEST = 40  # chunks
_LEAST_HITS, _TOKENS_PER_HIT = 20, 50


def hits_for(budget: int | None) -> int:
    """Return how many hits a search needs to fill a budget."""
    return max(_LEAST_HITS, (budget or 0) // _TOKENS_PER_HIT)


def reaches(hits: int, room: float) -> list[int]:
    """Return how many neighbours each hit may need on either side, if `room` chunks fit."""
    return [min(_FARTHEST, int(room / rank) + 1) for rank in range(1, hits + 1)]


def spread(weights: Sequence[float], cuts: Sequence[tuple[float, bool]]) -> list[float]:
    """Let each chunk of a document pass its weight on to both sides, and add the weights up.

    Args:
        weights: Each chunk's own, in reading order.
        cuts: For each cut between two, the probability of a new topic, and if it is in a table.
    """
    totals = list(weights)
    for way in 1, -1:
        places, carried = range(len(weights))[::way], 0.0
        for left, reached, (score, in_table) in zip(places, places[1:], cuts[::way], strict=False):
            first_step = _FIRST_STEP_IN_TABLE if in_table else _FIRST_STEP
            carried = (carried * _LATER_STEP + weights[left] * first_step) * (1 - score) ** 2
            totals[reached] += carried
    return totals
