"""The settings of a training run."""

import os
from dataclasses import dataclass
from typing import Literal

from bertchunker.networks.tuning import Training
from bertchunker.support.checks import check_positive, check_share


@dataclass(frozen=True, kw_only=True)
class Recipe(Training):
    """How to train a boundary model.

    Args:
        architecture: `"sentence"`, like the built-in model, or `"token"`, like bert-chunker-3.5.
        base: Where to start. For sentences: `"built-in"` (the default), a folder or `"scratch"`.
            For tokens: a Hugging Face encoder, by default all-MiniLM-L6-v2.
        epochs: Passes over the data. A fraction reads part of it.
        learning_rate: The peak rate. The default depends on `architecture` and `base`.
        seed: Decides the initial weights, the order of the data and the augmentation.
        validation_share: The share of documents held out, if the data has no `dev` split.
        patience: Stop after this many epochs without a better validation score.
        word_edits: The share of words that are replaced by a synonym, inserted or deleted.
        damage: Vary layout, case and punctuation. If off, every document is one line.
        stitched: Documents joined from unrelated excerpts, as a share of the real ones.
        members: Train an ensemble of this many, over seeds, learning rates and epochs.
        distil: Have the ensemble teach one model, and save that.
        teachers: Trained models that teach, beside or instead of `members`. Implies `distil`.
        self_train: When distilling, also learn from documents without sections, wherever the
            teachers agree.

    Raises:
        TypeError, ValueError: A setting has the wrong type, or is out of range.
    """

    architecture: Literal["sentence", "token"] = "sentence"
    base: str | None = None
    epochs: float = 3
    validation_share: float = 0.1
    word_edits: float = 0.0
    damage: bool = True
    stitched: float = 0.08
    distil: bool = False
    teachers: tuple[str, ...] = ()
    self_train: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.architecture not in ("sentence", "token"):
            raise ValueError(f"architecture must be sentence or token, not {self.architecture!r}")
        check_positive("validation_share", self.validation_share)
        for name in "validation_share", "word_edits", "stitched":
            check_share(name, getattr(self, name))
        if isinstance(self.teachers, str):
            raise TypeError("teachers must be a list of models, not one string")
        object.__setattr__(self, "teachers", tuple(map(os.fspath, self.teachers)))
        object.__setattr__(self, "base", self.base and os.fspath(self.base))
