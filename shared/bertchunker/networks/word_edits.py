"""More training text from little: words replaced, inserted or deleted."""

from collections.abc import Mapping
from random import Random

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.support.workers import in_slices

_NEIGHBOUR_COUNT = 3


def find_synonyms(vocabulary: Mapping[str, int], vectors: Floats) -> dict[str, list[str]]:
    """Give each whole word of a vocabulary its nearest neighbours in embedding space."""
    words = sorted(word for word in vocabulary if word.isalpha() and len(word) > 3)
    points = vectors[[vocabulary[word] for word in words]]
    points = points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-9)
    synonyms = {}
    for block in in_slices(range(len(words)), 1024):
        closeness = points[block] @ points.T
        nearest = np.argpartition(-closeness, _NEIGHBOUR_COUNT)[:, : _NEIGHBOUR_COUNT + 1]
        for index, neighbours in zip(block, nearest.tolist(), strict=True):
            synonyms[words[index]] = [words[other] for other in neighbours if other != index]
    return synonyms


def edit_words(text: str, synonyms: Mapping[str, list[str]], rate: float, random: Random) -> str:
    """Replace, insert or delete about `rate` of the words, sparing capitals and punctuation."""
    words = text.split(" ")
    for index in random.choices(range(len(words)), k=int(len(words) * rate + random.random())):
        word = words[index]
        if index == 0 or not (word.isalpha() and word.islower()):
            continue
        action = random.randrange(3)
        if action == 0:
            words[index] = random.choice(synonyms.get(word, [word]))
        elif action == 1:
            other = random.choice(words)
            words[index] = f"{random.choice(synonyms.get(other, [word]))} {word}"
        else:
            words[index] = ""
    return " ".join(filter(None, words))
