"""The classifier: category tags from a few labelled texts."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from bertchunker.learned.base import LearnedTagger, texts_of
from bertchunker.learned.settings import ClassifierSettings
from bertchunker.records import Keyword, Source
from bertchunker.support.arrays import log_softmax
from bertchunker.support.checks import check_count, require
from bertchunker.support.workers import in_slices

if TYPE_CHECKING:
    from bertchunker.learned.encoders import Encoders

_TEXTS_PER_BATCH = 256


class ChunkClassifier(LearnedTagger):
    """Gives each text one category, by a fine-tuned encoder. It needs the `torch` extra.

    Args:
        top_n: How many of the most probable categories `tag` gives a chunk.
        settings: The fields of `ClassifierSettings`, such as `model`, `members` and `word_edits`.

    Raises:
        ImportError: The `torch` extra is not installed.
        TypeError, ValueError: A setting is unknown, or out of range.
    """

    classes: list[Any]
    _encoders: Encoders

    def __init__(self, *, top_n: int = 1, **settings: Any) -> None:
        check_count("top_n", top_n, 1)
        self.top_n = top_n
        require("torch", "torch", "transformers")
        self._settings = ClassifierSettings.of(settings)

    def fit(
        self,
        texts: Iterable[str | Source],
        labels: Iterable[str | int],
        validation: tuple[Iterable[str | Source], Iterable[str | int]] | None = None,
    ) -> Self:
        """Learn the categories of some texts.

        Args:
            texts: The training texts.
            labels: A string or an integer for each text.
            validation: Other texts and their labels. The most accurate epoch on them is kept.

        Returns:
            The classifier itself.

        Raises:
            TypeError: A text or a label has the wrong type.
            ValueError: The texts and labels do not pair up, there are under two categories, or a
                validation label is on no training text.
        """
        from bertchunker.learned.category_fitting import fit_categories

        training = _pairs(texts, labels)
        classes = sorted({label for _, label in training}, key=str)
        if len(classes) < 2:
            raise ValueError(f"a classifier needs texts of two categories or more, not {classes}")
        held_out = _pairs(*validation) if validation else []
        for unknown in {label for _, label in held_out} - set(classes):
            raise ValueError(f"the validation label {unknown!r} is on no training text")
        training, held_out = ([(t, classes.index(c)) for t, c in p] for p in (training, held_out))
        self._encoders = fit_categories(training, held_out, self._settings)
        self.classes = classes
        return self._mark_fitted(f"{self._encoders.fingerprint()}{classes}")

    def predict(self, texts: Iterable[str | Source]) -> list[Any]:
        """Return each text's most probable label. It raises as `probabilities` does."""
        return [max(chances, key=chances.__getitem__) for chances in self.probabilities(texts)]

    def probabilities(self, texts: Iterable[str | Source]) -> list[dict[Any, float]]:
        """Return each text's probability of each label.

        Raises:
            TypeError: `texts` is one string, or holds something else.
            ValueError: The classifier is not fitted, or a text is too long to tag.
        """
        self._check_fitted()
        return [
            dict(zip(self.classes, chances, strict=True))
            for batch in in_slices(texts_of(texts), _TEXTS_PER_BATCH)
            for chances in np.exp(log_softmax(self._encoders.mean_logits(batch))).tolist()
        ]

    def settings(self) -> dict[str, Any]:
        """Return the constructor's arguments that a saved folder keeps."""
        return {"top_n": self.top_n} | self._settings.portable()

    def _keywords(self, texts: list[str], together: bool) -> list[list[Keyword]]:
        keywords = []
        for text, chances in zip(texts, self.probabilities(texts), strict=True):
            best = sorted(chances, key=chances.__getitem__, reverse=True) if text.strip() else []
            keywords.append([Keyword(str(label), chances[label]) for label in best])
        return keywords

    def _write(self, folder: Path) -> dict[str, Any]:
        self._encoders.save(folder)
        return {"classes": self.classes}

    def _read(self, folder: Path, learned: dict[str, Any]) -> None:
        from bertchunker.learned.encoders import Encoders

        self._encoders = Encoders.load(folder, self._settings.members, self._settings.device)
        self.classes = learned["classes"]


def _pairs(texts: Iterable[str | Source], labels: Iterable[Any]) -> list[tuple[str, Any]]:
    texts = texts_of(texts)
    plain = [label.item() if isinstance(label, np.generic) else label for label in labels]
    if isinstance(labels, str) or len(plain) != len(texts):
        raise ValueError(f"each text needs one label; there are {len(texts)} texts")
    for number, label in enumerate(plain):
        if not isinstance(label, str | int):
            raise TypeError(f"a label must be a string or an integer; text {number} has {label!r}")
    return list(zip(texts, plain, strict=True))
