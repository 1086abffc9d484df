"""The default method, and every other's starting point: a phrase's shape, rarity and position."""

import math
from collections import Counter
from collections.abc import Iterator
from operator import mul

from bertchunker.tagging.background import background
from bertchunker.tagging.candidates import Passage

# Log odds of being a keyword, as `scripts/fit_rake.py` prints them.
WEIGHTS = {
    "bias": -0.82,
    "one word": -2.2,
    "four words": -0.37,
    "uses": 0.91,
    "uses of one word": -0.96,
    "uses of its words": -0.18,
    "position": -0.28,
    "rarity": 1.31,
    "rarity of its first word": 1.16,
    "burstiness of its first word": 1.77,
    "burstiness of its head": 1.07,
    "opens like a verb": -0.99,
    "ends like a verb": -2.23,
    "ends like a noun": -0.58,
    "name": -0.16,
    "hyphen": -0.37,
}
_ABSTRACT_WORDS, _LONG_TEXT_WORDS = 150, 600


def describe(passage: Passage) -> Iterator[dict[str, float]]:
    """Yield the features of each candidate, in the order of `WEIGHTS`."""
    tokens, statistics = passage.tokens, background(passage.language)
    word_uses = {stem: math.log(count) for stem, count in Counter(tokens.stems).items()}
    for candidate in passage.candidates:
        length, first = len(candidate.stems), candidate.places[0]
        rarities, burstiness = zip(*map(statistics.salience, candidate.stems), strict=True)
        uses = math.log(len(candidate.places))
        opening = statistics.usage(tokens.words[first])
        head = statistics.usage(tokens.words[first + length - 1])
        is_name = candidate.text[0].isupper() and (
            tokens.joined[first] or candidate.text[1].isupper()
        )
        yield {
            "bias": 1,
            "one word": length == 1,
            "four words": length > 3,
            "uses": uses,
            "uses of one word": (length == 1) * uses,
            "uses of its words": sum(map(word_uses.__getitem__, candidate.stems)) / length,
            "position": math.log1p(min(first, 150)),
            "rarity": sum(rarities) / length / 100,
            "rarity of its first word": rarities[0] / 100,
            "burstiness of its first word": burstiness[0] / 100,
            "burstiness of its head": burstiness[-1] / 100,
            "opens like a verb": opening.verb / 100,
            "ends like a verb": head.verb / 100,
            "ends like a noun": head.head / 100,
            "name": is_name,
            "hyphen": "-" in candidate.text,
        }


def score_candidates(passage: Passage) -> None:
    """Give each candidate its log odds."""
    # The weights come from abstracts. The longer a text, the less a single use of a phrase means.
    length = min(max(len(passage.tokens.words), _ABSTRACT_WORDS), _LONG_TEXT_WORDS)
    weights = WEIGHTS | {"uses": WEIGHTS["uses"] + 1.5 * math.log(length / _ABSTRACT_WORDS)}
    for candidate, features in zip(passage.candidates, describe(passage), strict=True):
        candidate.score = sum(map(mul, weights.values(), features.values()))
