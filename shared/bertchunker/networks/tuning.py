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
        kept = {k: v for k, v in asdict(self).items() if k not in ("device", "jobs")}
        if kept.get("model") and Path(kept["model"]).is_absolute():
            kept["model"] = Path(kept["model"]).name
        return kept


@dataclass(frozen=True, kw_only=True)
class Tuning(Settings):
    """How to fine-tune a Hugging Face model.

    Args:
        model: A Hub id or folder. The default depends on the task and the language.
        epochs: The most passes over the examples.
        learning_rate: The peak rate. By default it is lower for wider models.
        patience: Stop after this many epochs without a better validation score.
        members: Train this many, over seeds, learning rates and epochs, and average their logits.
        device: By default CUDA or MPS if present, else the CPU.
    """

    model: str | None = None
    epochs: float = 2
    learning_rate: float | None = None
    patience: int = 2
    members: int = 1
    device: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_positive("epochs", self.epochs)
        check_positive("learning_rate", self.learning_rate)
        check_count("patience", self.patience, 1)
        check_count("members", self.members, 1)
        object.__setattr__(self, "model", self.model and os.fspath(self.model))
