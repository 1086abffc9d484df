"""The one way to load a sentence-transformers model."""

from functools import lru_cache
from typing import Any

from bertchunker.support.extras import require

MINILM = "sentence-transformers/all-MiniLM-L6-v2"


@lru_cache(maxsize=2)
def load_sentence_encoder(name: str) -> Any:
    """Return the process's copy of a `SentenceTransformer`, by Hub id or folder."""
    require("torch", "torch", "sentence_transformers")
    from sentence_transformers import SentenceTransformer

    from bertchunker.networks.hub import hub_errors

    with hub_errors(name):
        return SentenceTransformer(name, model_kwargs={"use_safetensors": True})


def encode(model: Any, texts: list[str], prompt: str, as_queries: bool) -> Any:
    """Return a `SentenceTransformer`'s vectors for queries or for documents."""
    from bertchunker.networks.hub import LOCK

    # Before version 5, one method served for both.
    method = getattr(model, "encode_query" if as_queries else "encode_document", model.encode)
    with LOCK:
        return method(texts, prompt=prompt, show_progress_bar=False)
