"""Ranking functions evolved for their ROC AUC, as in ROGER."""

from typing import NamedTuple

import numpy as np

from bertchunker.learned.settings import RogerSettings
from bertchunker.support.arrays import Bools, Floats
from bertchunker.support.workers import available_cores, stream

_QUANTILES = np.linspace(0, 1, 1001)
_LEAST_GAIN = 1e-4


def auc(positives: Floats, negatives: Floats) -> float:
    """Return the chance that a positive outscores a negative. A tie counts half."""
    ordered = np.sort(negatives)
    wins = ordered.searchsorted(positives, "left") + ordered.searchsorted(positives, "right")
    return float(wins.mean()) / 2 / len(negatives)


def _rate(rows: Floats, genes: Floats) -> Floats:
    """A weighted sum of each feature's distance from a point of its own."""
    weights, centres = genes.astype(np.float32).reshape(2, -1)
    rates: Floats = (np.abs(rows - centres) * weights).sum(axis=1)
    return rates


class Ranking(NamedTuple):
    """The functions of several runs, with each one's quantiles over the training candidates."""

    means: Floats
    spreads: Floats
    genes: Floats
    quantiles: Floats

    def score(self, features: Floats) -> Floats:
        """Return the median over the runs of the share of training candidates that rank lower."""
        rows = ((features - self.means) / self.spreads).astype(np.float32)
        shares = [
            np.interp(_rate(rows, genes), quantiles, _QUANTILES)
            for genes, quantiles in zip(self.genes, self.quantiles, strict=True)
        ]
        median: Floats = np.median(shares, axis=0)
        return median


def evolve(features: Floats, is_term: Bools, settings: RogerSettings) -> Ranking:
    """Search with CMA-ES for the functions that best rank the terms above the other rows."""
    from cmaes import CMA

    means, spreads = features.mean(axis=0), features.std(axis=0).clip(1e-3)
    rows = ((features - means) / spreads).astype(np.float32)
    positives, others = rows[is_term], rows[~is_term]

    def run(number: int) -> Floats:
        random = np.random.default_rng([settings.seed, number])
        negatives = random.permutation(others)[: settings.max_negatives]
        # With every centre below its feature, the search starts from a linear function.
        gaps = positives.mean(axis=0) - negatives.mean(axis=0)
        best = np.concatenate((gaps, np.full(len(gaps), -1.0)))
        seed = int(random.integers(1 << 31))
        search = CMA(best, 0.3, seed=seed, population_size=settings.population)
        record, since = 0.0, 0
        for _ in range(settings.generations):
            trials = [search.ask() for _ in range(settings.population)]
            scores = [auc(_rate(positives, genes), _rate(negatives, genes)) for genes in trials]
            search.tell([(genes, -score) for genes, score in zip(trials, scores, strict=True)])
            since = 0 if max(scores) > record + _LEAST_GAIN else since + 1
            if max(scores) > record:
                record, best = max(scores), trials[int(np.argmax(scores))]
            if since >= settings.patience:
                break
        return best

    genes = np.array(list(stream(run, range(settings.runs), settings.jobs or available_cores())))
    quantiles = np.array([np.quantile(_rate(rows, each), _QUANTILES) for each in genes])
    return Ranking(means, spreads, genes, quantiles)
