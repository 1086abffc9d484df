"""Text as arrays of characters, a block at a time."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import filterfalse

import numpy as np

from bertchunker.support.arrays import Ints
from bertchunker.support.workers import in_slices, spread

_BLOCK_LENGTH = 1 << 19
_BLOCKS_AT_ONCE = 8
_WORDS_AT_ONCE = 1024  # A tokenizer is slower on a longer string.
_MOST_BYTES, _BYTES_PER_ENTRY = 30_000_000, 130  # of remembered words
_BLOCK_END = re.compile(r"[ \n](?=\w)|。(?=[一-鿿])")
_SURROGATE = re.compile("[\ud800-\udfff]")


def code_points(text: str) -> Ints:
    """Return one number per string index."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)


def encodable(text: str) -> str:
    """Replace lone surrogates, which tokenizers refuse, and keep every offset."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def blocks(text: str) -> list[slice]:
    """Divide a text between words, so that per-character arrays stay small."""
    edges = [0]
    while found := _BLOCK_END.search(text, edges[-1] + _BLOCK_LENGTH):
        edges.append(found.end())
    return list(map(slice, edges, [*edges[1:], len(text)]))


def scan_blocks(scan: Callable[[str, int], Sequence[Ints]], text: str) -> Sequence[Ints]:
    """Call `scan` on each block with its offset, and join each of the arrays that it returns."""
    spans = blocks(text)
    if len(spans) == 1:
        return scan(text, 0)
    # Buffers that grow in place take half the memory of joining all the parts at the end.
    buffers: dict[int, bytearray] = defaultdict(bytearray)
    for group in in_slices(spans, _BLOCKS_AT_ONCE):
        for arrays in spread(lambda span: scan(text[span], span.start), group):
            for number, array in enumerate(arrays):
                buffers[number] += array.data
    return [np.frombuffer(buffers[number], array.dtype) for number, array in enumerate(arrays)]


class CharacterTable:
    """A number for each character, worked out on first sight: all of Unicode takes seconds."""

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe = describe
        self._values = np.zeros(0x110000, np.uint16)

    def __getitem__(self, points: Ints) -> Ints:
        values = self._values.take(points)
        if not values.all():
            for point in np.unique(points[values == 0]).tolist():
                self._values[point] = self._describe(chr(point)) | 0x8000
            values = self._values.take(points)
        return values


class Remembered[Value]:
    """A value for each word, worked out on first sight and kept within a bound."""

    def __init__(self, find: Callable[[list[str]], dict[str, Value]]) -> None:
        self._find, self._known, self._bytes = find, dict[str, Value](), 0

    def __call__(self, words: list[str]) -> list[Value]:
        """Return the value of each."""
        if self._bytes > _MOST_BYTES:
            self._known, self._bytes = {}, 0
        known = self._known  # Another thread may replace it, but takes nothing out.
        if new := list(set(filterfalse(known.__contains__, words))):
            for found in spread(self._find, list(in_slices(new, _WORDS_AT_ONCE))):
                known |= found
            self._bytes += sum(map(len, new)) + _BYTES_PER_ENTRY * len(new)
        return list(map(known.__getitem__, words))
