"""The built-in uncased BERT WordPiece, read once for both the counter and the model.

BERT first splits text into pieces (runs of letters, single punctuation marks, single ideographs)
and tokenises each alone. Most pieces are whole vocabulary entries, which an array look-up finds
many times faster than the tokenizer. The others go to the tokenizer, and are then remembered.
"""

from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from bertchunker.support.arrays import Bools, Ints, locate, ranges, running_total, slices
from bertchunker.support.saved_folders import blaming
from bertchunker.text.characters import (
    CharacterTable,
    Remembered,
    code_points,
    encodable,
    scan_blocks,
)

BUILT_IN_FOLDER = Path(__file__).parents[1] / "model"

_SEPARATES, _STANDS_ALONE = 0x100, 0x200
_SPACES_PER_TOKEN = 32
_PIECES_AT_ONCE = 1 << 18
_KEY_BYTES = 16
_SLOT_BITS = 18
_BYTE_MASKS = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_STEM_LETTERS = 5
_UNKNOWN_CHARACTERS_PER_TOKEN = 4
_LONGEST_REAL_WORD = 40
# WordPiece gives no piece more than 100 tokens, so past this length the charge always decides.
_LONGEST_TOKENISED = 100 * _UNKNOWN_CHARACTERS_PER_TOKEN


class Pieces(NamedTuple):
    """A text's pieces. `ids` holds the tokens of all of them, in order."""

    starts: Ints
    ends: Ints
    stems: Ints  # a 32-bit hash of the first letters, in lower case
    totals: Ints  # the size of the text up to each one's end
    token_counts: Ints
    ids: Ints

    def gap_costs(self, pieces: Ints) -> Ints:
        """Return what the white space before each of these pieces is charged."""
        costs: Ints = (self.starts[pieces] - self.ends[pieces - 1]) // _SPACES_PER_TOKEN
        return costs

    def total_before(self, pieces: Ints) -> Ints:
        """Return the size of the text before each of these pieces, its white space included."""
        return np.where(pieces > 0, self.totals[pieces - 1] + self.gap_costs(pieces), 0)

    def measure(self, starts: Ints, ends: Ints) -> tuple[Ints, Bools]:
        """Return the size of the pieces within each span, and whether they fill the span."""
        firsts, lasts = locate(self.starts, starts), locate(self.ends, ends + 1) - 1
        sizes = np.full(len(starts), len(["[CLS]", "[SEP]"]))
        filled = firsts <= lasts
        firsts, lasts = firsts[filled], lasts[filled]
        sizes[filled] += self.totals[lasts] - self.total_before(firsts)
        filled[filled] = (self.starts[firsts] == starts[filled]) & (
            self.ends[lasts] == ends[filled]
        )
        return sizes, filled


