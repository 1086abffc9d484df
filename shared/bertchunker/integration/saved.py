"""Settings as plain data, to be saved and to key a cache. Loading them imports no code."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from bertchunker.chunking.chunker import ALGORITHM_VERSION
from bertchunker.learned.base import LearnedTagger
from bertchunker.learned.folders import load_tagger
from bertchunker.scoring.conventions import Checkpoint, Convention
from bertchunker.support.fingerprints import fingerprint_of, hash_files
from bertchunker.tagging.tagger import Tagger
from bertchunker.text.counters import as_counter

FORMAT_VERSION = 2  # Format 1 lacks some settings, which then take their defaults.

_OBJECT = "object"  # Marks what no name can bring back.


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


def save_object(value: object) -> dict[str, str]:
    """Describe a function or object that must be passed again."""
    return {_OBJECT: fingerprint_of(value)}


def save_tagger(tagger: Any) -> Any:
    """Describe any `tagger=`."""
    if type(tagger) is Tagger:
        return asdict(tagger)
    if isinstance(tagger, LearnedTagger):
        folder = tagger.folder and str(tagger.folder)
        return {"folder": folder, "settings": tagger.settings(), "hash": tagger.fingerprint()}
    return None if tagger is None else save_object(tagger)


def tagging_fingerprint(tagger: Any) -> str:
    """Describe what decides the tags besides the result of `save_tagger`."""
    folder = Path(tagger.model) if type(tagger) is Tagger and tagger.model else None
    files = filter(Path.is_file, folder.rglob("*")) if folder else ()
    return f"{ALGORITHM_VERSION}-{type(tagger).__qualname__}-{hash_files(files)}"


def load_settings(saved: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments that saved settings stand for."""
    settings = {
        key: value for key, value in saved.items() if key not in ("class_name", "fingerprint")
    }
    if settings.pop("format_version", FORMAT_VERSION) > FORMAT_VERSION:
        raise ValueError("these settings were saved by a newer bertchunker; upgrade it")
    loaders = {"tokenizer": _load_tokenizer, "model": _load_model, "tagger": _load_tagger}
    for key in settings.keys() - overrides.keys():
        if isinstance(settings[key], dict) and _OBJECT in settings[key]:
            raise _pass_again(key)
        if isinstance(settings[key], dict | list) and key in loaders:
            settings[key] = loaders[key](settings[key])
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
    if "folder" in saved:
        raise _pass_again("tagger")
    return Tagger(**saved)
