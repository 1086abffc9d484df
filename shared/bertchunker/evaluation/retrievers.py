"""The retrievers that judge chunks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Protocol

import numpy as np

from bertchunker.chunking.embedders import is_sentence_encoder
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.retrieval.blend import Blend
from bertchunker.retrieval.vectors import check_fit, embed_texts, resolve_embedder
from bertchunker.support.arrays import Floats, running_total

_TERM = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class Retriever(Protocol):
    """Anything that ranks chunks."""

    def score(self, chunks: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each question, a score per chunk."""


class BM25:
    """Okapi BM25 with Lucene's weights, over lower-cased words.

    Args:
        k1: How slowly the repeats of a word stop adding to its weight.
        b: How far a chunk's length counts against it, from 0 to 1.
    """

    def __init__(self, k1: float = 1.2, b: float = 0.75) -> None:
        self._k1, self._b = k1, b

    def score(self, chunks: Sequence[str], questions: Sequence[str]) -> Iterator[Floats]:
        """Yield, for each question, a score per chunk."""
        bags = [Counter(_TERM.findall(chunk.lower())) for chunk in chunks]
        terms: dict[str, int] = {}
        columns = np.array([terms.setdefault(t, len(terms)) for bag in bags for t in bag], np.intp)
        rows = np.repeat(np.arange(len(bags)), list(map(len, bags)))
        counts = np.array([count for bag in bags for count in bag.values()])
        lengths = np.array([bag.total() for bag in bags])
        damping = self._k1 * (1 - self._b + self._b * lengths / max(lengths.mean(), 1))
        holders = np.bincount(columns)
        rarities = np.log1p((len(chunks) - holders + 0.5) / (holders + 0.5))
        weights = rarities[columns] * counts / (counts + damping[rows])
        by_term, edges = columns.argsort(), running_total(holders)
        for question in questions:
            scores = np.zeros(len(chunks))
            for term in _TERM.findall(question.lower()):
                if term in terms:
                    postings = by_term[edges[terms[term]] : edges[terms[term] + 1]]
                    scores[rows[postings]] += weights[postings]
            yield scores


class Embedder:
    """Cosine similarity. It remembers each vector, since splitters share many chunks.

    Args:
        model: A sentence-transformers name, folder or object, which is given its prompts; any
            object with `encode_query` and `encode_document`; or a function from texts to vectors.
        truncate: Let a sentence-transformers model truncate chunks, to measure what that loses.
    """

    def __init__(self, model: Any = MINILM, truncate: bool = False) -> None:
        if hasattr(model, "encode_query") and not is_sentence_encoder(model):
            self._for_queries, self._for_chunks = model.encode_query, model.encode_document
        else:
            self._for_queries = self._for_chunks = resolve_embedder(model)
        self._truncate = truncate
        self._known: dict[bool, dict[str, Floats]] = {False: {}, True: {}}

    def score(
        self, chunks: Sequence[str], questions: Sequence[str], blend: Blend | None = None
    ) -> Iterator[Floats]:
        """Score every chunk for each question.

        Args:
            chunks: Their texts.
            questions: Their texts.
            blend: That of the same chunks, if their vectors are to be blended.

        Returns:
            For each question, a score per chunk.

        Raises:
            ValueError: The model would truncate a chunk.
        """
        if not self._truncate:
            advice = "use smaller sizes, or measure the loss with --truncate (truncate=True)"
            check_fit(chunks, self._for_chunks, advice)
        vectors = self._embed(blend.texts if blend else chunks, as_queries=False)
        index = np.concatenate(blend.vectors(vectors)) if blend else vectors
        return map(partial(np.dot, index), self._embed(questions, as_queries=True))

    def _embed(self, texts: Sequence[str], as_queries: bool) -> Floats:
        known = self._known[as_queries]
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            embed = self._for_queries if as_queries else self._for_chunks
            known.update(zip(new, embed_texts(new, embed, as_queries), strict=True))
        return np.array([known[text] for text in texts])
