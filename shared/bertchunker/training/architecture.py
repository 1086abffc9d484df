"""What the training loop needs from each kind of model."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, Protocol

import torch
from torch.nn import functional

from bertchunker.scoring.protocol import Scorer
from bertchunker.support.arrays import Floats
from bertchunker.training.examples import Example


class Architecture(Protocol):
    """A network in training."""

    learning_rate: float  # the default
    validation_length: int  # how many characters it can afford to score after each epoch

    @property
    def network(self) -> torch.nn.Module:
        """The weights."""

    def word_vectors(self) -> tuple[Mapping[str, int], Floats]:
        """Return a vocabulary and its embeddings, for finding synonyms."""

    def optimisers(self, learning_rate: float) -> Sequence[torch.optim.Optimizer]:
        """Return optimisers that between them cover the weights."""

    def batches(self, examples: Iterable[Example], random: Random) -> Sequence[Any]:
        """Cut examples into windows, and shuffle those into batches."""

    def loss(self, batch: Any) -> torch.Tensor:
        """Return the loss on one of `batches`."""

    def scorer(self) -> Scorer:
        """Return a scorer that uses the present weights."""

    def save(self, folder: Path) -> None:
        """Write a model that `Chunker(model=folder)` loads."""


def known_loss(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """Return the cross-entropy at each position, and 0 where the target is NaN."""
    losses = functional.binary_cross_entropy_with_logits(
        logits, targets.nan_to_num(), reduction="none"
    )
    return losses * ~targets.isnan()
