"""How each family of token classifiers expects to be run. Their configs do not say."""

import os
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from bertchunker.support.checks import check_count


@dataclass(frozen=True)
class Convention:
    """The windows of a token classifier, and the meaning of its label 1.

    Args:
        window: Tokens per window, special tokens included.
        context: Tokens at each edge whose scores are left to the neighbouring window.
        padded: Surround the text with unknown tokens, so that every window is full.
        marks: `"first"` for a chunk's first token, `"last"` for its last word's first token.

    Raises:
        TypeError, ValueError: The window leaves no room between its edges, or `marks` is unknown.
    """

    window: int = 512
    context: int = 50
    padded: bool = True
    marks: Literal["first", "last"] = "first"

    def __post_init__(self) -> None:
        check_count("context", self.context, 0)
        check_count("window", self.window, 2 * self.context + 3)
        if self.marks not in ("first", "last"):
            raise ValueError(f"marks must be 'first' or 'last', not {self.marks!r}")


CONVENTIONS = {
    "bert-chunker-3.5": Convention(),
    "bert-chunker-3": Convention(255, 32, padded=False),
    "bert-chunker-chinese-2": Convention(512, 50, padded=False),
    "chonky-distilbert": Convention(512, 127, padded=False, marks="last"),
    "chonky": Convention(1024, 255, padded=False, marks="last"),
}


@dataclass(frozen=True)
class Checkpoint:
    """A Hugging Face token classifier with two labels, and its finer settings.

    Args:
        name: A Hub id or a folder.
        revision: A branch, tag or commit on the Hub.
        precision: `"auto"` is int8 on the CPU and fp16 on a GPU. `"fp32"` gives the exact scores.
        convention: A key of `CONVENTIONS`, or a `Convention`. By default the name decides.

    Raises:
        ValueError: `precision` or `convention` is unknown. The model itself is loaded and checked
            only by `Chunker`.
    """

    name: str
    revision: str | None = None
    precision: Literal["auto", "fp32", "fp16", "int8"] = "auto"
    convention: str | Convention | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", os.fspath(self.name))
        if self.precision not in ("auto", "fp32", "fp16", "int8"):
            raise ValueError(f"precision must be auto, fp32, fp16 or int8, not {self.precision!r}")
        self.resolve_convention()

    def resolve_convention(self) -> Convention:
        """Return the convention that was asked for, that of the name's family, or 3.5's."""
        if isinstance(self.convention, Convention):
            return self.convention
        if self.convention is not None:
            if str(self.convention).lower() not in CONVENTIONS:
                raise ValueError(
                    f"unknown convention {self.convention!r}; known: {', '.join(CONVENTIONS)}"
                )
            return CONVENTIONS[self.convention.lower()]
        name = PurePath(self.name).name.lower()
        if name.startswith("chonky"):
            name = "chonky-distilbert" if "distilbert" in name else "chonky"
        return CONVENTIONS.get(name, Convention())
