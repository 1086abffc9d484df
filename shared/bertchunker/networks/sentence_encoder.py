"""The one way to load a sentence-transformers model, or to read its files."""

import json
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from bertchunker.support.checks import require
from bertchunker.support.downloads import downloads_only

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# These read their own weights, and fall back on a pickle whatever the library is told.
_WEIGHTED_MODULES = {
    *("CNN", "Dense", "LSTM", "LayerNorm", "SparseAutoEncoder", "SparseStaticEmbedding"),
    *("StaticEmbedding", "WeightedLayerPooling", "WordEmbeddings"),
}


@lru_cache(maxsize=2)
def load_sentence_encoder(name: str) -> Any:
    """Return the process's copy of a `SentenceTransformer`, by Hub id or folder.

    Raises:
        OSError: The model cannot be found, or some of its weights are not in safetensors.
    """
    require("torch", "torch", "sentence_transformers")
    from sentence_transformers import SentenceTransformer, SentenceTransformerModelCardData

    from bertchunker.networks.hub import WEIGHTS_ONLY, hub_guard

    with hub_guard(name):
        full = full_name(name)
        modules = {module["path"]: module["type"] for module in read_json(full, "modules.json")}
        for file in _weight_files(full, modules):
            if not find_file(full, file):
                raise OSError(f"it has no {file}, and pickled weights are never loaded")
        # Its model card would look the name up on the Hub, even that of a folder.
        card = SentenceTransformerModelCardData(local_files_only=True)
        return SentenceTransformer(name, model_kwargs=dict(WEIGHTS_ONLY), model_card_data=card)


def encode(model: Any, texts: list[str], prompt: str, as_queries: bool) -> Any:
    """Return a `SentenceTransformer`'s vectors for queries or for documents."""
    from bertchunker.networks.hub import LOCK

    # Before version 5, one method served for both.
    method = getattr(model, "encode_query" if as_queries else "encode_document", model.encode)
    with LOCK:
        return method(texts, prompt=prompt, show_progress_bar=False)


def full_name(name: str) -> str:
    """Complete a bare name, as sentence-transformers does."""
    return name if "/" in name or Path(name).is_dir() else f"sentence-transformers/{name}"


def find_file(name: str, file: str) -> Path | None:
    """Return one of a model's files, from its folder, the cache or the Hub."""
    from huggingface_hub import errors, hf_hub_download, try_to_load_from_cache

    if Path(name).is_dir():
        return Path(name, file) if Path(name, file).is_file() else None
    try:
        with downloads_only():
            found = try_to_load_from_cache(name, file) or hf_hub_download(name, file)
    except errors.GatedRepoError:
        raise
    except errors.EntryNotFoundError, errors.RepositoryNotFoundError, errors.HFValidationError:
        return None
    return Path(found) if isinstance(found, str) else None


def read_json(name: str, file: str) -> Any:
    """Return one of a model's JSON files, or `{}` if it has no such file."""
    path = find_file(name, file)
    try:
        return json.loads(path.read_bytes()) if path else {}
    except ValueError as error:
        raise ValueError(f"{file} of {name} is damaged: {error}") from None


def _weight_files(name: str, modules: dict[str, str], parent: str = "") -> Iterator[str]:
    """Yield the file that each module with weights of its own should have them in."""
    for folder, dotted_name in modules.items():
        prefix, kind = f"{parent}{folder}/".lstrip("/"), dotted_name.rpartition(".")[2]
        if kind in _WEIGHTED_MODULES:
            yield f"{prefix}model.safetensors"
        elif kind in ("Router", "Asym"):
            config = read_json(name, f"{prefix}router_config.json")
            config = config or read_json(name, f"{prefix}config.json")
            yield from _weight_files(name, config.get("types", {}), prefix)
