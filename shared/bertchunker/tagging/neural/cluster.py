"""One candidate for each cluster of meanings."""

from collections.abc import Iterator, Sequence

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.tagging.shortlist import Candidate

_RADIUS = 0.25  # in cosine distance


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Keep the candidate nearest each centre, with the odds of its whole cluster."""
    from bertchunker.tagging.neural.encoder import embed_candidates

    vectors = embed_candidates(candidates, model, language)
    return [list(_centres(*pair)) for pair in zip(candidates, vectors, strict=True)]


def _centres(candidates: list[Candidate], vectors: Floats) -> Iterator[Candidate]:
    from sklearn.cluster import DBSCAN

    # With one sample enough, a candidate unlike all others is a cluster of its own.
    labels = DBSCAN(_RADIUS, min_samples=1, metric="cosine").fit_predict(vectors)
    scores = np.array([candidate.score for candidate in candidates])
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        centre = np.exp(scores[members]) @ vectors[members]
        nearest = candidates[members[(vectors[members] @ centre).argmax()]]
        yield nearest._replace(score=float(np.logaddexp.reduce(scores[members])))
