"""Array types, and the index arithmetic that several steps need."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]


def running_total(counts: Ints | Bools, dtype: type = np.int64) -> Ints:
    """Return the sum before each entry, followed by the sum of all."""
    totals: Ints = np.zeros(len(counts) + 1, dtype)
    totals[1:] = counts  # Summing into another type would copy them once more.
    return totals.cumsum(dtype=dtype, out=totals)


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """Return `range(start, start + length)` for each pair, laid end to end."""
    totals = running_total(lengths)
    indices: Ints = np.repeat(starts - totals[:-1], lengths) + np.arange(totals[-1])
    return indices


def lasts_of(firsts: Ints, stop: int) -> Ints:
    """Return the last index of each run, given the first of each and the one after all."""
    lasts: Ints = np.concatenate((firsts[1:], [stop])) - 1
    return lasts


def locate(ordered: Ints, values: Ints) -> Ints:
    """Return how many entries of `ordered` lie below each value."""
    # With unequal types, NumPy would convert the whole of `ordered` on every call.
    return ordered.searchsorted(values.astype(ordered.dtype, copy=False))


def slices(text: str, starts: Ints, ends: Ints) -> list[str]:
    """Return the text of each span."""
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def log_softmax(logits: Floats) -> Floats:
    """Turn each row of logits into log-probabilities."""
    normalised: Floats = logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)
    return normalised


def sigmoid(logits: Floats) -> Floats:
    """Turn logits into probabilities, without overflow."""
    probabilities: Floats = 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)
    return probabilities
