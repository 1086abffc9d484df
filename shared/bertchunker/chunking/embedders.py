"""How much text an embedder reads: its tokenizer, its limit and its prompts."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from bertchunker.chunking.rules import UNLIMITED
from bertchunker.networks.sentence_encoder import (
    find_file,
    full_name,
    load_sentence_encoder,
    read_json,
)
from bertchunker.support.checks import check_count
from bertchunker.text.counters import TokenizerLike, as_counter

# A sentence-transformers name, folder or object, or the name of an OpenAI embedding model.
type EmbedderLike = Any

OPENAI_MODELS = "text-embedding-3-small", "text-embedding-3-large", "text-embedding-ada-002"

_OPENAI_LIMIT = 8191
_USUAL_SIZE = 256  # Larger chunks retrieve worse, however much the embedder can read.
# These were trained with prompts that only their model cards state.
_E5 = re.compile(r"(?<![a-z0-9])e5-(small|base|large)(?!.*instruct)", re.IGNORECASE)
_PROBES = ["Tokenisers differ: 1,024 naïve CamelCase_words!\n\n  ПРИВЕТ, Straße 世界 🧪"]


class EmbedderInput(NamedTuple):
    """What an embedder reads. `limit` counts its special tokens and its prompt."""

    name: str
    tokenizer: TokenizerLike
    limit: int
    query_prompt: str = ""
    document_prompt: str = ""

    def check(self, texts: Sequence[str], advice: str = "") -> None:
        """Raise a `ValueError` if the embedder would truncate one of the texts."""
        if self.name in OPENAI_MODELS and all(4 * len(text) <= self.limit for text in texts):
            return  # No token is shorter than a byte, and the vocabulary may have to be fetched.
        sizes = as_counter(self.tokenizer).count([self.document_prompt + text for text in texts])
        if len(texts) and sizes.max() > self.limit:
            raise ValueError(
                f"{self.name} reads {self.limit} tokens, and would truncate a chunk of "
                f"{sizes.max()} ({texts[int(sizes.argmax())][:40]!r}...); "
                + (advice or "cut with Chunker.for_embedder")
            )


def fit_settings(embedder: EmbedderLike, settings: dict[str, Any]) -> dict[str, Any]:
    """Return a chunker's `settings` with the embedder's tokenizer and a size that it reads whole.

    Raises:
        ValueError: `chunk_size` is more than the embedder reads, or a `tokenizer` is given.
        OSError: The embedder's files cannot be found.
    """
    if settings.get("tokenizer") is not None:
        raise ValueError("an embedder brings its own tokenizer; give one or the other")
    reads = embedder_input(embedder)
    counter = as_counter(reads.tokenizer)
    prompt = int(counter.count([reads.document_prompt])[0]) - counter.special_tokens
    room = reads.limit - prompt
    size = settings.get("chunk_size", min(room, _USUAL_SIZE))
    if size is not None:
        check_count("chunk_size", size, 1)
    if size is None or size > room:
        beside = f" ({reads.limit} less {prompt} for its prompt)" if prompt else ""
        raise ValueError(
            f"chunk_size ({size}) is over the {room} tokens that {reads.name} reads{beside}"
        )
    return settings | {"chunk_size": size, "tokenizer": reads.tokenizer}


def embedder_input(embedder: EmbedderLike) -> EmbedderInput:
    """Describe an embedder. A name costs a few small files: no weights, and no torch."""
    if isinstance(embedder, EmbedderInput):
        return embedder
    if is_sentence_encoder(embedder):
        return _input_of_model(embedder)
    if not isinstance(embedder, str | os.PathLike):
        raise TypeError(
            "the embedder must be a sentence-transformers name or object, or the name of an "
            f"OpenAI embedding model, not {type(embedder).__name__}"
        )
    name = os.fspath(embedder)
    if name in OPENAI_MODELS:
        return EmbedderInput(name, "tiktoken:cl100k_base", _OPENAI_LIMIT)
    return _input_of_files(name)


def is_sentence_encoder(embedder: object) -> bool:
    """Tell whether this is a `SentenceTransformer`, without importing one."""
    return hasattr(embedder, "max_seq_length") and hasattr(embedder, "encode")


def _input_of_model(model: Any) -> EmbedderInput:
    name = getattr(model.tokenizer, "name_or_path", "")
    limit = int(min(model.max_seq_length or UNLIMITED, UNLIMITED))
    prompts = _prompts(name, model.prompts, model.default_prompt_name)
    return EmbedderInput(name or "the embedder", _portable(model.tokenizer), limit, *prompts)


@lru_cache(maxsize=4)
def _portable(tokenizer: Any) -> TokenizerLike:
    """Return a name that counts as the tokenizer does, since only a name can be saved."""
    from huggingface_hub import try_to_load_from_cache

    counter = as_counter(tokenizer)
    if name := counter.name:
        is_at_hand = (
            Path(name, "tokenizer.json").is_file()
            if Path(name).is_absolute() or Path(name).is_dir()
            else isinstance(try_to_load_from_cache(name, "tokenizer.json"), str)
        )
        if is_at_hand and as_counter(name).count(_PROBES) == counter.count(_PROBES):
            return name
    return tokenizer


def _input_of_files(given: str) -> EmbedderInput:
    name = full_name(given)
    if not (find_file(name, "modules.json") or find_file(name, "config.json")):
        raise OSError(
            f"the embedder {given!r} is not a model's folder, a model that can be fetched from "
            f"the Hugging Face Hub, or one of {', '.join(OPENAI_MODELS)}"
        )
    module = read_json(name, "sentence_bert_config.json")
    limit = module.get("max_seq_length") or min(
        read_json(name, "tokenizer_config.json").get("model_max_length", UNLIMITED),
        read_json(name, "config.json").get("max_position_embeddings", UNLIMITED),
    )
    is_plain = module and not module.get("do_lower_case") and find_file(name, "tokenizer.json")
    if not is_plain or limit >= UNLIMITED:  # Its files do not tell it all.
        return _input_of_model(load_sentence_encoder(name))
    config = read_json(name, "config_sentence_transformers.json")
    prompts = _prompts(name, config.get("prompts") or {}, config.get("default_prompt_name"))
    return EmbedderInput(name, name, int(limit), *prompts)


def _prompts(name: str, prompts: dict[str, str], default: str | None) -> tuple[str, str]:
    """Return the prompts for a query and for a document."""
    if not any(prompts.values()) and _E5.search(name):
        return "query: ", "passage: "
    query, document = (
        next(filter(None, (prompts.get(key or "") for key in keys)), "")
        for keys in (["query", default], ["document", "passage", "corpus", "text", default])
    )
    return query, document
