"""Every kind of `model=` as a scorer, loaded once per process."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from bertchunker.scoring.conventions import Checkpoint
from bertchunker.scoring.model_folder import FORMAT_VERSION, SETTINGS_FILE, load_sentence_model
from bertchunker.scoring.protocol import Ensemble, Scorer
from bertchunker.support.checks import require
from bertchunker.support.files import StrPath
from bertchunker.support.saved_folders import blaming, read_settings, verify_checksums
from bertchunker.text.wordpiece import BUILT_IN_FOLDER

type OneModel = StrPath | Checkpoint | Scorer | None
type ModelLike = OneModel | Sequence[OneModel]

BUILT_IN = "built-in"
ENSEMBLE_FILE = "ensemble.json"


def load_scorer(model: ModelLike, device: str | None = None) -> Scorer:
    """Return the scorer for any `model=`. There is no fallback: what cannot be loaded raises."""
    if model is None or model == BUILT_IN:
        return _load_sentence_model(BUILT_IN_FOLDER, ())
    if isinstance(model, list | tuple):
        if not model:
            raise ValueError("model is an empty list; an ensemble needs at least one member")
        return Ensemble(tuple(load_scorer(member, device) for member in model))
    if isinstance(model, str | os.PathLike):
        folder = Path(model)
        if (folder / SETTINGS_FILE).is_file():
            return _load_sentence_model(folder.resolve(), _stamp(folder))
        if (folder / ENSEMBLE_FILE).is_file():
            return load_scorer(_members(folder), device)
        if isinstance(model, os.PathLike) and not folder.is_dir():
            raise FileNotFoundError(f"there is no model folder {folder}")
        model = Checkpoint(os.fspath(model))
    if isinstance(model, Checkpoint):
        return _load_checkpoint(model, device, _stamp(Path(model.name)))
    if isinstance(model, Scorer):
        return model
    raise TypeError(
        "model must be a Hub id, a folder, a Checkpoint, an object with a `score` method, "
        f"or a list of these, not {type(model).__name__}"
    )


def needs_torch(model: ModelLike) -> bool:
    """Tell whether a `model=` is or holds a Hugging Face checkpoint, which can use a GPU."""
    if isinstance(model, list | tuple):
        return any(map(needs_torch, model))
    if not isinstance(model, str | os.PathLike):
        return isinstance(model, Checkpoint)
    if Path(model, ENSEMBLE_FILE).is_file():
        return needs_torch(_members(Path(model)))
    return model != BUILT_IN and not Path(model, SETTINGS_FILE).is_file()


def _members(folder: Path) -> list[Path]:
    settings = read_settings(folder / ENSEMBLE_FILE, FORMAT_VERSION)
    with blaming(folder / ENSEMBLE_FILE):
        return [folder / name for name in settings["members"]]


def _stamp(folder: Path) -> tuple[object, ...]:
    """Tell a folder from the one that it replaced."""
    files = sorted(folder.resolve().iterdir()) if folder.is_dir() else []
    return tuple((file, file.stat().st_mtime_ns) for file in files if file.is_file())


@lru_cache(maxsize=8)
def _load_sentence_model(folder: Path, stamp: object) -> Scorer:
    return load_sentence_model(folder)


@lru_cache(maxsize=4)
def _load_checkpoint(checkpoint: Checkpoint, device: str | None, stamp: object) -> Scorer:
    verify_checksums(Path(checkpoint.name))  # It may be a model folder that lost its settings.
    require("torch", "torch", "transformers", "onnxscript")
    from bertchunker.scoring.checkpoints import load_checkpoint

    return load_checkpoint(checkpoint, device)
