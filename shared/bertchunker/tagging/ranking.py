"""Picking keywords from scored candidates."""

import re
from functools import lru_cache, reduce
from operator import attrgetter, or_

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.shortlist import Candidate

_FAR_BETTER = 1.0  # in log odds


def by_score(candidates: list[Candidate], count: int, yields: bool = True) -> list[Candidate]:
    """Return the best candidates, best first.

    Each region of a long text has one among them. None is a part of another. With `yields`, a
    part gives way to a phrase that holds it, unless it is far better.
    """
    chosen: list[Candidate] = []
    waiting = reduce(or_, map(attrgetter("regions"), candidates), 0)
    for candidate in sorted(candidates, key=attrgetter("score"), reverse=True):
        own = _atoms(candidate.bases)
        if kin := [other for other in chosen if not own.isdisjoint(_atoms(other.bases))]:
            parts = [other for other in kin if own >= _atoms(other.bases)]
            if any(own <= _atoms(other.bases) for other in kin):
                continue
            if parts and (not yields or parts[0].score > candidate.score + _FAR_BETTER):
                continue
            if parts:
                chosen[chosen.index(parts[0])] = candidate._replace(score=parts[0].score)
                chosen = [other for other in chosen if other not in parts]
                continue
        if candidate.regions & waiting or len(chosen) + waiting.bit_count() < count:
            chosen.append(candidate)
            waiting &= ~candidate.regions
            if len(chosen) == count:
                break
    return chosen


@lru_cache(maxsize=1 << 16)
def _atoms(bases: tuple[str, ...]) -> frozenset[str]:
    """Take compounds apart: "store-dir" holds "store"."""
    return frozenset(atom.rstrip("es") for atom in re.split("[-_./ ]", " ".join(bases)))


def farthest_apart(ranked: list[Candidate], vectors: Floats, count: int) -> list[Candidate]:
    """Start from the best, and keep adding the one least like any that is chosen."""
    chosen = [0] if ranked else []
    likeness = np.full(len(ranked), -np.inf)
    while len(chosen) < min(count, len(ranked)):
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return [ranked[rank] for rank in sorted(chosen)]
