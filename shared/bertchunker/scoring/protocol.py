"""What a chunker asks of a model, and the scorers that need no model of their own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from bertchunker.support.arrays import Floats
from bertchunker.support.fingerprints import describe_callable
from bertchunker.text.document import Document


@runtime_checkable
class Scorer(Protocol):
    """Anything that can judge where topics start. It may be called from several threads."""

    def score(self, documents: Sequence[Document]) -> Sequence[Floats]:
        """Return, per document, a logit for each offset in its `starts`, or NaN for no opinion."""


@dataclass(frozen=True)
class ZeroScorer:
    """No model: layout and size alone decide."""

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return zeros."""
        return [np.zeros(len(document.starts), np.float32) for document in documents]


@dataclass(frozen=True)
class Ensemble:
    """The mean of its members' logits, at the places that all of them score."""

    members: tuple[Scorer, ...]

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return the mean logits."""
        scores = [checked_scores(member, documents) for member in self.members]
        return [np.mean(logits, axis=0) for logits in zip(*scores, strict=True)]

    @property
    def fingerprint(self) -> str:
        """The members' fingerprints."""
        return "+".join(map(scorer_fingerprint, self.members))


def checked_scores(scorer: Scorer, documents: Sequence[Document]) -> list[Floats]:
    """Call a scorer, and refuse an answer of the wrong shape."""
    scores = [np.asarray(logits, np.float32) for logits in scorer.score(documents)]
    if [logits.shape for logits in scores] != [document.starts.shape for document in documents]:
        raise ValueError(
            f"{type(scorer).__name__}.score must return one array per document, "
            "as long as that document's `starts`"
        )
    return scores


def scorer_fingerprint(scorer: Scorer) -> str:
    """Return the scorer's own `fingerprint`, or else a description of it."""
    return getattr(scorer, "fingerprint", None) or describe_callable(scorer.score)
