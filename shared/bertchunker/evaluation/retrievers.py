"""The retrievers that judge chunks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import numpy as np
import scipy  # Its parts load on first use.

from bertchunker.networks.sentence_encoder import MINILM, load_sentence_encoder
from bertchunker.support.arrays import Floats, running_total
from bertchunker.text.characters import encodable

_TERM = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class Retriever(Protocol):
    """Anything that ranks chunks."""

    def score(self, chunks: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each question, a score per chunk."""


class BM25:
    """Okapi BM25 with Lucene's weights, over lower-cased words."""

    def __init__(self, k1: float = 1.2, b: float = 0.75) -> None:
        self._k1, self._b = k1, b

    def score(self, chunks: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each question, a score per chunk."""
        bags = [Counter(_TERM.findall(chunk.lower())) for chunk in chunks]
        terms: dict[str, int] = {}
        columns = np.array([terms.setdefault(t, len(terms)) for bag in bags for t in bag], np.intp)
        counts = np.array([count for bag in bags for count in bag.values()])
        distinct = np.array(list(map(len, bags)))
        lengths = np.array([bag.total() for bag in bags])
        damping = self._k1 * (1 - self._b + self._b * lengths / max(lengths.mean(), 1))
        holders = np.bincount(columns)
        rarities = np.log1p((len(chunks) - holders + 0.5) / (holders + 0.5))
        weights = rarities[columns] * counts / (counts + np.repeat(damping, distinct))
        shape = len(chunks), len(terms)
        index = scipy.sparse.csr_array(
            (weights, columns, running_total(distinct)), shape=shape
        ).T.tocsr()
        for question in questions:
            scores = np.zeros(len(chunks))
            for term in _TERM.findall(question.lower()):
                if term in terms:
                    row = slice(*index.indptr[terms[term] : terms[term] + 2])
                    scores[index.indices[row]] += index.data[row]
            yield scores


class Embedder:
    """Cosine similarity. It remembers each vector, since splitters share many chunks.

    `model` is a sentence-transformers name or folder, or an object with `encode_query` and
    `encode_document`.
    """

    def __init__(self, model: Any = MINILM) -> None:
        self._model = load_sentence_encoder(model) if isinstance(model, str) else model
        self._vectors: dict[str, dict[str, Floats]] = {"encode_query": {}, "encode_document": {}}

    def score(self, chunks: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each question, a score per chunk."""
        index = self._embed("encode_document", chunks)
        return (index @ vector for vector in self._embed("encode_query", questions))

    def _embed(self, method: str, texts: Sequence[str]) -> Floats:
        known = self._vectors[method]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            vectors = getattr(self._model, method)(list(map(encodable, new)))
            norms = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
            known.update(zip(new, vectors / norms, strict=True))
        return np.array([known[text] for text in texts])
