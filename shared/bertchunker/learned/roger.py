"""The `roger` method: n-grams, ranked by an evolved function of their association measures.

It goes beyond the published ROGER, which ranks pairs of words by such measures alone: candidates
have any length, and are also described by rarity and part of speech.
"""

from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bertchunker.learned.evolution import Ranking, evolve
from bertchunker.learned.grammar import Mention
from bertchunker.learned.labels import Examples, find_stop_words, normal
from bertchunker.learned.ngrams import Counts, Ngrams, association, find_ngrams, shapes
from bertchunker.learned.settings import RogerSettings
from bertchunker.support.arrays import Bools, Floats
from bertchunker.support.fingerprints import hash_arrays, short_hash
from bertchunker.support.saved_folders import blaming
from bertchunker.tagging.analysis import Analysis

_FILE = "roger.npz"
_KINDS = "words", "phrases"  # Each has its own ranking, since a single word has no association.


class Table(NamedTuple):
    """The distinct n-grams of some texts, with their features and labels."""

    features: Floats
    is_phrase: Bools
    is_term: Bools
    is_labelled: Bools
    is_trim: Bools  # without a stop word at either edge


class _Corpus(NamedTuple):
    """The n-grams' counts in the training texts, and a hash of each of those texts."""

    counts: Counts
    texts: frozenset[str]


class Roger:
    """Counts come from the texts that it was fitted on, and from the document at hand."""

    def __init__(self, settings: RogerSettings) -> None:
        self.settings = settings
        self._corpus = _Corpus(Counts.of([]), frozenset())
        self._rankings: dict[str, Ranking] = {}
        self._thresholds: dict[str, float] = {}

    def fit(self, training: Examples, validation: Examples | None) -> str:
        """Evolve the rankings, and set their thresholds on the validation texts, if any."""
        if any(mention.role for mentions in training.mentions for mention in mentions):
            raise ValueError("the roger method knows no roles; use method='tokens', or drop them")
        corpus = _Corpus(
            Counts.of(map(self._ngrams, training.analyses)),
            frozenset(short_hash(each.text) for each in training.analyses),
        )
        table = self._tabulate(training, corpus)
        judge = self._tabulate(validation, corpus) if validation else table
        rankings, thresholds = {}, {}
        for is_phrase, kind in enumerate(_KINDS):
            rows = table.is_phrase == is_phrase
            if (rows & table.is_labelled & ~table.is_term).any():
                rows &= table.is_labelled
            if 0 < table.is_term[rows].sum() < rows.sum():
                ranking = evolve(table.features[rows], table.is_term[rows], self.settings)
                rankings[kind] = ranking
                own = judge if judge.is_term[judge.is_phrase == is_phrase].any() else table
                rows = (own.is_phrase == is_phrase) & (own.is_trim | own.is_term)
                scores = ranking.score(own.features[rows])
                thresholds[kind] = _best_threshold(scores, own.is_term[rows])
        if not rankings:
            raise ValueError(
                f"there is nothing to rank: the texts need labelled terms of up to "
                f"{self.settings.longest_term} words (longest_term), and other words too"
            )
        # Only now, so that a fit that fails changes nothing.
        self._corpus, self._rankings, self._thresholds = corpus, rankings, thresholds
        return hash_arrays(self._arrays().values()) + str(self._thresholds)

    def tabulate(self, examples: Examples) -> Table:
        """Describe each distinct n-gram of labelled texts, as it is at its first use."""
        return self._tabulate(examples, self._corpus)

    def _tabulate(self, examples: Examples, corpus: _Corpus) -> Table:
        known = dict.fromkeys(examples.terms(), True) | examples.glossary.labels
        seen: set[int] = set()
        parts = []
        for analysis in examples.analyses:
            [(ngrams, features)] = self._describe([analysis], corpus)
            keys, rows = np.unique(ngrams.keys, return_index=True)
            rows = rows[[key not in seen for key in keys.tolist()]]
            seen.update(keys.tolist())
            firsts, stops = ngrams.firsts[rows], ngrams.stops[rows]
            spellings = map(analysis.spell, firsts.tolist(), stops.tolist())
            labels = np.array([known.get(normal(spelling), -1) for spelling in spellings])
            is_stop = find_stop_words(analysis)
            is_trim = ~is_stop[firsts] & ~is_stop[stops - 1]
            parts.append((features[rows], stops - firsts > 1, labels == 1, labels >= 0, is_trim))
        return Table(*map(np.concatenate, zip(*parts, strict=True)))

    def score(self, features: Floats, is_phrase: Bools) -> Floats:
        """Score n-grams. A kind that no label showed gets NaN."""
        scores = np.full(len(features), np.nan)
        for kind, ranking in self._rankings.items():
            rows = is_phrase == _KINDS.index(kind)
            scores[rows] = ranking.score(features[rows])
        return scores

    def find(self, analyses: list[Analysis], together: bool) -> list[list[Mention]]:
        """Return the n-grams that reach the threshold."""
        given = self.settings.threshold
        least = np.array([self._thresholds.get(k, 1) if given is None else given for k in _KINDS])
        mentions = []
        for document in [analyses] if together else [[analysis] for analysis in analyses]:
            for ngrams, features in self._describe(document, self._corpus):
                is_phrase = ngrams.stops - ngrams.firsts > 1
                scores = self.score(features, is_phrase)
                kept = scores >= least[is_phrase.astype(int)]
                columns = (column[kept].tolist() for column in (*ngrams[:2], scores))
                mentions.append([Mention(a, b, None, s) for a, b, s in zip(*columns, strict=True)])
        return mentions

    def _ngrams(self, analysis: Analysis) -> Ngrams:
        return find_ngrams(analysis, self.settings.longest_term)

    def _describe(self, document: list[Analysis], corpus: _Corpus) -> list[tuple[Ngrams, Floats]]:
        found = list(map(self._ngrams, document))
        is_new = [short_hash(analysis.text) not in corpus.texts for analysis in document]
        counts = corpus.counts, Counts.of(compress(found, is_new))
        return [
            (ngrams, np.hstack((association(ngrams, counts), shapes(analysis, ngrams))))
            for analysis, ngrams in zip(document, found, strict=True)
        ]

    def _arrays(self) -> dict[str, Any]:
        parts: dict[str, Counts | Ranking] = {"counts": self._corpus.counts, **self._rankings}
        return {f"{n}.{k}": v for n, part in parts.items() for k, v in part._asdict().items()}

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the counts and rankings, and return the rest."""
        np.savez(folder / _FILE, **self._arrays())
        return {"thresholds": self._thresholds, "fitted_texts": sorted(self._corpus.texts)}

    def read(self, folder: Path, learned: dict[str, Any]) -> None:
        """Read what `write` wrote and returned."""
        self._thresholds, texts = learned["thresholds"], frozenset(learned["fitted_texts"])
        with blaming(folder / _FILE), np.load(folder / _FILE, allow_pickle=False) as arrays:
            counts = Counts(*(arrays[f"counts.{name}"] for name in Counts._fields))
            for kind in self._thresholds:
                self._rankings[kind] = Ranking(*(arrays[f"{kind}.{n}"] for n in Ranking._fields))
        self._corpus = _Corpus(counts, texts)


def _best_threshold(scores: Floats, is_term: Bools) -> float:
    order = np.argsort(-scores, kind="stable")
    f1 = is_term[order].cumsum() / (np.arange(1, len(order) + 1) + is_term.sum())
    return float(scores[order[f1.argmax()]])
