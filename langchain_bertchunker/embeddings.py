"""The way for a blended vector into a LangChain vector store, which embeds texts by itself."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.embeddings import Embeddings


class BlendedEmbeddings(Embeddings):
    """Wraps a store's embedding model, so that `BlendedRetriever` can give the store its vectors.

    Queries, and texts that are added in any other way, get the wrapped model's own vectors.

    Args:
        embeddings: Any LangChain embedding model.

    Raises:
        TypeError: `embeddings` is no such model.
    """

    def __init__(self, embeddings: Embeddings) -> None:
        if not hasattr(embeddings, "embed_documents"):
            raise TypeError(f"this takes a LangChain Embeddings, not {type(embeddings).__name__}")
        self.embeddings = embeddings
        self.lock = threading.RLock()
        self._ready: Mapping[str, list[float]] = {}
        self._taken: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.embeddings,)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        """Return a vector for each text: the one being served for it, or else the model's."""
        ready = self._ready
        self._taken.update(filter(ready.__contains__, texts))
        others = [text for text in texts if text not in ready]
        plain = iter(self.embeddings.embed_documents(others) if others else ())
        return [ready[text] if text in ready else next(plain) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        """Return the wrapped model's vector for a query."""
        return self.embeddings.embed_query(text)

    async def aembed_query(self, text: str) -> list[float]:
        """Return the wrapped model's vector for a query."""
        return await self.embeddings.aembed_query(text)

    @contextmanager
    def serving(self, vectors: Mapping[str, list[float]]) -> Iterator[None]:
        """Answer with these vectors for their texts, in whatever batches or threads a store asks.

        Raises:
            ValueError: The store did not ask for all of them.
        """
        with self.lock:
            self._ready, self._taken = vectors, set()
            try:
                yield
            finally:
                self._ready = {}
            if len(self._taken) < len(vectors):
                raise ValueError(
                    "the store did not embed the chunks as they are with this BlendedEmbeddings, "
                    "so its vectors are not blended"
                )