def _keys(letters: bytes, starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Pack the first 16 bytes of each piece into two integers."""
    padded = letters + bytes(_KEY_BYTES)
    eights: Ints = np.ndarray((len(padded) - 7,), "<u8", padded, strides=(1,))
    heads = eights[starts] & _BYTE_MASKS.take(lengths, mode="clip")
    tails = eights[starts + 8] & _BYTE_MASKS.take(lengths - 8, mode="clip")
    return heads, tails


def _slots(heads: Ints, tails: Ints) -> Ints:
    return (((heads + tails * _MIXER) * _MIXER) >> np.uint64(64 - _SLOT_BITS)).astype(np.intp)


class WordPiece:
    """Tokenises exactly as `tokenizer` does, except that `[SEP]` and the like are plain text."""

    def __init__(self) -> None:
        with blaming(file := BUILT_IN_FOLDER / "tokenizer.json"):
            self.tokenizer = Tokenizer.from_file(str(file))
        vocabulary = self.tokenizer.get_vocab(with_added_tokens=False)
        self.size = len(vocabulary)
        self.unknown_id: int = vocabulary["[UNK]"]
        self._divider_id = vocabulary["|"]
        self._known = Remembered(self._tokenise)
        self._characters = CharacterTable(self._describe)

        entries = [entry for entry in vocabulary if entry.isascii() and len(entry) < _KEY_BYTES]
        # Low ids are common words. Written last, they win a shared slot.
        entries.sort(key=vocabulary.__getitem__, reverse=True)
        lengths = np.fromiter(map(len, entries), np.intp)
        heads, tails = _keys("".join(entries).encode(), running_total(lengths)[:-1], lengths)
        ids = np.array([vocabulary[entry] for entry in entries])
        self._slot_ids = np.zeros(1 << _SLOT_BITS, np.uint16)
        self._slot_ids[_slots(heads, tails)] = ids
        self._heads, self._tails = np.zeros((2, self.size), np.uint64)
        self._heads[ids], self._tails[ids] = heads, tails

    def _describe(self, character: str) -> int:
        """Ask the tokenizer how it treats a character. The low byte spells it in keys."""
        normal = self.tokenizer.normalizer.normalize_str(f"a{encodable(character)}a")
        parts = len(self.tokenizer.pre_tokenizer.pre_tokenize_str(normal))
        point = ord(character.lower()[0])
        letter = point if character.isascii() and point else 0x80 | point & 0x7F
        return letter | {1: 0, 2: _SEPARATES}.get(parts, _STANDS_ALONE)

    def read(self, text: str) -> Pieces:
        """Find and tokenise the pieces of a text."""
        pieces = Pieces(*scan_blocks(self._read_block, text))
        # The blocks give each piece's own cost. Summing in place spares a huge text's memory.
        for start in range(1, len(pieces.totals), _PIECES_AT_ONCE):
            some = np.arange(start, min(len(pieces.totals), start + _PIECES_AT_ONCE))
            pieces.totals[start : start + len(some)] += pieces.gap_costs(some)
        np.cumsum(pieces.totals, dtype=np.int32, out=pieces.totals)
        return pieces

    def _read_block(self, text: str, offset: int) -> Pieces:
        points = code_points(f" {text} ")
        traits = self._characters[points]
        roles = traits & (_SEPARATES | _STANDS_ALONE)
        solid, edges = roles != _SEPARATES, (roles[1:] | roles[:-1]) != 0
        starts, ends = np.flatnonzero(edges & solid[1:]), np.flatnonzero(edges & solid[:-1])
        lengths = ends - starts

        heads, tails = _keys(traits[1:].astype(np.uint8).tobytes(), starts, lengths)
        entries = self._slot_ids.take(_slots(heads, tails)).astype(np.intp)
        missed = np.flatnonzero((self._heads[entries] != heads) | (self._tails[entries] != tails))
        firsts, spans = starts[missed], lengths[missed]
        found = self._known(slices(text, firsts, firsts + np.minimum(spans, _LONGEST_TOKENISED)))
        other_ids = np.frombuffer(b"".join(found), np.uint16)
        other_counts = np.fromiter(map(len, found), np.intp, len(found)) // other_ids.itemsize
        counts, costs = np.ones((2, len(starts)), np.int32)
        counts[missed] = other_counts
        ids = np.repeat(entries.astype(np.uint16), counts)
        ids[ranges(missed + running_total(other_counts - 1)[:-1], other_counts)] = other_ids
        unknown = running_total(other_ids == self.unknown_id)[running_total(other_counts)]
        charged = (np.diff(unknown) > 0) | (other_counts == 0) | (spans > _LONGEST_REAL_WORD)
        costs[missed] = np.maximum(
            other_counts, charged * -(-spans // _UNKNOWN_CHARACTERS_PER_TOKEN)
        )

        stems = heads & _BYTE_MASKS[_STEM_LETTERS]
        # A byte is too little to tell ideographs apart.
        single = missed[lengths[missed] == 1]
        stems[single] = points[starts[single] + 1] << 8
        return Pieces(
            (starts + offset).astype(np.int32),
            (ends + offset).astype(np.int32),
            ((stems * _MIXER) >> np.uint64(32)).astype(np.uint32),
            costs,
            counts.astype(np.uint8),
            ids,
        )

    def _tokenise(self, pieces: list[str]) -> dict[str, bytes]:
        """Return each piece's ids, at two bytes each."""
        # "|" can divide the pieces: it is part of none, and the look-up finds it where it is one.
        joined = encodable("|".join([*pieces, ""]))
        # Unlike `encode`, this skips offsets and releases the interpreter lock.
        [encoding] = self.tokenizer.encode_batch_fast([joined], add_special_tokens=False)
        ids = np.array(encoding.ids, np.uint16)
        ends, packed = (2 * np.flatnonzero(ids == self._divider_id)).tolist(), ids.tobytes()
        spans = zip(pieces, pairwise([-2, *ends]), strict=True)
        return {piece: packed[start + 2 : end] for piece, (start, end) in spans}


@cache
def built_in_wordpiece() -> WordPiece:
    """Return the process's one copy of the vocabulary."""
    return WordPiece()
