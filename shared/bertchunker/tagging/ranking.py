"""Picking keywords from scored candidates."""

from collections import Counter

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.candidates import Candidate, Passage

_WORDS_PER_REGION = 250


def by_score(passage: Passage, count: int) -> list[Candidate]:
    """Return the best candidates, best first. Each region of a long text has one among them."""
    ranked = sorted(passage.candidates, key=lambda candidate: -candidate.score)
    length = len(passage.tokens.words)
    regions = min(length // _WORDS_PER_REGION, count // 2 + 1)
    leaders: dict[int, int] = {}
    for rank, candidate in enumerate(ranked):
        if len(leaders) >= regions:
            break
        homes = Counter(place * regions // length for place in candidate.places)
        for region, uses in homes.items():
            if 2 * uses > len(candidate.places):
                leaders.setdefault(region, rank)
    chosen = list(dict.fromkeys([*leaders.values(), *range(len(ranked))]))[:count]
    return [ranked[rank] for rank in sorted(chosen)]


def farthest_apart(ranked: list[Candidate], vectors: Floats, count: int) -> list[Candidate]:
    """Start from the best, and keep adding the one least like any that is chosen."""
    chosen = [0]
    likeness = np.full(len(ranked), -np.inf)
    while len(chosen) < min(count, len(ranked)):
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return [ranked[rank] for rank in sorted(chosen)]
