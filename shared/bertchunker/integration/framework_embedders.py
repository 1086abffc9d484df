"""Blended vectors from a framework's embedding model."""

from collections.abc import Callable, Sequence
from typing import Any

from bertchunker.chunking.embedders import (
    OPENAI_MODELS,
    EmbedderInput,
    embedder_input,
    fit_settings,
    is_sentence_encoder,
)
from bertchunker.integration.batches import Piece, find_documents, in_batch_order, with_paths
from bertchunker.retrieval import embed_chunks_many
from bertchunker.support.arrays import Floats

# Where the frameworks' classes keep the model or its name, and the model that they wrap.
_MODEL_ATTRIBUTES = "_client", "client", "_model", "model", "model_name"
_WRAPPED_ATTRIBUTES = "embeddings", "underlying_embeddings"


def settings_for(embedder: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """Return `settings` with the tokenizer of a name or model, and a size that it reads whole.

    Raises:
        TypeError: What the embedder reads cannot be told.
        ValueError: `chunk_size` is more than it reads, or a tokenizer is given too.
    """
    if hasattr(embedder, "embed_documents") or hasattr(embedder, "get_text_embedding"):
        if (reads := _input_of(embedder)) is None:
            raise TypeError(
                f"cannot tell what this {type(embedder).__name__} reads; pass the name of its "
                "sentence-transformers or OpenAI model, or set tokenizer and chunk_size yourself"
            )
        embedder = reads
    return fit_settings(embedder, settings)


def embed_batch(
    pieces: Sequence[Piece], model: Any, embed: Callable[[list[str]], Any]
) -> list[Floats]:
    """Blend each document apart from the others, and answer in the order of the batch.

    Args:
        pieces: Chunks of any number of documents.
        model: The framework's embedding model.
        embed: Its method from texts to vectors.

    Raises:
        ValueError: The model is known to truncate one of the chunks.
    """
    if reads := _input_of(model):
        reads.check([piece.text for piece in pieces], "cut with for_embedder")
    documents = find_documents(pieces)
    chunks = (with_paths([pieces[index] for index in indices]) for indices in documents)
    return in_batch_order(documents, embed_chunks_many(chunks, embed))


def _input_of(model: Any) -> EmbedderInput | None:
    """Describe the sentence-transformers or OpenAI model behind a framework's, if there is one."""
    for inner in (getattr(model, name, None) for name in _MODEL_ATTRIBUTES):
        if isinstance(inner, str) and inner in OPENAI_MODELS:
            return embedder_input(inner)
        if is_sentence_encoder(inner):
            reads, options = embedder_input(inner), getattr(model, "encode_kwargs", {})
            prompt = options.get("prompt") or getattr(inner, "prompts", {}).get(
                options.get("prompt_name")
            )
            return reads._replace(document_prompt=prompt) if prompt else reads
    wrapped = next((name for name in _WRAPPED_ATTRIBUTES if hasattr(model, name)), None)
    return _input_of(getattr(model, wrapped)) if wrapped else None
