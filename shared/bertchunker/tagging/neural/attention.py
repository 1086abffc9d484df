"""Candidates that a transformer attends to, and whose words it ties together."""

from collections.abc import Sequence

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.passage import Passage
from bertchunker.tagging.shortlist import Candidate, add_scores

_WEIGHT = 1.0
_LINK_WEIGHT = 1.5


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Add the attention that a candidate's words receive from all others, and pay one another."""
    from bertchunker.tagging.neural.attention_maps import attention_maps

    passages = [Passage(text, language) for text in texts]
    measures = [np.zeros((2, len(passage.tokens.ids))) for passage in passages]
    for number, first, between in attention_maps(passages, model):
        received, links = measures[number][:, first : first + len(between)]
        received[:] = between.sum(axis=0)
        links[1:] = between.diagonal(1) + between.diagonal(-1)  # with the word before
    return [
        add_scores(own, _gains(passage, own, *map(_relative, rows)))
        for passage, own, rows in zip(passages, candidates, measures, strict=True)
    ]


def _relative(values: Floats) -> Floats:
    return (values / (values.mean() or 1)).clip(0.01)


def _gains(
    passage: Passage, candidates: list[Candidate], received: Floats, links: Floats
) -> list[float]:
    tokens = passage.tokens
    _, bases = np.unique(passage.keys[tokens.ids], return_inverse=True)
    received = (np.bincount(bases, received) / np.bincount(bases))[bases]  # over all of its uses
    gains = []
    for candidate in candidates:
        first, stop = passage.words_within(candidate.start, candidate.end)
        weakest = links[first + 1 : stop].min() if stop > first + 1 else 1
        gains.append(_WEIGHT * np.log(received[first:stop].mean()) + _LINK_WEIGHT * np.log(weakest))
    return gains
