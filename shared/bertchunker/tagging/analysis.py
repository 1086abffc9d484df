"""A text with all that is known of its words."""

import unicodedata

import numpy as np

from bertchunker.support.arrays import Bools, Ints
from bertchunker.tagging.hashing import hash_words
from bertchunker.tagging.inflection import base_forms, lower_case
from bertchunker.tagging.parts_of_speech import Shapes
from bertchunker.tagging.tokens import tokenise, unescaped
from bertchunker.text.characters import encodable

# Saved taggers depend on the words, languages, base forms and roles found here and in `roles.py`,
# and on the data behind them. A change to any needs a new version, and a reader for the old one.
ANALYSIS_VERSION = 2


class Analysis:
    """A text in one language, with its words.

    `words` (in lower case), `bases`, `keys` and `shapes` have an entry for each distinct spelling,
    which `tokens.ids` points to.
    """

    def __init__(self, text: str, language: str, zones: Ints | None = None) -> None:
        self.text, self.language = encodable(text), language
        self.tokens = tokenise(self.text, language, zones)
        spellings = self.tokens.spellings
        self.words = lower_case(" ".join(spellings)).split()
        self.bases = base_forms(spellings, language)
        self.keys = hash_words(self.bases)
        self.shapes = Shapes.of(spellings)

    def spell(self, first: int, stop: int) -> str:
        """Return words `first` to `stop` as the text has them, on one line."""
        return as_tag(self.text[self.tokens.starts[first] : self.tokens.ends[stop - 1]])

    def words_within(self, start: int, end: int) -> tuple[int, int]:
        """Return the first word that a span of the text touches, and the one after the last."""
        tokens = self.tokens
        return int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end))

    def among(self, words: frozenset[str]) -> Bools:
        """Tell for each distinct spelling whether it is one of some lower-case words."""
        return np.fromiter(map(words.__contains__, self.words), bool, len(self.words))


def as_tag(text: str) -> str:
    """Return a stretch of a text as a reader sees it, on one line."""
    return unicodedata.normalize("NFC", " ".join(unescaped(text).split()))
