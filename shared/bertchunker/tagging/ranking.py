"""Picking keywords from scored candidates."""

from functools import reduce
from operator import attrgetter, or_

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.shortlist import Candidate

_USES_APART = 4


def by_score(candidates: list[Candidate], count: int) -> list[Candidate]:
    """Return the best candidates, best first.

    Each region of a long text has one among them. A part of a better phrase is left out, unless
    the text often uses it apart from that phrase.
    """
    chosen: list[Candidate] = []
    waiting = reduce(or_, map(attrgetter("regions"), candidates), 0)
    for candidate in sorted(candidates, key=attrgetter("score"), reverse=True):
        has_room = candidate.regions & waiting or len(chosen) + waiting.bit_count() < count
        if has_room and not _is_covered(candidate, chosen):
            chosen.append(candidate)
            waiting &= ~candidate.regions
            if len(chosen) == count:
                break
    return chosen


def _is_covered(candidate: Candidate, chosen: list[Candidate]) -> bool:
    if candidate.uses < _USES_APART:
        for other in chosen:
            if candidate.bases[0] in other.bases and set(candidate.bases) <= set(other.bases):
                return True
    return False


def farthest_apart(ranked: list[Candidate], vectors: Floats, count: int) -> list[Candidate]:
    """Start from the best, and keep adding the one least like any that is chosen."""
    chosen = [0] if ranked else []
    likeness = np.full(len(ranked), -np.inf)
    while len(chosen) < min(count, len(ranked)):
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return [ranked[rank] for rank in sorted(chosen)]
