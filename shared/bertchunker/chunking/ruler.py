"""Sizes of the spans of one document.

Most tokenizers never join across a single space between two words. A span's size is then that of
its first word, plus those of the others with their spaces.
"""

import numpy as np

from bertchunker.support.arrays import Bools, Ints, locate, running_total, slices
from bertchunker.support.workers import in_slices, spread
from bertchunker.text.characters import code_points, scan_blocks
from bertchunker.text.counters import BuiltInCounter, Counter, WordCounter
from bertchunker.text.document import Document
from bertchunker.text.wordpiece import Pieces
from bertchunker.text.words import CLOSER, DIGIT, LETTER, OPENER, PAUSE, STOP, TRAITS

_ALWAYS_COUNTED = 4096
_CHARACTERS_PER_TOKEN = 16
_LONGEST_WORD = 400  # A longer stretch without such a space is left to the counter.
_WORDS_AT_ONCE = 1 << 16
_SOLID = LETTER | DIGIT | STOP | PAUSE | OPENER | CLOSER  # No normaliser drops one of these.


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


class WordTotals:
    """The running size of a text at each space that its counter never joins across."""

    def __init__(self, text: str, counter: WordCounter) -> None:
        self._text, self._counter = text, counter
        [self._spaces] = scan_blocks(_find_spaces, text)
        starts, ends = self._spaces[:-1], self._spaces[1:]
        is_long = ends - starts > _LONGEST_WORD
        sizes = np.zeros(len(starts), np.int32)

        def count(words: Ints) -> list[int]:
            return counter.count_words(slices(text, starts[words], ends[words]))

        if groups := list(in_slices(np.flatnonzero(~is_long), _WORDS_AT_ONCE)):
            sizes[~is_long] = np.concatenate(spread(count, groups))
        self._totals = running_total(sizes)
        self._long_words = np.flatnonzero(is_long)

    def measure(self, starts: Ints, ends: Ints) -> tuple[Ints, Bools]:
        """Return the size of each span, and whether it is known."""
        spaces, text, counter = self._spaces, self._text, self._counter
        firsts, lasts = locate(spaces, starts + 1), locate(spaces, ends + 1) - 1
        known = firsts <= lasts
        known &= locate(self._long_words, firsts) == locate(self._long_words, lasts)
        firsts, lasts = firsts[known], lasts[known]
        heads = slices(text, starts[known], spaces[firsts])
        tails = slices(text, spaces[lasts], ends[known])
        sizes = np.zeros(len(starts), np.int64)
        sizes[known] = self._totals[lasts] - self._totals[firsts]
        sizes[known] += np.array([counter.count_heads(heads), counter.count_words(tails)], int).sum(
            0
        )
        return sizes, known


def _find_spaces(block: str, offset: int) -> list[Ints]:
    points = code_points(block)
    spaces = np.flatnonzero(points[1:-1] == ord(" ")) + 1
    before, after = TRAITS[points[spaces - 1]], TRAITS[points[spaces + 1]]
    is_safe = (before & _SOLID != 0) & (after & _SOLID != 0)
    return [(spaces[is_safe] + offset).astype(np.int32)]
