"""The sentence-level BERT in use: features in NumPy, pooling in SciPy, the encoder in ONNX."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import scipy  # Its parts load on first use.

from bertchunker.networks.windows import Window, score_in_windows
from bertchunker.scoring.features import CHAIN_REACH, CUE_COUNT, FeatureReader, UnitFeatures
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import check_finite
from bertchunker.support.workers import in_slices, spread
from bertchunker.text.document import Document

INPUT_NAMES = "vectors", "measures", "kinds"

_WINDOWS_PER_TASK = 16
_WINDOWS_PER_RUN = 4  # More would not fit the processor's cache.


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
        return spread(self._score, documents)

    def _score(self, document: Document) -> Floats:
        scores = np.full(len(document.starts), np.nan, np.float32)
        if len(scores):
            reader = FeatureReader(document)
            ranks = np.split(reader.ranks(), reader.first_units[1:])
            shape = list(map(len, ranks)), self._width, self._context, _WINDOWS_PER_TASK
            logits = score_in_windows(*shape, partial(self._run, reader), ranks)
            scores[reader.units] = check_finite(np.concatenate(logits))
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
        rows = features.rows.astype(np.int32)
        bags = self._weights[rows], rows, features.row_offsets.astype(np.int32)
        count = len(features.kinds)
        vectors = np.empty((count, 1 + CUE_COUNT, self._table.shape[1]), np.float32)
        pooling = scipy.sparse.csr_array(bags, shape=(count, len(self._table)))
        vectors[:, 0] = pooling @ self._table
        vectors[:, 1:] = self._table[features.cues]
        return dict(zip(INPUT_NAMES, (vectors, features.measures, features.kinds), strict=True))
