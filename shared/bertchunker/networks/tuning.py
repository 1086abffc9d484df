"""The settings that all training shares."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from bertchunker.support.checks import check_count, check_positive


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`seed` decides all that is random."""

    seed: int = 0

    def __post_init__(self) -> None:
        check_count("seed", self.seed, 0)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Build the settings, naming the valid ones if one is unknown."""
        known = [field.name for field in fields(cls)]
        for name in given.keys() - set(known):
            raise TypeError(f"there is no setting {name!r} here; there are {', '.join(known)}")
        return cls(**given)

    def portable(self) -> dict[str, Any]:
        """Return the settings without what belongs to this machine."""
        return {k: v for k, v in asdict(self).items() if k not in ("device", "jobs")}


@dataclass(frozen=True, kw_only=True)
class Training(Settings):
    """How to train any network.

    Args:
        epochs: The most passes over the examples. A fraction reads part of them.
        learning_rate: The peak rate. The default depends on the network.
        patience: Stop after this many epochs without a better validation score.
        members: Train this many, over seeds, learning rates and epochs, and average their logits.
    """

    epochs: float = 2
    learning_rate: float | None = None
    patience: int = 2
    members: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("epochs", self.epochs)
        check_positive("learning_rate", self.learning_rate)
        check_count("patience", self.patience, 1)
        check_count("members", self.members, 1)


@dataclass(frozen=True, kw_only=True)
class Tuning(Training):
    """How to fine-tune a Hugging Face model.

    Args:
        model: A Hub id or folder. The default depends on the task and the language.
        device: By default CUDA or MPS if present, else the CPU.
    """

    model: str | None = None
    device: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "model", self.model and os.fspath(self.model))

    def portable(self) -> dict[str, Any]:
        """Return the settings, with only the last part of a model's absolute path."""
        model = self.model
        if model and Path(model).is_absolute():
            model = Path(model).name
        # Stored fingerprints hash the settings in this order.
        return dict.fromkeys(("seed", "model")) | super().portable() | {"model": model}
