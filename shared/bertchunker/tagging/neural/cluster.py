"""One candidate for each cluster of meanings."""

import numpy as np
from sklearn.cluster import DBSCAN

from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.neural.encoder import embed_candidates

_RADIUS = 0.3  # in cosine distance


def rescore(passages: list[Passage], model: str | None) -> None:
    """Keep the candidate nearest each centre, with the odds of its whole cluster."""
    for passage, vectors in zip(passages, embed_candidates(passages, model), strict=True):
        # With one sample enough, a candidate unlike all others is a cluster of its own.
        labels = DBSCAN(_RADIUS, min_samples=1, metric="cosine").fit_predict(vectors)
        scores = np.array([candidate.score for candidate in passage.candidates])
        kept = []
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            centre = np.exp(scores[members]) @ vectors[members]
            kept.append(passage.candidates[members[(vectors[members] @ centre).argmax()]])
            kept[-1].score = float(np.logaddexp.reduce(scores[members]))
        passage.candidates = kept
