"""A component's settings as plain data, for `to_dict`, `from_dict` and the pipeline's cache key."""

import os
from dataclasses import asdict
from typing import Any

from llama_index.core.node_parser.node_utils import default_id_func

from bertchunker import Checkpoint, Convention, Tagger
from bertchunker.learned.base import LearnedTagger
from bertchunker.learned.folders import load_tagger
from bertchunker.support.fingerprints import describe_callable, short_hash
from bertchunker.text.counters import as_counter

FORMAT_VERSION = 1

_OBJECT = "object"  # Marks what no name can bring back. Loading settings imports no code.


def save_tokenizer(tokenizer: Any) -> Any:
    """Describe a counter by its name, if it has one."""
    if tokenizer is None:
        return None
    counter = as_counter(tokenizer)
    return {"name": counter.name, "fingerprint": counter.fingerprint}


def save_model(model: Any) -> Any:
    """Describe any `model=`."""
    if isinstance(model, list | tuple):
        return list(map(save_model, model))
    if isinstance(model, str | os.PathLike):
        return os.fspath(model)
    if isinstance(model, Checkpoint):
        return asdict(model)
    return None if model is None else {_OBJECT: type(model).__name__}


def save_id_func(id_func: Any) -> Any:
    """Describe an `id_func`."""
    return None if id_func is default_id_func else {_OBJECT: short_hash(describe_callable(id_func))}


def save_tagger(tagger: Any) -> Any:
    """Describe any `tagger=`."""
    if type(tagger) is Tagger:
        return asdict(tagger)
    if isinstance(tagger, LearnedTagger):
        folder = tagger.folder and str(tagger.folder)
        return {"folder": folder, "settings": tagger.settings(), "hash": tagger.fingerprint()}
    return None if tagger is None else {_OBJECT: short_hash(describe_callable(tagger.tag))}


def load_settings(saved: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments that saved settings stand for."""
    settings = {
        key: value for key, value in saved.items() if key not in ("class_name", "fingerprint")
    }
    if settings.pop("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError("these settings were saved by a newer bertchunker; upgrade it")
    loaders = {
        "tokenizer": _load_tokenizer,
        "model": _load_model,
        "id_func": _load_id_func,
        "tagger": _load_tagger,
    }
    for key, load in loaders.items():
        if isinstance(settings.get(key), dict | list) and key not in overrides:
            settings[key] = load(settings[key])
    return settings | overrides


def _pass_again(key: str) -> ValueError:
    return ValueError(
        f"the saved {key} has no name to load it by; pass it: from_dict(data, {key}=...)"
    )


def _load_tokenizer(saved: dict[str, Any]) -> str:
    if not saved["name"] or as_counter(saved["name"]).fingerprint != saved["fingerprint"]:
        raise _pass_again("tokenizer")
    return str(saved["name"])


def _load_model(saved: Any) -> Any:
    if isinstance(saved, list):
        return list(map(_load_model, saved))
    if not isinstance(saved, dict):
        return saved
    if _OBJECT in saved:
        raise _pass_again("model")
    if isinstance(saved.get("convention"), dict):
        saved = saved | {"convention": Convention(**saved["convention"])}
    return Checkpoint(**saved)


def _load_tagger(saved: dict[str, Any]) -> Tagger | LearnedTagger:
    if saved.get("folder"):
        tagger = load_tagger(saved["folder"], **saved["settings"])
        if tagger.fingerprint() != saved["hash"]:
            raise ValueError(f"{saved['folder']} holds another tagger than the one that was saved")
        return tagger
    if _OBJECT in saved or "folder" in saved:
        raise _pass_again("tagger")
    return Tagger(**saved)


def _load_id_func(saved: Any) -> None:
    raise _pass_again("id_func")
