"""Blended vectors from a framework's embedding model."""

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from bertchunker.chunking.embedders import (
    OPENAI_MODELS,
    EmbedderInput,
    embedder_input,
    fit_settings,
    is_sentence_encoder,
)
from bertchunker.integration.batches import Piece, as_chunks, find_documents, in_batch_order
from bertchunker.retrieval import Hit, embed_chunks_many
from bertchunker.support.arrays import Floats
from bertchunker.support.fingerprints import fingerprint_of
from bertchunker.text.placing import place
from bertchunker.text.table_headers import find_headers

# Where the frameworks' classes keep the model or its name, and the model that they wrap.
_MODEL_ATTRIBUTES = "_client", "client", "_model", "model", "model_name"
_WRAPPED_ATTRIBUTES = "embeddings", "underlying_embeddings"
# Settings that leave a model's vectors as they are.
_OPERATIONAL = re.compile(
    "key|secret|auth|header|proxy|time|retr|batch|chunk_size|progress|verbose|worker|process|"
    "device|cache|count|calls|usage|total"
)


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
    pieces: Sequence[Piece], texts: Sequence[str], model: Any, embed: Callable[[list[str]], Any]
) -> list[Floats]:
    """Blend each document apart from the others, and answer in the order of the batch.

    Args:
        pieces: Chunks of any number of documents.
        texts: What to embed of each.
        model: The framework's embedding model.
        embed: Its method from texts to vectors.

    Raises:
        ValueError: The model is known to truncate one of the chunks.
    """
    if reads := _input_of(model):
        reads.check(texts, "cut with for_embedder")
    documents, labelled = find_documents(pieces), []
    for indices in documents:
        [placed] = place([as_chunks([pieces[index] for index in indices])])
        labels = zip(indices, placed.paths, find_headers(placed), strict=True)
        labelled.append([Hit(texts[n], 0, None, at, table_header=h.text) for n, at, h in labels])
    return in_batch_order(documents, embed_chunks_many(labelled, embed))


def describe_embedder(model: Any) -> str:
    """Return what tells a model's vectors from another's, the same in every process."""
    if getattr(model, "fingerprint", None):
        return fingerprint_of(model)
    names = {*inspect.signature(type(model).__init__).parameters, *_WRAPPED_ATTRIBUTES}
    names.update(getattr(type(model), "model_fields", ()), _MODEL_ATTRIBUTES)
    settings = {n: getattr(model, n, None) for n in sorted(names) if not _OPERATIONAL.search(n)}
    described = {name: found for name, value in settings.items() if (found := _describe(value))}
    return f"{type(model).__qualname__}{described}"


def _describe(value: Any) -> str:
    if isinstance(value, dict):
        kept = (item for item in value.items() if not _OPERATIONAL.search(str(item[0])))
        return ",".join(sorted(f"{key}={_describe(inner)}" for key, inner in kept))
    if is_sentence_encoder(value):
        return str(embedder_input(value)._replace(tokenizer=None))
    if hasattr(value, "embed_documents"):
        return describe_embedder(value)
    return repr(value) if isinstance(value, str | int | float) else ""


def _input_of(model: Any) -> EmbedderInput | None:
    """Describe the sentence-transformers or OpenAI model behind a framework's, if there is one."""
    for inner in (getattr(model, name, None) for name in _MODEL_ATTRIBUTES):
        if isinstance(inner, str) and inner in OPENAI_MODELS:
            is_offline = getattr(model, "check_embedding_ctx_length", None) is False
            reads = embedder_input(inner)  # Such a set-up avoids fetching tiktoken's vocabulary.
            return reads._replace(tokenizer=None) if is_offline else reads
        if is_sentence_encoder(inner):
            reads, options = embedder_input(inner), getattr(model, "encode_kwargs", {})
            prompt = options.get("prompt") or getattr(inner, "prompts", {}).get(
                options.get("prompt_name")
            )
            return reads._replace(document_prompt=prompt) if prompt else reads
    wrapped = next((name for name in _WRAPPED_ATTRIBUTES if hasattr(model, name)), None)
    return _input_of(getattr(model, wrapped)) if wrapped else None
