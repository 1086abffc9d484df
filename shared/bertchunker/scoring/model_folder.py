"""The folder of a sentence-level model."""

from pathlib import Path

import numpy as np

from bertchunker.networks.runtime import open_session
from bertchunker.scoring.sentence import SentenceScorer
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import check_finite
from bertchunker.support.fingerprints import hash_files
from bertchunker.support.saved_folders import blaming, read_settings
from bertchunker.text.document import Document

FORMAT_VERSION = 1
SETTINGS_FILE, ENCODER_FILE, TABLE_FILE = "bertchunker.json", "encoder.onnx", "embeddings.npz"

_SIZES = "embedding", "width", "layers", "window", "context"


def read_shape(folder: Path) -> dict[str, int]:
    """Verify a model folder, and return the sizes of its network."""
    settings = read_settings(folder / SETTINGS_FILE, FORMAT_VERSION)
    with blaming(folder / SETTINGS_FILE):
        return {name: int(settings["shape"][name]) for name in _SIZES}


def read_table(folder: Path) -> tuple[Floats, Ints]:
    """Return the embedding table of a model folder, and the rarity of each row."""
    with blaming(folder / TABLE_FILE), np.load(folder / TABLE_FILE, allow_pickle=False) as arrays:
        return arrays["rows"] * check_finite(arrays["scales"])[:, None], arrays["rarities"]


def load_sentence_model(folder: Path) -> SentenceScorer:
    """Load a model folder."""
    shape, (table, rarities) = read_shape(folder), read_table(folder)
    fingerprint = hash_files(folder / name for name in (SETTINGS_FILE, ENCODER_FILE, TABLE_FILE))
    with blaming(folder / ENCODER_FILE):
        session = open_session(folder / ENCODER_FILE)

    def encode(inputs: dict[str, np.ndarray]) -> Floats:
        with blaming(folder / ENCODER_FILE):
            return check_finite(session.run(None, inputs)[0])

    scorer = SentenceScorer(shape, table, rarities, encode, fingerprint)
    scorer.score([Document("One. Two.")])  # Without checksums, damage shows only in use.
    return scorer
