"""What a chunker asks of a model, and the scorers that need no model of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.text.document import Document


@runtime_checkable
class Scorer(Protocol):
    """Anything that can judge where topics start. It may be called from several threads.

    It may have a `fingerprint`: a string, or a method that returns one, which changes whenever its
    scores would. Cache keys then use that in place of a hash of its whole state.
    """

    def score(self, documents: Sequence[Document]) -> Sequence[Floats]:
        """Score the places where a chunk could start.

        Args:
            documents: The texts, each with the offsets of those places in its `starts`.

        Returns:
            For each document, a logit for each of its `starts`, or NaN for no opinion.
        """


@dataclass(frozen=True)
class ZeroScorer:
    """No model: layout and size alone decide."""

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return, for each document, a zero for each of its `starts`."""
        return [np.zeros(len(document.starts), np.float32) for document in documents]


@dataclass(frozen=True)
class Ensemble:
    """The mean of its members' logits, at the places that all of them score."""

    members: tuple[Scorer, ...]

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return the mean logits."""
        scores = [checked_scores(member, documents) for member in self.members]
        return [np.mean(logits, axis=0) for logits in zip(*scores, strict=True)]


def checked_scores(scorer: Scorer, documents: Sequence[Document]) -> list[Floats]:
    """Call a scorer, and refuse an answer of the wrong shape."""
    scores: list[Floats] = [np.asarray(logits, np.float32) for logits in scorer.score(documents)]
    if [logits.shape for logits in scores] != [document.starts.shape for document in documents]:
        raise ValueError(
            f"{type(scorer).__name__}.score must return one array per document, "
            "as long as that document's `starts`"
        )
    return scores
