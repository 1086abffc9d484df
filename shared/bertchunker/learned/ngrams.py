"""N-grams as hashes, their counts, and the measures that describe them."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bertchunker.learned.first_analysis import FirstAnalysis
from bertchunker.support.arrays import Floats, Ints, running_total
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.hashing import MIXER
from bertchunker.tagging.roles import ADJECTIVE, NAME, NOUN, find_word_roles

MEASURES = (
    "mutual information",
    "cubic mutual information",
    "Dice",
    "log-likelihood",
    "occurrences, then log-likelihood",
    "t-test",
    "chi-squared",
    "odds ratio",
    "J-measure",
    "conviction",
    "least contradiction",
    "Sebag-Schoenauer",
)


class Ngrams(NamedTuple):
    """Every run of words in a text that no punctuation parts."""

    firsts: Ints
    stops: Ints
    keys: Ints
    prefixes: Ints  # the key of all but the last word
    lasts: Ints  # the key of the last word


def find_ngrams(analysis: Analysis, longest: int) -> Ngrams:
    """Return the n-grams of up to `longest` words, whatever their case."""
    tokens = analysis.tokens
    # Saved counts are keyed by this hash.
    hashes = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in analysis.words)
    words = np.frombuffer(b"".join(hashes), "<u8")[tokens.ids]
    linked = np.append(tokens.joined, False)
    firsts = np.arange(len(words))
    levels = [Ngrams(firsts, firsts + 1, words, words, words)]
    while len(levels) < longest and (goes_on := linked[levels[-1].stops]).any():
        firsts, stops, keys = (column[goes_on] for column in levels[-1][:3])
        levels.append(Ngrams(firsts, stops + 1, keys * MIXER + words[stops], keys, words[stops]))
    return Ngrams(*map(np.concatenate, zip(*levels, strict=True)))


class Counts(NamedTuple):
    """How often each n-gram occurs. Keys are sorted, and a last one stands for all the words."""

    keys: Ints
    values: Ints

    @classmethod
    def of(cls, found: Iterable[Ngrams]) -> Counts:
        """Count the n-grams of some texts."""
        found = list(found)
        keys = np.concatenate([np.empty(0, np.uint64), *(each.keys for each in found)])
        keys, values = np.unique(keys, return_counts=True)
        words = sum(int(each.stops.max(initial=0)) for each in found)
        return cls(np.append(keys, ~np.uint64(0)), np.append(values, words))

    def look_up(self, keys: Ints) -> Ints:
        """Return the count of each key."""
        places = self.keys.searchsorted(keys)
        return np.where(self.keys[places] == keys, self.values[places], 0)


def association(ngrams: Ngrams, counts: Iterable[Counts]) -> Floats:
    """Return a column for each of `MEASURES`, between each n-gram's first words and its last."""
    table, total = np.zeros((3, len(ngrams.keys))), 1.0
    for each in counts:
        table += [each.look_up(keys) for keys in ngrams[2:]]
        total += each.values[-1]
    both, left, right = table
    cells = np.array([both, left - both, right - both, (total - left - right + both).clip(1)])
    rows, columns = np.array([left, total - left]), np.array([right, total - right])
    expected = (rows[:, None] * columns / total).reshape(cells.shape)
    surprises = cells * np.log(np.where(cells > 0, cells / expected, 1))
    likelihood = 2 * surprises.sum(axis=0)
    odds = (cells[0] + 0.5) * (cells[3] + 0.5) / (cells[1] + 0.5) / (cells[2] + 0.5)
    measures = np.column_stack(
        (
            np.log(both / expected[0]),
            np.log(both**3 / expected[0]),
            2 * both / (left + right),
            likelihood,
            both + likelihood / (1 + abs(likelihood)),
            (both - expected[0]) / np.sqrt(both),
            ((cells - expected) ** 2 / expected).sum(axis=0),
            odds,
            surprises[:2].sum(axis=0),
            expected[1] / (cells[1] + 0.5),
            (both - cells[1]) / right,
            both / (cells[1] + 0.5),
        )
    )
    return np.arcsinh(measures)  # It keeps each order, and tames the long tails.


def shapes(analysis: Analysis, ngrams: Ngrams) -> Floats:
    """Describe each n-gram as the default tagger sees a phrase. A single word has nothing else."""
    firsts, lasts = ngrams.firsts, ngrams.stops - 1
    if isinstance(analysis, FirstAnalysis):
        roles, saliences = analysis.roles, analysis.saliences
    else:
        words = find_word_roles(analysis)
        roles, saliences = words.roles, np.column_stack((words.rarity, words.burstiness)) * 100
    is_noun = (roles == NOUN) | (roles == NAME)
    is_outside = ~is_noun & (roles != ADJECTIVE)
    outside = running_total(is_outside.astype(np.int64))
    edges = saliences[firsts], saliences[lasts], is_outside[firsts], is_noun[lasts]
    return np.column_stack((*edges, outside[lasts + 1] - outside[firsts], lasts - firsts))
