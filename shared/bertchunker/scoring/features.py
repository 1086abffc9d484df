"""What the sentence-level model reads about each unit, in training and in use alike.

Changing anything here changes the model format.
"""

from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats, Ints, locate, ranges, running_total
from bertchunker.text.blocks import DEPTHS, Kind
from bertchunker.text.document import Document
from bertchunker.text.wordpiece import built_in_wordpiece
from bertchunker.text.words import DIGIT, UPPER

STEM_ROWS = 16384
CUE_COUNT = 4
CHAIN_REACH = 32
MEASURE_COUNT = 26
LONGEST_SENTENCE = 80  # words; anything longer is read in runs
_RUN_LENGTH = 12
_CHAIN_BANDS = np.concatenate(
    ([0], np.searchsorted([1, 2, 4, 8, 16, CHAIN_REACH], np.arange(1, 34)))
)
_BAND_COUNT = 7
_LEAST_CHAIN_RARITY = 64


class UnitFeatures(NamedTuple):
    """Features of consecutive units. Rows are indices into the embedding table."""

    rows: Ints  # those of all the units, in order
    row_offsets: Ints  # where each unit's rows start, then their end
    cues: Ints  # the rows of each unit's first three pieces and of its last
    kinds: Ints
    measures: Floats


def find_units(document: Document) -> Ints:
    """Return the first word of each unit: a sentence, a line, or a run of words in a long one."""
    is_start = DEPTHS[document.kinds] == 0
    firsts = np.flatnonzero(is_start)
    lengths = np.diff(firsts, append=len(is_start))
    long = lengths > LONGEST_SENTENCE
    runs = lengths[long] // _RUN_LENGTH
    steps = ranges(np.zeros_like(runs), runs) * _RUN_LENGTH
    is_start[np.repeat(firsts[long], runs) + steps] = True
    return np.flatnonzero(is_start)


class FeatureReader:
    """Gives the features of any stretch of one document's units.

    The units that start within the spans `skipped` are left out, as if they were not there.
    """

    def __init__(self, document: Document, skipped: Ints | None = None) -> None:
        units, pieces = find_units(document), document.pieces
        word_edges = np.concatenate((units, [len(document.starts)]))
        piece_edges = locate(pieces.ends, document.starts[units] + 1)
        piece_edges = np.concatenate((piece_edges, [len(pieces.ends)]))
        token_edges = running_total(pieces.token_counts, np.int32)[piece_edges]
        is_kept = np.ones(len(units), bool)
        if skipped is not None:
            is_kept = locate(skipped.ravel(), document.starts[units] + 1) % 2 == 0

        def kept(edges: Ints, *columns: Ints) -> list[Ints]:
            if is_kept.all():
                return [edges, *columns]
            lengths = np.diff(edges)
            mask = np.repeat(is_kept, lengths)
            return [running_total(lengths[is_kept]), *(each[edges[0] :][mask] for each in columns)]

        self.units = units[is_kept]
        self.first_units = locate(self.units, document.first_words)  # of each text
        self._kinds = document.kinds[self.units]
        self._word_edges, self._traits = kept(word_edges, document.words.first)
        self._piece_edges, self._stems, self._counts = kept(
            piece_edges, pieces.stems, pieces.token_counts
        )
        self._token_edges, self._ids = kept(token_edges, pieces.ids)

    def ranks(self) -> Ints:
        """Return a number for each unit from its own words alone. Headings are highest."""
        stems = np.concatenate((self._stems, [np.uint32(0)]))
        hashes = np.add.reduceat(stems, self._piece_edges, dtype=np.uint32)[:-1].astype(np.int64)
        hashes *= np.diff(self._piece_edges) > 0  # An empty unit got the next one's first stem.
        ranks: Ints = hashes + (1 << 32) * (self._kinds >= Kind.PLAIN_HEADING)
        return ranks

    def read(self, start: int, stop: int, rarities: Ints) -> UnitFeatures:
        """Describe units `start` to `stop`. `rarities` weighs each row, from 0 to 255."""
        wordpiece = built_in_wordpiece()
        piece_edges = self._piece_edges[start : stop + 1]
        pieces = slice(piece_edges[0], piece_edges[-1])
        piece_edges = piece_edges - piece_edges[0]
        stems, counts = self._stems[pieces], self._counts[pieces]
        ids = self._ids[self._token_edges[start] : self._token_edges[stop]]

        # A piece that is no vocabulary entry also gets a row for its stem. In Russian, say, its
        # tokens are mere letters.
        token_offsets = running_total(counts)
        ids = np.concatenate((ids, [np.uint16(0)]))
        heads = ids[token_offsets[:-1]]
        is_other = (counts != 1) | (heads == wordpiece.unknown_id)
        others = np.flatnonzero(is_other)
        heads[others] = wordpiece.size + stems[others] % STEM_ROWS
        rows = np.insert(ids[:-1], token_offsets[others], heads[others])
        row_offsets = token_offsets[piece_edges] + locate(others, piece_edges)

        lengths = np.diff(piece_edges)
        places = piece_edges[:-1, None] + np.arange(CUE_COUNT)
        places[:, -1] = piece_edges[1:] - 1
        places[(places >= piece_edges[1:, None]) | (lengths[:, None] == 0)] = -1
        cues = np.concatenate((heads, [np.uint16(0)]))[places]

        texts = locate(self.first_units, np.arange(start, stop) + 1)
        measures = np.empty((stop - start, MEASURE_COUNT), np.float32)
        measures[:, 0] = np.log1p(lengths) - 3
        measures[:, 1:5] = self._shapes(start, stop)
        measures[:, 5:] = _repetition(stems, rarities[heads], lengths, texts)
        kinds = self._kinds[start:stop].astype(np.int64)
        kinds[DEPTHS[kinds] > 0] = Kind.WORD
        return UnitFeatures(rows, row_offsets, cues, kinds, measures)

    def _shapes(self, start: int, stop: int) -> Floats:
        """Tell what the uncased tokens hide: capitals, and also numbers."""
        edges = self._word_edges[start : stop + 1]
        traits = self._traits[edges[0] : edges[-1]]
        firsts, lengths = edges[:-1] - edges[0], np.diff(edges)
        is_upper, is_digit = traits & UPPER != 0, traits & DIGIT != 0
        return np.column_stack(
            (
                is_upper[firsts],
                is_upper[firsts + (lengths > 1)],
                np.add.reduceat(is_upper, firsts, dtype=np.int32) / lengths,
                np.add.reduceat(is_digit, firsts, dtype=np.int32) / lengths,
            )
        )


