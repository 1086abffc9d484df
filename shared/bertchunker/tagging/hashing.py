"""Words as numbers, so that they can be counted and looked up as arrays."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Bools, Floats, Ints

DATA_FOLDER = Path(__file__).parent / "data"
MIXER = np.uint64(0x9E3779B97F4A7C15)

_WIDTH = 40  # Longer words are no tags.
_POWERS = np.full(_WIDTH, MIXER).cumprod()


def letters_of(words: Sequence[str]) -> Ints:
    """Return a row of code points for each word, padded with zeros."""
    return np.array(words, f"<U{_WIDTH}").view("<u4").reshape(-1, _WIDTH)


def hash_rows(letters: Ints) -> Ints:
    """Return a 64-bit hash of each row. The shipped data depend on it."""
    hashes = letters @ _POWERS[: letters.shape[1]]
    mixed: Ints = (hashes ^ hashes >> np.uint64(29)) * MIXER
    return mixed


def hash_words(words: Sequence[str]) -> Ints:
    """Return a 64-bit hash of each word."""
    return hash_rows(letters_of(words))


def short_keys(hashes: Ints) -> Ints:
    """Return the 32 bits of each hash that the shipped tables keep."""
    return (hashes >> np.uint64(32)).astype(np.uint32)


class KeyIndex:
    """Finds hashes among sorted short keys, several times faster than a binary search."""

    def __init__(self, keys: Ints) -> None:
        self._keys = np.append(keys, np.uint32(0xFFFFFFFF))
        bits = len(keys).bit_length() + 2
        self._shift = np.uint32(32 - bits)
        counts = np.bincount(keys >> self._shift, minlength=1 << bits)
        self._firsts = (counts.cumsum() - counts).astype(np.int32)

    def rows(self, hashes: Ints) -> Ints:
        """Return the row of each hash, or the number of keys where it is missing."""
        wanted = short_keys(hashes.ravel())
        rows = self._firsts.take(wanted >> self._shift)
        early = np.flatnonzero(self._keys.take(rows) < wanted)
        rows[early] = self._keys.searchsorted(wanted[early])
        found = np.where(self._keys.take(rows) == wanted, rows, len(self._keys) - 1)
        return found.reshape(hashes.shape)


class Groups(NamedTuple):
    """Runs of like entries in an array."""

    firsts: Ints
    sizes: Ints
    members: Ints  # the group of each entry

    @classmethod
    def of(cls, *columns: Ints) -> Groups:
        """Start a group wherever a column changes."""
        opens: Bools = np.zeros(len(columns[0]) + 1, bool)
        opens[0] = opens[-1] = True
        for column in columns:
            opens[1:-1] |= column[1:] != column[:-1]
        edges = np.flatnonzero(opens)
        sizes = edges[1:] - edges[:-1]
        return cls(edges[:-1], sizes, np.arange(len(sizes)).repeat(sizes))

    def sum(self, values: np.ndarray) -> np.ndarray:
        """Return each group's total."""
        return np.bincount(self.members, values, len(self.firsts))


def sort_hashes(hashes: Ints) -> Ints:
    """Return the order that brings equal hashes together, each in its own order."""
    # A plain sort with the index in the low bits is several times faster than a stable argsort.
    low = np.uint64((1 << len(hashes).bit_length()) - 1)
    packed = hashes & ~low | np.arange(len(hashes), dtype=np.uint64)
    packed.sort()
    return (packed & low).astype(np.intp)


def best_of_groups(owners: Ints, scores: Floats, count: int) -> Ints:
    """Return the indices of each owner's highest scores, by owner, best first and then in order."""
    index_bits = len(scores).bit_length()
    faults = ((64 - scores.clip(-63, 63)) * 1024).astype(np.int64)
    packed = (owners.astype(np.int64) << 17 | faults) << index_bits | np.arange(len(scores))
    packed.sort()
    owners = packed >> 17 + index_bits
    is_early = np.ones(len(packed), bool)
    is_early[count:] = owners[count:] != owners[: max(0, len(owners) - count)]
    best: Ints = packed[is_early] & (1 << index_bits) - 1
    return best
