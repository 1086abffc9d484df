"""The sentence-level BERT in use: features in NumPy, pooling in SciPy, the encoder in ONNX."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import numpy as np
import scipy  # Its parts load on first use.

from bertchunker.networks.windows import Window, score_in_windows
from bertchunker.scoring.features import CHAIN_REACH, CUE_COUNT, FeatureReader
from bertchunker.support.arrays import Floats, Ints
from bertchunker.text.document import Document

INPUT_NAMES = "vectors", "measures", "kinds"

_WINDOWS_PER_TASK = 12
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
        readers = list(map(FeatureReader, documents))
        lengths = [len(reader.units) for reader in readers]
        run = partial(self._run, readers)
        logits = score_in_windows(lengths, self._width, self._context, _WINDOWS_PER_TASK, run)
        scores: list[Floats] = []
        for document, reader, unit_logits in zip(documents, readers, logits, strict=True):
            scores.append(np.full(len(document.starts), np.nan, np.float32))
            scores[-1][reader.units] = unit_logits
        return scores

    def _run(self, readers: list[FeatureReader], windows: list[Window]) -> list[Floats]:
        inputs: list[list[np.ndarray]] = []
        for sequence, group in groupby(windows, lambda window: window.sequence):
            inputs += self._inputs(readers[sequence], list(group))
        # Without padding, a window's scores cannot depend on its batch.
        by_length = defaultdict(list)
        for index, window in enumerate(windows):
            by_length[window.stop - window.start].append(index)
        logits: dict[int, Floats] = {}
        for indices in by_length.values():
            for start in range(0, len(indices), _WINDOWS_PER_RUN):
                batch = indices[start : start + _WINDOWS_PER_RUN]
                arrays = map(np.array, zip(*(inputs[index] for index in batch), strict=True))
                outputs = self._encode(dict(zip(INPUT_NAMES, arrays, strict=True)))
                logits.update(zip(batch, outputs[..., 0], strict=True))
        return [logits[index] for index in range(len(windows))]

    def _inputs(self, reader: FeatureReader, windows: list[Window]) -> list[list[np.ndarray]]:
        start = max(0, windows[0].start - CHAIN_REACH)
        stop = min(len(reader.units), windows[-1].stop + CHAIN_REACH)
        features = reader.read(start, stop, self._rarities)
        rows = features.rows.astype(np.int32)
        bags = self._weights[rows], rows, features.row_offsets.astype(np.int32)
        vectors = np.empty((stop - start, 1 + CUE_COUNT, self._table.shape[1]), np.float32)
        pooling = scipy.sparse.csr_array(bags, shape=(stop - start, len(self._table)))
        vectors[:, 0] = pooling @ self._table
        vectors[:, 1:] = self._table[features.cues]
        arrays = vectors, features.measures, features.kinds
        return [[array[w.start - start : w.stop - start] for array in arrays] for w in windows]
