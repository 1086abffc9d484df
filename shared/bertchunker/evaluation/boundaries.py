"""How well a model finds the places where authors started a section."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bertchunker.evaluation.corpus import Article
from bertchunker.evaluation.rendering import ONE_LINE, Rendering, render
from bertchunker.scoring.features import find_units
from bertchunker.scoring.loading import ModelLike, load_scorer
from bertchunker.scoring.protocol import Scorer, checked_scores
from bertchunker.support.arrays import Bools, Floats, locate, running_total, sigmoid
from bertchunker.support.workers import available_cores, stream
from bertchunker.text.document import Document

DEFAULT_THRESHOLD = 0.3
_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class BoundaryScores:
    """Shares from 0 to 1, over sentence starts. Lower is better from `pk` on.

    Attributes:
        documents: How many were scored.
        chance: The share of sentence starts that are boundaries.
        average_precision: Of the model's ranking of sentence starts.
        f1: Of the cuts at the threshold.
        pk: The share of windows that disagree on whether they hold a boundary.
        window_diff: The share of windows that disagree on how many they hold.
        calibration_error: The expected calibration error, over ten bins.
    """

    documents: int
    chance: float
    average_precision: float
    f1: float
    pk: float
    window_diff: float
    calibration_error: float


class _Judged(NamedTuple):
    truth: Bools
    probabilities: Floats


def evaluate_boundaries(
    articles: Iterable[Article],
    model: ModelLike = None,
    threshold: float = DEFAULT_THRESHOLD,
    device: str | None = None,
) -> BoundaryScores:
    """Score a model on articles laid out as one line, without their headings.

    Args:
        articles: As `read_articles` returns them. Those without sections are left out.
        model: As for `Chunker`.
        threshold: F1, Pk and WindowDiff cut wherever the probability reaches it.
        device: As for `Chunker`.

    Returns:
        The figures. Pk and WindowDiff are means over documents, and the others are pooled.

    Raises:
        ValueError: No article has two sections, or `threshold` is no probability.
    """
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be a probability from 0 to 1, not {threshold!r}")
    scorer = load_scorer(model, device)
    renderings = (render(article, ONE_LINE) for article in articles if article.has_sections)
    judged = list(stream(lambda each: _judge(scorer, each), renderings, available_cores()))
    if not any(each.truth.any() for each in judged):
        raise ValueError("no document has a heading between two sections, so nothing can be scored")
    truth, probabilities = map(np.concatenate, zip(*judged, strict=True))
    cuts = probabilities >= threshold
    errors = [window_errors(j.truth, j.probabilities >= threshold) for j in judged if j.truth.any()]
    pk, window_diff = np.mean(errors, axis=0).tolist()
    return BoundaryScores(
        documents=len(judged),
        chance=float(truth.mean()),
        average_precision=average_precision(truth, probabilities),
        f1=float(2 * (truth & cuts).sum() / (truth.sum() + cuts.sum())),
        pk=pk,
        window_diff=window_diff,
        calibration_error=calibration_error(truth, probabilities),
    )


def ranking_quality(scorer: Scorer, renderings: Sequence[Rendering]) -> float:
    """Return the pooled average precision alone."""
    judged = [_judge(scorer, rendering) for rendering in renderings]
    return average_precision(*map(np.concatenate, zip(*judged, strict=True)))


def _judge(scorer: Scorer, rendering: Rendering) -> _Judged:
    """Judge the listed sentences, or else ours. A place that the model skips has probability 0."""
    document = Document(rendering.text)
    [logits] = checked_scores(scorer, [document])
    starts = rendering.sentences or document.starts[find_units(document)].tolist()
    places = np.union1d(starts[1:], rendering.sections).astype(np.int64)
    words = locate(document.starts, places).clip(max=len(logits) - 1)
    probabilities = np.nan_to_num(sigmoid(logits[words])) * (document.starts[words] <= places + 1)
    return _Judged(np.isin(places, rendering.sections), probabilities)


def average_precision(truth: Bools, scores: Floats) -> float:
    """Return the mean precision at each true item's score. Ties count as one step."""
    true_scores = np.sort(scores[truth])
    hits = len(true_scores) - true_scores.searchsorted(true_scores)
    retrieved = len(scores) - np.sort(scores).searchsorted(true_scores)
    return float((hits / retrieved).sum() / max(1, len(true_scores)))


def window_errors(truth: Bools, cuts: Bools) -> tuple[float, float]:
    """Return Pk and WindowDiff, given a flag for each gap between sentences.

    The window is half the mean length of a true segment.
    """
    width = max(1, round((len(truth) + 1) / (int(truth.sum()) + 1) / 2))
    totals = np.array([running_total(flags.astype(np.int64)) for flags in (truth, cuts)])
    expected, found = totals[:, width:] - totals[:, :-width]
    return float(np.mean((expected > 0) != (found > 0))), float(np.mean(expected != found))


def calibration_error(truth: Bools, probabilities: Floats) -> float:
    """Return the expected calibration error over ten bins of equal width."""
    bins = (probabilities * _CALIBRATION_BINS).astype(int).clip(max=_CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))
