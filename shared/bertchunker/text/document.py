"""A text and what has been found out about it, shared by the scorer and the counter."""

from collections.abc import Sequence

import numpy as np

from bertchunker.support.arrays import Ints, locate, running_total
from bertchunker.text.layout import read_layout
from bertchunker.text.wordpiece import Pieces, built_in_wordpiece

_BETWEEN_TEXTS = "\n\n\n"
# White space to us, but letters to WordPiece, which would count them to the text before.
_CONTROL_SPACE = str.maketrans("\v\f\x1c\x1d\x1e\x1f\x85", "\n" * 7)


class Document:
    """A text with its words and layout, as a `Scorer` gets it. Nothing changes it later.

    Args:
        text: Any text.

    Attributes:
        text: That text.
        starts: The offset of each word.
    """

    def __init__(self, text: str, text_starts: Ints | None = None) -> None:
        self.text = text
        self.text_starts: Ints = np.zeros(1, np.int64) if text_starts is None else text_starts
        layout = read_layout(text, self.text_starts)
        self.words, self.kinds, self.depths, self.headings, self.blocks = layout
        self.starts: Ints = self.words.starts
        self._pieces: Pieces | None = None

    @classmethod
    def of_many(cls, texts: Sequence[str]) -> "Document":
        """Read several texts at the fixed cost of one. None has any effect on another."""
        lengths = np.array([len(text) + len(_BETWEEN_TEXTS) for text in texts])
        return cls(_BETWEEN_TEXTS.join(map(_with_plain_start, texts)), running_total(lengths)[:-1])

    @property
    def first_words(self) -> Ints:
        """The index of each text's first word."""
        return locate(self.starts, self.text_starts)

    @property
    def pieces(self) -> Pieces:
        """The text in the built-in WordPiece."""
        # Before Python 3.12, `cached_property` would hold one lock for all documents.
        if self._pieces is None:
            self._pieces = built_in_wordpiece().read(self.text)
        return self._pieces


def _with_plain_start(text: str) -> str:
    if not text[:1].isspace():
        return text
    rest = text.lstrip()
    return text[: len(text) - len(rest)].translate(_CONTROL_SPACE) + rest
