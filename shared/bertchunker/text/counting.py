"""What a counter is, and the built-in one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bertchunker.support.arrays import Ints, running_total
from bertchunker.support.fingerprints import short_hash
from bertchunker.support.workers import in_slices
from bertchunker.text.characters import Remembered, encodable
from bertchunker.text.wordpiece import built_in_wordpiece

_DIVIDER = " ~"
_TEXTS_PER_CALL = 512
_PROBES = [
    "",
    "a",
    "Tokenisers differ: 1,024 naïve CamelCase_words!\n\n  Привет, 世界 🧪",
    "ab " * 99,
]


class Counter(ABC):
    """Counts sizes. `name`, if there is one, gives the same counter through `as_counter`."""

    name: str | None = None

    def count(self, texts: Sequence[str]) -> Ints:
        """Return the size of each text, special tokens included."""
        sizes: list[int] = []
        for batch in in_slices(texts, _TEXTS_PER_CALL):
            sizes += self._count(list(map(encodable, batch)))
        return np.array(sizes, np.int64)

    @abstractmethod
    def _count(self, texts: list[str]) -> list[int]: ...

    def _identity(self) -> str:
        return self.name or ""

    @property
    def fingerprint(self) -> str:
        """A hash that tells counters apart and is the same in every process."""
        return short_hash(f"{self._identity()}{self.count(_PROBES).tolist()}")

    @cached_property
    def special_tokens(self) -> int:
        """The size of an empty text."""
        return int(self.count([""])[0])


class WordCounter(Counter):
    """A tokenizer whose ids can be had, so that many words can be counted in one call."""

    splits_at_spaces: bool
    """Whether it is sure never to join two words across a single space."""

    def __init__(self) -> None:
        self.count_words = Remembered(self._count_new)
        """Gives what each word adds to a text. A word starts with its space, or is empty."""
        self.count_heads = Remembered(self._count_first)
        """Gives the size of each word as the start of a text, special tokens included."""

    def _count_first(self, words: list[str]) -> dict[str, int]:
        return dict(zip(words, self.count(words).tolist(), strict=True))

    def _count_new(self, words: list[str]) -> dict[str, int]:
        divider = self._ids(_DIVIDER)
        plain = [word for word in words if _DIVIDER[-1] not in word]
        ids = self._ids(encodable(_DIVIDER.join([*plain, ""])))
        ends = np.flatnonzero(np.isin(ids, divider[-1:]))
        sizes = {}
        if len(ends) == len(plain):  # Else something else has the divider's token too.
            sizes = dict(
                zip(plain, (np.diff(ends, prepend=-1) - len(divider)).tolist(), strict=True)
            )
        return sizes | {w: len(self._ids(encodable(w))) for w in words if w not in sizes}

    @abstractmethod
    def _ids(self, text: str) -> Ints:
        """Return a text's tokens, without special ones."""


class BuiltInCounter(Counter):
    """Uncased BERT WordPiece, with unknown runs and long white space charged by length."""

    def _count(self, texts: list[str]) -> list[int]:
        edges = running_total(np.array([len(text) + 1 for text in texts]))
        pieces = built_in_wordpiece().read("\n".join(texts))
        sizes: list[int] = pieces.measure(edges[:-1], edges[1:] - 1)[0].tolist()
        return sizes
