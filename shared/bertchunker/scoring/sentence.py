"""The sentence-level BERT in use: features and pooling in NumPy, the encoder in ONNX."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from bertchunker.networks.windows import Window, score_in_windows
from bertchunker.scoring.features import CHAIN_REACH, CUE_COUNT, FeatureReader, UnitFeatures
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.workers import in_slices, spread
from bertchunker.text.document import Document

INPUT_NAMES = "vectors", "measures", "kinds"

# Threads lose time at each handing over of the interpreter lock, so calls are few and large.
_WINDOWS_PER_TASK, _WINDOWS_PER_RUN = 128, 48
_LEAST_WINDOWS_PER_TASK = 6
_WIDTH_STEP = 16
_MOST_ROWS = 4096  # of a unit; only a shapeless one has more
_ROWS_AT_ONCE = 1 << 14


class SentenceScorer:
    """Scores the start of each sentence, line and run of words."""

    def __init__(
        self,
        shape: dict[str, int],
        table: Floats,
        rarities: Ints,
        encode: Callable[[dict[str, np.ndarray]], Floats],
        fingerprint: str = "",
    ) -> None:
        self._width, self._context = shape["window"], shape["context"]
        self._table, self._rarities = table, rarities
        self._weights = rarities.astype(np.float32) / 256
        self._encode = encode
        self.fingerprint = fingerprint

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return a logit for each word that starts a unit, and NaN for the others."""
        return spread(self.score_outside, documents)

    def score_outside(self, document: Document, skipped: Ints | None = None) -> Floats:
        """Score one document without reading the spans `skipped`, which are in order."""
        scores = np.full(len(document.starts), np.nan, np.float32)
        if len(scores) and len((reader := FeatureReader(document, skipped)).units):
            ranks = np.split(reader.ranks(), reader.first_units[1:])
            # Even one document of middling length is shared between two threads.
            half = len(reader.units) // (2 * (self._width - 3 * self._context)) + 1
            per_task = min(max(half, _LEAST_WINDOWS_PER_TASK), _WINDOWS_PER_TASK)
            shape = list(map(len, ranks)), self._width, self._context, per_task
            logits = score_in_windows(*shape, partial(self._run, reader), ranks)
            scores[reader.units] = np.concatenate(logits)
        return scores

    def _run(self, reader: FeatureReader, windows: list[Window]) -> list[Floats]:
        bases = reader.first_units[[window.sequence for window in windows]].tolist()
        start = max(bases[0], bases[0] + windows[0].start - CHAIN_REACH)
        stop = min(len(reader.units), bases[-1] + windows[-1].stop + CHAIN_REACH)
        inputs = self._inputs(reader.read(start, stop, self._rarities))
        # Without padding, a window's scores cannot depend on its batch.
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[window.stop - window.start].append(index)
        logits: dict[int, Floats] = {}
        for length, indices in by_length.items():
            for batch in in_slices(indices, _WINDOWS_PER_RUN):
                firsts = [bases[index] + windows[index].start - start for index in batch]
                units = np.add.outer(firsts, np.arange(length))
                outputs = self._encode({name: array[units] for name, array in inputs.items()})
                logits.update(zip(batch, outputs[..., 0], strict=True))
        return [logits[index] for index in range(len(windows))]

    def _inputs(self, features: UnitFeatures) -> dict[str, np.ndarray]:
        vectors = np.empty((len(features.kinds), 1 + CUE_COUNT, self._table.shape[1]), np.float32)
        vectors[:, 0] = self._pool(features.rows, features.row_offsets)
        vectors[:, 1:] = self._table.take(features.cues, axis=0)
        return dict(zip(INPUT_NAMES, (vectors, features.measures, features.kinds), strict=True))

    def _pool(self, rows: Ints, offsets: Ints) -> Floats:
        """Return each unit's weighted sum of rows. Units of like length share a matrix product."""
        widths = (-(-np.diff(offsets) // _WIDTH_STEP) * _WIDTH_STEP).clip(1, _MOST_ROWS)
        weights = np.concatenate((self._weights.take(rows), [np.float32(0)]))
        rows = np.concatenate((rows.astype(np.intp), [0]))
        sums = np.empty((len(widths), self._table.shape[1]), np.float32)
        for width in np.unique(widths).tolist():
            for units in in_slices(np.flatnonzero(widths == width), _ROWS_AT_ONCE // width):
                places = offsets[units, None] + np.arange(width)
                places[places >= offsets[units + 1, None]] = -1
                sums[units] = (weights[places][:, None] @ self._table.take(rows[places], axis=0))[
                    :, 0
                ]
        return sums
