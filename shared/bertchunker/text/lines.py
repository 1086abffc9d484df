"""The lines of a document that are not blank, as one array per property."""

from functools import lru_cache

import numpy as np

from bertchunker.support.arrays import Bools, Ints, lasts_of, locate, slices
from bertchunker.text.blocks import TextLines
from bertchunker.text.words import UNSPACED, Words

_LONGEST_INDENT = 200
_FAR = 100  # lines: farther than any rule looks


class Lines:
    """Lines that know their neighbours, of which none lies in another text of the document."""

    def __init__(self, text: str, words: Words, text_starts: Ints) -> None:
        self.firsts = np.concatenate(([0], np.flatnonzero(words.line_ends[1:]) + 1))  # words
        self.lasts = lasts_of(self.firsts, len(words.starts))
        self.starts, self.ends = words.starts[self.firsts], words.ends[self.lasts]
        self.opening, self.closing = words.first[self.firsts], words.last[self.lasts]
        self.widths = (self.ends - self.starts) << (self.closing & UNSPACED != 0)
        self.owners = locate(text_starts, self.starts + 1) - 1  # the text that each is in
        self.opens_text: Bools = np.diff(self.owners, prepend=-1) != 0
        self.after_blank: Bools = (words.line_ends[self.firsts] > 1) | self.opens_text
        self.texts = slices(text, self.starts, self.ends)
        gaps = np.maximum(np.concatenate(([0], self.ends[:-1])), self.starts - _LONGEST_INDENT)
        self.indents = list(map(_indent, slices(text, gaps, self.starts)))

    def of_text(self, first: int, end: int) -> TextLines:
        """Return the lines of one text for a reader of markup."""
        texts = self.texts[first:end]
        texts[0] = texts[0].removeprefix("\ufeff") or texts[0]
        return TextLines(texts, self.indents[first:end], self.after_blank[first:end].tolist())

    def flags(self, lines: list[int] | Ints) -> Bools:
        """Return a flag for each line, set for these."""
        flags = np.zeros(len(self.firsts), bool)
        flags[lines] = True
        return flags

    def previous(self, flags: Bools) -> Bools:
        """Return the flag of the line before each."""
        shifted: Bools = np.concatenate(([False], flags[:-1])) & ~self.opens_text
        return shifted

    def next(self, flags: Bools) -> Bools:
        """Return the flag of the line after each."""
        return np.concatenate(((flags & ~self.opens_text)[1:], [False]))

    def any_between(self, flags: Bools, low: int, high: int) -> Bools:
        """Tell for each line whether a flag is set from `low` to `high` lines after it."""
        places = np.arange(len(flags)) + self.owners * _FAR
        flagged = places[flags]
        return locate(flagged, places + low) < locate(flagged, places + high + 1)


@lru_cache(maxsize=1024)
def _indent(gap: str) -> int:
    return len(f"{gap}.".splitlines()[-1].expandtabs(4)) - 1
