"""A text and what has been found out about it, shared by the scorer and the counter."""

import numpy as np

from bertchunker.support.arrays import Ints
from bertchunker.text.layout import read_layout
from bertchunker.text.wordpiece import Pieces, built_in_wordpiece
from bertchunker.text.words import find_words


class Document:
    """A text with its words and layout. `starts` holds the offset of each word."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.words = find_words(text)
        self.starts: Ints = self.words.starts
        self.kinds, self.headings = read_layout(text, self.words)
        self._pieces: Pieces | None = None

    @property
    def pieces(self) -> Pieces:
        """The text in the built-in WordPiece."""
        # Before Python 3.12, `cached_property` would hold one lock for all documents.
        if self._pieces is None:
            self._pieces = built_in_wordpiece().read(self.text)
        return self._pieces

    def drop_tokens(self) -> None:
        """Free what only a model reads: an eighth of a huge text's memory."""
        if self._pieces is not None:
            nothing = np.empty(0, np.uint8)
            self._pieces = self._pieces._replace(stems=nothing, token_counts=nothing, ids=nothing)
