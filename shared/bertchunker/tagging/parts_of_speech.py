"""A small network that tells each word's part of speech from the two words on either side.

`scripts/train_parts_of_speech.py` writes the weights, one file for each language.
"""

from functools import cache
from typing import Final, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from bertchunker.support.arrays import Bools, Floats, Ints
from bertchunker.support.workers import in_slices
from bertchunker.tagging.hashing import DATA_FOLDER, MIXER, KeyIndex, hash_rows, letters_of
from bertchunker.tagging.tokens import CODE, INLINE_CODE, MARKS, Tokens
from bertchunker.text.characters import CharacterTable

MODELLED: Final = "de", "en", "es", "fr", "it", "nl", "pt", "ru"
PARTS = OTHER, NOUN, NAME, ADJECTIVE, VERB, NUMBER, FOREIGN = range(7)
REACH: Final = 2
SYMBOLS: Final = len(MARKS) + 2  # a line break, the marks, and a piece of code

_SUFFIXES = 5
_WORDS_PER_PRODUCT = 48  # For a larger one, BLAS starts threads that spin and take our cores.
_PRODUCTS_AT_ONCE = 64  # Their windows then stay in the processor's cache.
SMALL, CAPITAL, DIGIT, HYPHEN, SIGN, CASELESS = (1 << bit for bit in range(6))


def _shape(character: str) -> int:
    if character.isalpha():
        return SMALL if character.islower() else CAPITAL if character.isupper() else CASELESS
    return DIGIT if character.isnumeric() else {"\0": 0, "-": HYPHEN}.get(character, SIGN)


_SHAPES = CharacterTable(_shape)


class Shapes(NamedTuple):
    """The kinds of character in each distinct word."""

    first: Ints
    rest: Ints
    lengths: Ints

    @property
    def is_acronym(self) -> Bools:
        """Whether each has capitals after its first letter, and no small letter."""
        is_acronym: Bools = self.rest & (CAPITAL | SMALL) == CAPITAL
        return is_acronym

    @classmethod
    def of(cls, spellings: list[str]) -> Shapes:
        """Describe some words."""
        lengths = np.fromiter(map(len, spellings), np.intp, len(spellings))
        points = np.frombuffer(
            " ".join([*spellings, ""]).replace(" ", "\0").encode("utf-32-le"), "<u4"
        )
        kinds = _SHAPES[points] & 0xFF
        starts = (lengths + 1).cumsum() - lengths - 1
        first = kinds[starts]
        kinds[starts] = 0
        return cls(first, np.bitwise_or.reduceat(kinds, starts), lengths)


class Guesses(NamedTuple):
    """What is known of each word of a text."""

    parts: Ints
    certainty: Floats  # the probability that it is a noun or name, or the adjective that it seems
    plainness: Floats  # the log odds that it stands in its dictionary form


def word_features(words: list[str], shapes: Shapes) -> Ints:
    """Return a row of hashes for each of: the word in lower case, its start, ends and shape."""
    letters = letters_of(words)
    rows = np.arange(len(words)) * letters.shape[1]
    lengths = shapes.lengths.clip(max=letters.shape[1])
    features = [hash_rows(letters), hash_rows(letters[:, :3]) * MIXER]
    suffix = np.ones(len(words), np.uint64)
    for back in range(1, _SUFFIXES + 1):
        letter = letters.take(rows + lengths - back, mode="clip") * (lengths >= back)
        features.append(suffix := (suffix + letter) * MIXER)
    shape = shapes.first | shapes.rest << 6 | lengths.clip(max=4) << 12
    return np.array([*features, (shape.astype(np.uint64) + np.uint64(1 << 40)) * MIXER])


def sequence_of(tokens: Tokens) -> tuple[Ints, Ints]:
    """Return the words with the marks and line breaks between them, and each word's place.

    Symbols come first in the numbering. No window reaches over a line break.
    """
    breaks = np.append(tokens.opens_line, True)
    first, last = tokens.first_marks, tokens.last_marks
    widths = np.where(breaks, REACH + 1, (first != 0).astype(np.intp) + (first != last))
    places = (widths + 1).cumsum() - 1
    sequence = np.zeros(places[-1] + 1, np.intp)
    sequence[places - widths] = first
    # The mark that ends a line says nothing about the next, which may be of another text.
    sequence[places - 1] = np.where(breaks, 0, last)
    is_code = tokens.zones & (CODE | INLINE_CODE) != 0
    sequence[places[:-1]] = np.where(is_code, SYMBOLS - 1, tokens.ids + SYMBOLS)
    return sequence, places[:-1]


class _Network:
    def __init__(self, language: str) -> None:
        with np.load(DATA_FOLDER / f"parts_of_speech.{language}.npz", allow_pickle=False) as arrays:
            self.index = KeyIndex(arrays["steps"].cumsum(dtype=np.uint32))
            (
                self.table,
                self.symbols,
                self.hidden,
                self.hidden_bias,
                self.output,
                self.output_bias,
            ) = (
                arrays[name].astype(np.float32)
                for name in ("table", "symbols", "hidden", "hidden_bias", "output", "output_bias")
            )

    def logits(self, tokens: Tokens, features: Ints) -> Floats:
        """Return a row for each of `PARTS`, and a last one for the dictionary form."""
        vectors = self.table.take(self.index.rows(features), axis=0).sum(axis=0)
        vectors = np.concatenate((self.symbols, vectors))
        sequence, places = sequence_of(tokens)
        windows = sliding_window_view(sequence, 2 * REACH + 1)[places - REACH]
        padded = np.pad(windows, ((0, -len(windows) % _WORDS_PER_PRODUCT), (0, 0)))
        products = padded.reshape(-1, _WORDS_PER_PRODUCT, windows.shape[1])
        parts = [np.empty((0, len(self.output)), np.float32)]
        for some in in_slices(products, _PRODUCTS_AT_ONCE):
            hidden = vectors.take(some, axis=0).reshape(*some.shape[:2], -1) @ self.hidden
            np.maximum(hidden, -self.hidden_bias, out=hidden)  # `output_bias` makes up for this.
            parts.append((hidden @ self.output.T).reshape(-1, len(self.output)))
        logits: Floats = (np.concatenate(parts)[: len(places)] + self.output_bias).T.copy()
        return logits


_network = cache(_Network)


def guess_parts(tokens: Tokens, words: list[str], shapes: Shapes, language: str) -> Guesses:
    """Run a language's network on a text with at least one word."""
    logits = _network(language).logits(tokens, word_features(words, shapes))
    odds = np.exp(logits[:-1] - logits[:-1].max(axis=0))
    shares = odds / odds.sum(axis=0)
    # Whether a word is a noun or a name matters less than that it is one of the two.
    nominal = shares[NOUN] + shares[NAME]
    parts = np.full(len(nominal), OTHER, np.uint8)
    best = shares[OTHER].copy()
    for part, share in (
        (VERB, shares[VERB]),
        (NUMBER, shares[NUMBER]),
        (FOREIGN, shares[FOREIGN]),
        (ADJECTIVE, shares[ADJECTIVE]),
        (NOUN, nominal),
    ):
        parts += (share > best) * (np.uint8(part) - parts)
        np.maximum(best, share, out=best)
    parts += (parts == NOUN) & (shares[NAME] > shares[NOUN])
    return Guesses(parts, np.where(parts == ADJECTIVE, best + nominal, nominal), logits[-1])
