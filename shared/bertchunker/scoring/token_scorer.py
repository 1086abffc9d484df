"""The token-level BERT: a classifier reads every token, and each word takes one token's score."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from bertchunker.networks.windows import Window, score_in_windows
from bertchunker.scoring.conventions import Convention
from bertchunker.support.arrays import Floats, Ints, locate
from bertchunker.support.checks import check_finite
from bertchunker.support.workers import spread
from bertchunker.text.characters import blocks, encodable
from bertchunker.text.counters import plain_copy
from bertchunker.text.document import Document


class TokenReader:
    """Turns texts into a classifier's input with a transformers tokenizer, in training and use."""

    def __init__(self, tokenizer: Any, convention: Convention) -> None:
        self._tokenizer = plain_copy(tokenizer.backend_tokenizer)
        self._unknown_id = tokenizer.unk_token_id or 0
        self.convention = convention
        framed = self._tokenizer.encode("a")
        inner = np.flatnonzero(np.logical_not(framed.special_tokens_mask))
        self._prefix, self._suffix = framed.ids[: inner[0]], framed.ids[inner[-1] + 1 :]
        self.width = convention.window - len(self._prefix) - len(self._suffix)
        self.inner = slice(len(self._prefix), -len(self._suffix) or None)

    def read(self, text: str, starts: Ints) -> tuple[Ints, Ints]:
        """Return the ids, and for each word start the index of the token that scores it."""
        # A space belongs to the word after it in byte-level vocabularies.
        edges = [block.stop - (text[block.stop - 1 : block.stop] == " ") for block in blocks(text)]
        parts = spread(lambda span: self._encode(text, *span), list(pairwise([0, *edges])))
        ids, ends = np.hstack(parts) if sum(map(np.size, parts)) else ([self._unknown_id], [0])
        tokens = locate(np.asarray(ends), starts + 1).clip(max=len(ids) - 1)
        if self.convention.marks == "last":
            tokens = np.append(tokens[:1], tokens[:-1])
        if not self.convention.padded:
            return np.asarray(ids), tokens
        context = self.convention.context
        stride = self.width - 2 * context
        padding = context, stride - len(ids) % stride + context
        return np.pad(ids, padding, constant_values=self._unknown_id), tokens + context

    def _encode(self, text: str, start: int, stop: int) -> Ints:
        part = encodable(text[start:stop])
        [encoding] = self._tokenizer.encode_batch([part], add_special_tokens=False)
        ends = [start + end for _, end in encoding.offsets]
        return np.array([encoding.ids, ends], np.int32)

    def frame(self, ids: Ints) -> Ints:
        """Add the special tokens to a window."""
        return np.array([*self._prefix, *ids.tolist(), *self._suffix], np.int64)

    def classify(
        self,
        sequences: Sequence[Ints],
        classify: Callable[[list[Ints]], Sequence[Floats]],
        batch_size: int,
    ) -> list[Floats]:
        """Score each token of sequences of any length, with a function that takes windows."""

        def run(windows: list[Window]) -> list[Floats]:
            inputs = [self.frame(sequences[w.sequence][w.start : w.stop]) for w in windows]
            return [check_finite(logits[self.inner]) for logits in classify(inputs)]

        lengths = list(map(len, sequences))
        return score_in_windows(lengths, self.width, self.convention.context, batch_size, run)


@dataclass(frozen=True)
class TokenScorer:
    """Scores every word start. `classify` gives logit 1 minus logit 0 for each token of a batch."""

    reader: TokenReader
    classify: Callable[[list[Ints]], Sequence[Floats]]
    batch_size: int
    fingerprint: str = ""

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        """Return a logit for each word."""
        readings = [self.reader.read(document.text, document.starts) for document in documents]
        logits = self.reader.classify([ids for ids, _ in readings], self.classify, self.batch_size)
        return [values[tokens] for values, (_, tokens) in zip(logits, readings, strict=True)]
