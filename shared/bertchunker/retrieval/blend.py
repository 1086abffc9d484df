"""A chunk's vector, blended with those of its neighbours, heading path and table header."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from bertchunker.support.arrays import Floats
from bertchunker.support.workers import in_slices
from bertchunker.text.characters import encodable
from bertchunker.text.table_headers import header_rows, table_headers

BEST_SIZE = 80  # The chunk size that blending suits.

_NEIGHBOURS_WEIGHT = 1.0
_LABEL_WEIGHTS = np.array([0.2, 0.5], np.float32)  # of the heading path, and of a table's header
_LONGEST_HEADER = 1000  # characters
# In bytes of UTF-8, which say about as much in every script, whatever counted the chunks' sizes.
_REACH = 600
_ROWS_AT_ONCE = 1024


class ChunkLike(Protocol):
    """All that blending needs of a chunk."""

    @property
    def text(self) -> str:
        """What is embedded."""

    @property
    def headings(self) -> Sequence[str]:
        """The titles of its sections, outermost first."""


class Blend:
    """Blending in two steps, for a caller who embeds in between, say with `await`.

    Args:
        documents: Each document's chunks, in reading order. A chunk needs `text` and `headings`.

    Attributes:
        texts: What to embed: each distinct chunk, heading path and table header, once.
    """

    def __init__(self, documents: Iterable[Iterable[ChunkLike]]) -> None:
        self._documents = [_parts(list(chunks)) for chunks in documents]
        rows = [row for document in self._documents for row in document]
        labels = [label for row in rows for label in row[1:] if label]
        self.texts = list(dict.fromkeys([row[0] for row in rows] + labels))

    def vectors(self, embedded: ArrayLike) -> list[Floats]:
        """Blend the vectors of `texts`.

        Args:
            embedded: A vector for each of `texts`, in order.

        Returns:
            For each document, a float32 array with a unit vector for each chunk.

        Raises:
            ValueError: There is not one finite vector for each text.
        """
        vectors = unit_vectors(embedded, len(self.texts))
        known = dict(zip(self.texts, vectors, strict=True))
        known.setdefault("", np.zeros(vectors.shape[1], np.float32))
        return [
            _blend(
                np.array([[known[part] for part in row] for row in rows]),
                np.array([len(row[0].encode()) + 1 for row in rows], np.float32),
            )
            if rows
            else vectors[:0]
            for rows in self._documents
        ]


def _parts(chunks: list[Any]) -> list[list[str]]:
    """Return each chunk's text, path and header."""
    headers = table_headers(chunks)
    plain = {each: " ".join(header_rows(each))[:_LONGEST_HEADER] for each in set(headers)}
    return [
        list(map(encodable, (chunk.text, " > ".join(chunk.headings), plain[header])))
        for chunk, header in zip(chunks, headers, strict=True)
    ]


def unit_vectors(embedded: ArrayLike, count: int) -> Floats:
    """Check what an embedder gave for `count` texts, and scale each vector to length 1."""
    if not count:
        return np.zeros((0, 0), np.float32)
    vectors = np.asarray(embedded, np.float32)
    if vectors.ndim != 2 or len(vectors) != count:
        raise ValueError(
            f"the embedder must give a vector for each of {count} texts, not an array of shape "
            f"{vectors.shape}"
        )
    if not np.isfinite(vectors).all():
        raise ValueError("the embedder gave a vector that is not finite")
    return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
    return scaled


def _blend(parts: Floats, lengths: Floats) -> Floats:
    own, labels = parts[:, 0], parts[:, 1:]
    total = own + _NEIGHBOURS_WEIGHT * _nearby_mean(own, lengths) + _LABEL_WEIGHTS @ labels
    if own.min() >= 0:  # Such vectors, as of word counts, leave no direction unused.
        return _unit(total)
    weights = 1 + _NEIGHBOURS_WEIGHT + labels.any(axis=2) @ _LABEL_WEIGHTS[:, None]
    means = total / weights.astype(np.float32)
    return np.concatenate(list(map(_lengthen, in_slices(means, _ROWS_AT_ONCE))))


def _lengthen(means: Floats) -> Floats:
    """Bring means of unit vectors to length 1: half by scaling, and half in an unused direction.

    A mean is shorter the more its parts differ. Scaling alone would enlarge what all of an
    embedder's vectors share, so that mixed chunks would match every query; E5's share most of their
    length. Layer normalisation leaves the direction (1, 1, ..., 1) all but unused, and for other
    embedders it is one of hundreds, so a step along it hardly moves a score.
    """
    lengths = np.linalg.norm(means, axis=1, keepdims=True).clip(max=1)
    directions = _unit(means)
    unused = _unit(1 - directions * directions.sum(axis=1, keepdims=True))  # At right angles.
    return _unit(np.sqrt(lengths) * directions + np.sqrt(1 - lengths) * unused)


def _nearby_mean(vectors: Floats, lengths: Floats) -> Floats:
    """Average around each chunk, by length and by exp(-distance), in one pass each way."""
    decays = np.exp(-(lengths[1:] + lengths[:-1]) / (2 * _REACH))
    weighted = np.column_stack([vectors * lengths[:, None], lengths])
    totals = weighted.copy()
    before = after = np.zeros_like(weighted[0])
    for index in range(len(decays)):
        before = decays[index] * (before + weighted[index])
        after = decays[-index - 1] * (after + weighted[-index - 1])
        totals[index + 1] += before
        totals[-index - 2] += after
    means: Floats = totals[:, :-1] / totals[:, -1:]
    return means
