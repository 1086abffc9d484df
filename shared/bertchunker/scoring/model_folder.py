"""The folder of a sentence-level model."""

import json
from pathlib import Path

import numpy as np

from bertchunker.networks.runtime import open_session
from bertchunker.scoring.sentence import SentenceScorer
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.fingerprints import hash_files

FORMAT_VERSION = 1
SETTINGS_FILE, ENCODER_FILE, TABLE_FILE = "bertchunker.json", "encoder.onnx", "embeddings.npz"


def read_shape(folder: Path) -> dict[str, int]:
    """Return the sizes of the network in a model folder."""
    settings = json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8"))
    if settings.get("format_version") != FORMAT_VERSION:
        raise ValueError(
            f"its format version is {settings.get('format_version')}, and this release reads "
            f"version {FORMAT_VERSION}; upgrade bertchunker"
        )
    return dict(settings["shape"])


def read_table(folder: Path) -> tuple[Floats, Ints]:
    """Return the embedding table of a model folder, and the rarity of each row."""
    with np.load(folder / TABLE_FILE, allow_pickle=False) as arrays:
        return arrays["rows"] * arrays["scales"][:, None], arrays["rarities"]


def load_sentence_model(folder: Path) -> SentenceScorer:
    """Load a model folder."""
    try:
        shape, (table, rarities) = read_shape(folder), read_table(folder)
        session = open_session(folder / ENCODER_FILE)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ValueError(f"cannot load the model in {folder}: {error}") from error
    fingerprint = hash_files(folder / name for name in (SETTINGS_FILE, ENCODER_FILE, TABLE_FILE))
    return SentenceScorer(shape, table, rarities, lambda x: session.run(None, x)[0], fingerprint)
