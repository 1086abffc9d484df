"""Sizes of the spans of one document."""

import numpy as np

from bertchunker.chunking.word_totals import WordTotals
from bertchunker.support.arrays import Ints, slices
from bertchunker.text.counting import BuiltInCounter, Counter, WordCounter
from bertchunker.text.document import Document
from bertchunker.text.wordpiece import Pieces

_ALWAYS_COUNTED = 4096
_CHARACTERS_PER_TOKEN = 16


class Ruler:
    """Measures spans of a document against a limit."""

    def __init__(self, source: Document | str, counter: Counter, limit: int) -> None:
        self.limit = limit
        self.counter = counter
        self._text = source if isinstance(source, str) else source.text
        self._totals: Pieces | WordTotals | None = None
        if isinstance(source, Document) and isinstance(counter, BuiltInCounter):
            self._totals = source.pieces
        elif isinstance(source, Document) and isinstance(counter, WordCounter):
            self._totals = WordTotals(source.text, counter) if counter.splits_at_spaces else None

    def exact(self, starts: Ints, ends: Ints) -> Ints:
        """Return each span's size."""
        if self._totals is None:
            return self.counter.count(slices(self._text, starts, ends))
        sizes, known = self._totals.measure(starts, ends)
        if not known.all():
            sizes[~known] = self.counter.count(slices(self._text, starts[~known], ends[~known]))
        return sizes

    def sizes(self, starts: Ints, ends: Ints) -> Ints:
        """Return each span's size, or for one far over the limit an estimate from its start.

        Some tokenizers take quadratic time or overflow their stack on a very long run.
        """
        reach = max(_ALWAYS_COUNTED, _CHARACTERS_PER_TOKEN * self.limit)
        lengths = (ends - starts).astype(np.int64)
        sizes = self.exact(starts, starts + np.minimum(lengths, reach))
        for span in np.flatnonzero(lengths > reach).tolist():
            start, length, counted = starts[span : span + 1], int(lengths[span]), reach
            while counted < length and sizes[span] <= self.limit:
                counted = min(length, 2 * counted)
                sizes[span] = self.exact(start, start + counted)[0]
            sizes[span] = int(sizes[span]) * length // counted
        return sizes

    def joints(self, ends: Ints, starts: Ints) -> Ints:
        """Estimate what joining two spans across each gap adds to the sum of their sizes."""
        gaps = slices(self._text, ends, starts)
        distinct = list(set(gaps))
        # Counted between words, since many tokenizers merge white space with its neighbours.
        sizes = self.counter.count(
            ["a.", "A", *(f"a.{gap[:_ALWAYS_COUNTED]}A" for gap in distinct)]
        )
        apart, specials = int(sizes[0] + sizes[1]), self.counter.special_tokens
        costs = {
            gap: (size - apart + specials) * max(1, len(gap) // _ALWAYS_COUNTED) - specials
            for gap, size in zip(distinct, sizes[2:].tolist(), strict=True)
        }
        return np.fromiter(map(costs.__getitem__, gaps), np.int64, len(gaps))
