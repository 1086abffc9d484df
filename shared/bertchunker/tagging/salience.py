"""The words that tell most about each chunk, for the context of its neighbours."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from heapq import nlargest
from typing import NamedTuple

from bertchunker.tagging.background import background
from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.parts_of_speech import OUTSIDE

_NEIGHBOUR_TERMS = 5
_TERMS_PER_CHUNK = 16
_REACH = 8
_DECAY = 0.7


class Terms(NamedTuple):
    """All of a chunk's stems, and the weight and spelling of the most salient."""

    stems: frozenset[str]
    salient: dict[str, tuple[float, str]]


def salient_terms(passage: Passage) -> Terms:
    """Weigh a chunk's words by their uses in it and their rarity in general."""
    tokens, statistics = passage.tokens, background(passage.language)
    kept = [index for index, role in enumerate(passage.roles) if role != OUTSIDE]
    firsts = {tokens.stems[index]: index for index in reversed(kept)}
    weights = {}
    for stem, uses in Counter(tokens.stems[index] for index in kept).items():
        rarity, burstiness = statistics.salience(stem)
        weights[stem] = (1 + math.log(uses)) * rarity * (20 + burstiness)
    salient = {
        stem: (weights[stem], passage.spell(firsts[stem], firsts[stem] + 1))
        for stem in nlargest(_TERMS_PER_CHUNK, weights, key=weights.__getitem__)
    }
    return Terms(frozenset(weights), salient)


class SalientWords:
    """What context asks about the words of one document's chunks."""

    def __init__(self, terms: Sequence[Terms], read: Callable[[str], Passage]) -> None:
        self._terms, self._read = terms, read

    def is_banned(self, label: str) -> bool:
        """Tell whether a title or heading holds a stop phrase."""
        return self._read(label).has_stop_phrase

    def of_label(self, label: str, chunk: int) -> list[str]:
        """Return the words of a title or heading that a chunk lacks, the most salient first."""
        own = self._terms[chunk].stems if self._terms else frozenset()
        salient = salient_terms(self._read(label)).salient
        return [word for stem, (_, word) in salient.items() if stem not in own]

    def around(self, chunk: int) -> list[str]:
        """Return the most salient words of a chunk's neighbours that it lacks itself."""
        return _neighbour_terms(self._terms, chunk) if self._terms else []


def _neighbour_terms(terms: Sequence[Terms], index: int) -> list[str]:
    weights: dict[str, float] = defaultdict(float)
    spellings = {}
    own = terms[index].stems
    for other in range(max(0, index - _REACH), min(len(terms), index + _REACH + 1)):
        nearness = _DECAY ** abs(other - index)
        for stem, (weight, spelling) in terms[other].salient.items():
            if stem not in own:
                weights[stem] += nearness * weight
                spellings[stem] = spelling
    return [
        spellings[stem] for stem in nlargest(_NEIGHBOUR_TERMS, weights, key=weights.__getitem__)
    ]
