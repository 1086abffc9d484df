"""The settings of each way to learn."""

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self

from bertchunker.checks import check_count, check_positive
from bertchunker.learned.grammar import Orders, check_orders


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


@dataclass(frozen=True, kw_only=True)
class SpanSettings(Tuning):
    """`grammar` lists the orders in which a text may hold its roles. By default, any."""

    grammar: Orders | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grammar is not None:
            object.__setattr__(self, "grammar", check_orders(self.grammar))


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(Tuning):
    """`word_edits` is the share of words that are replaced by a synonym, inserted or deleted."""

    word_edits: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 0 <= self.word_edits < 1:
            raise ValueError(f"word_edits must be a share under 1, not {self.word_edits}")


@dataclass(frozen=True, kw_only=True)
class RogerSettings(Settings):
    """How to evolve a ranking of n-grams.

    Args:
        longest_term: In words.
        runs: Independent searches, of whose scores the median counts.
        generations: The most in one run.
        population: Ranking functions in each generation.
        max_negatives: The most negative candidates that a run samples.
        patience: End a run after this many generations without a better AUC.
        jobs: Runs at a time. By default, one per core.
        threshold: The least score of a term. By default, the one with the best F1 in `fit`.
    """

    longest_term: int = 4
    runs: int = 5
    generations: int = 150
    population: int = 24
    max_negatives: int = 10_000
    patience: int = 25
    jobs: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "longest_term", "runs", "generations", "max_negatives", "patience":
            check_count(name, getattr(self, name), 1)
        check_count("population", self.population, 4)
        check_count("jobs", 1 if self.jobs is None else self.jobs, 1)
        if not 0 <= (self.threshold or 0) <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {self.threshold}")