def _repetition(stems: Ints, rarities: Ints, lengths: Ints, texts: Ints) -> Floats:
    """Measure repetition, which marks a topic in any language.

    Each stem is linked to its last and next use. By the link's length, this gives the weight of
    the links that end in each unit, that start in it, and that pass over its start.
    """
    uses = _find_uses(stems, rarities, lengths, texts)

    def weigh(bands: Ints, weights: Floats) -> Floats:
        cells = np.bincount(uses.units * _BAND_COUNT + bands, weights, len(lengths) * _BAND_COUNT)
        return cells.reshape(-1, _BAND_COUNT).astype(np.float64, copy=False)

    ending, starting = weigh(uses.since_last, uses.weights), weigh(uses.until_next, uses.weights)
    # A link adds and later removes the same weight, so these sums do not drift.
    opened = weigh(uses.until_next, np.roll(uses.weights, -1)) - ending
    passing = np.cumsum(opened, axis=0) - opened
    totals = ending.sum(axis=1, keepdims=True)
    shares = np.hstack((ending, starting)) * (3 / (totals + 1))
    return np.hstack((shares, np.log1p(passing[:, :-1]), np.log1p(totals)))


class _Uses(NamedTuple):
    """Each stem's uses in order, once for a unit. Distances are given as the band they fall in."""

    units: Ints
    weights: Floats
    since_last: Ints
    until_next: Ints


def _find_uses(stems: Ints, rarities: Ints, lengths: Ints, texts: Ints) -> _Uses:
    telling = np.flatnonzero(rarities >= _LEAST_CHAIN_RARITY)
    units = np.repeat(np.arange(len(lengths)), lengths)[telling]
    # One sort of packed numbers orders them by stem, then unit, then rarity.
    packed = np.sort(stems[telling].astype(np.int64) << 31 | units << 8 | rarities[telling])
    packed = packed[np.diff(packed >> 8, prepend=-1) != 0]
    units = packed >> 8 & 0x7FFFFF
    # Different stems are millions of units apart in this number, and different texts out of reach.
    places = (packed >> 8) + (texts[units] - texts[0]) * CHAIN_REACH
    distances = np.diff(places, prepend=-(1 << 40), append=1 << 60)
    bands = _CHAIN_BANDS.take(distances, mode="clip")
    return _Uses(units, (packed & 0xFF) / 256, bands[:-1], bands[1:])
