"""Examples as the sentence-level model learns from them: labelled units, in batches of windows."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from bertchunker.scoring.features import FeatureReader
from bertchunker.support.arrays import Floats, Ints, locate, running_total
from bertchunker.training.examples import Example, blend

_SNAP_WORDS = 6
_LEAST_STEPS = 30


class Batch(NamedTuple):
    """Windows, padded where `present` is false. A padding unit has no rows and no targets."""

    rows: Tensor
    row_counts: Tensor
    cues: Tensor
    kinds: Tensor
    measures: Tensor
    targets: Tensor  # that a section starts, and that a paragraph does
    present: Tensor


def describe(example: Example, rarities: Ints) -> tuple[np.ndarray, ...]:
    """Return one document's part of `Units`."""
    reader = FeatureReader(example.document)
    rows, offsets, cues, kinds, measures = reader.read(0, len(reader.units), rarities)
    sections = blend(_snap(example.sections, reader.units), example.taught[reader.units])
    targets = np.column_stack((sections, _snap(example.paragraphs, reader.units)))
    targets[0] = np.nan
    return rows.astype(np.int32), np.diff(offsets), cues.astype(np.int32), kinds, measures, targets


def _snap(labels: Floats, units: Ints) -> Floats:
    """Move each label to the nearest unit start, if there is one within a few words."""
    words = np.flatnonzero(labels == 1)
    nearest = locate((units[1:] + units[:-1] + 1) // 2, words + 1)
    snapped = labels[units]
    snapped[nearest[abs(units[nearest] - words) <= _SNAP_WORDS]] = 1
    return snapped


class Units:
    """The units of many documents, end to end. A window is a start and a stop among them."""

    def __init__(self, documents: Iterable[Sequence[np.ndarray]], device: str = "cpu") -> None:
        columns = list(zip(*documents, strict=True))
        self.edges = running_total(np.array(list(map(len, columns[-1]))))
        self._rows, self._counts, *self._features, self.targets = (
            torch.from_numpy(np.concatenate(column)).to(device) for column in columns
        )
        self._offsets = self._counts.cumsum(0) - self._counts

    def shuffle(self, width: int, size: int, random: Random) -> list[Ints]:
        """Return batches of about `size` units, in windows of like length to spare padding."""
        windows: list[tuple[int, int]] = []
        for start, stop in pairwise(self.edges.tolist()):
            count = -((start - stop) // width)
            windows += pairwise(start + (stop - start) * n // count for n in range(count + 1))
        random.shuffle(windows)
        spans = np.array(sorted(windows, key=lambda window: (window[1] - window[0]) // 8))
        totals = running_total(spans[:, 1] - spans[:, 0])
        numbers = totals[:-1] // min(size, totals[-1] // _LEAST_STEPS + 1)
        batches = np.split(spans, np.flatnonzero(np.diff(numbers)) + 1)
        random.shuffle(batches)
        return batches

    def take(self, windows: Ints) -> Batch:
        """Gather some windows."""
        device = self._rows.device
        starts, stops = torch.tensor(windows, device=device).T[..., None]
        units = starts + torch.arange(int(np.diff(windows).max()), device=device)
        present, units = units < stops, units.minimum(stops - 1)
        counts = self._counts[units] * present
        flat = counts.flatten()
        shifts = (self._offsets[units].flatten() - flat.cumsum(0) + flat).repeat_interleave(flat)
        rows = self._rows[shifts + torch.arange(len(shifts), device=device)].long()
        cues, kinds, measures = (column[units] for column in self._features)
        targets = self.targets[units].masked_fill(~present[..., None], torch.nan)
        return Batch(rows, counts, cues, kinds, measures, targets, present)
