"""Candidates that a transformer attends to, and whose words it ties together."""

from collections.abc import Sequence

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.shortlist import Candidate, add_scores

_WEIGHT = 1.0
_LINK_WEIGHT = 1.5


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Add the attention that a candidate's words receive from all others, and pay one another."""
    from bertchunker.tagging.neural.attention_maps import attention_maps

    analyses = [Analysis(text, language) for text in texts]
    measures = [np.zeros((2, len(analysis.tokens.ids))) for analysis in analyses]
    for number, first, between in attention_maps(analyses, model):
        received, links = measures[number][:, first : first + len(between)]
        received[:] = between.sum(axis=0)
        links[1:] = between.diagonal(1) + between.diagonal(-1)  # with the word before
    return [
        add_scores(own, _gains(analysis, own, *map(_relative, rows)))
        for analysis, own, rows in zip(analyses, candidates, measures, strict=True)
    ]


def _relative(values: Floats) -> Floats:
    return (values / (values.mean() or 1)).clip(0.01)


def _gains(
    analysis: Analysis, candidates: list[Candidate], received: Floats, links: Floats
) -> list[float]:
    tokens = analysis.tokens
    _, bases = np.unique(analysis.keys[tokens.ids], return_inverse=True)
    received = (np.bincount(bases, received) / np.bincount(bases))[bases]  # over all of its uses
    gains = []
    for candidate in candidates:
        first, stop = analysis.words_within(candidate.start, candidate.end)
        weakest = links[first + 1 : stop].min() if stop > first + 1 else 1
        gains.append(_WEIGHT * np.log(received[first:stop].mean()) + _LINK_WEIGHT * np.log(weakest))
    return list(map(float, gains))
