"""Exact sizes of any spans of a text, from one count of each distinct word.

Most tokenizers never join across a single space between two words. A span's size is then that of
its first word, plus those of the others with their spaces.
"""

import numpy as np

from bertchunker.support.arrays import Bools, Ints, locate, running_total, slices
from bertchunker.support.workers import in_slices, spread
from bertchunker.text.characters import code_points, scan_blocks
from bertchunker.text.counting import WordCounter
from bertchunker.text.words import CLOSER, DIGIT, LETTER, PAUSE, STOP, TRAITS

_LONGEST_WORD = 400  # A longer stretch without such a space is left to the counter.
_WORDS_AT_ONCE = 1 << 16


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
    is_safe = TRAITS[points[spaces - 1]] & (LETTER | DIGIT | STOP | PAUSE | CLOSER) != 0
    is_safe &= TRAITS[points[spaces + 1]] & (LETTER | DIGIT) != 0
    return [(spaces[is_safe] + offset).astype(np.int32)]
