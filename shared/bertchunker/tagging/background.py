"""What words are like in general, so that tags need no counts from other documents.

`scripts/build_lexicon.py` and `scripts/build_usage.py` write the files.
"""

import json
import lzma
from functools import cache
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats, Ints
from bertchunker.tagging.hashing import DATA_FOLDER, KeyIndex

USUAL_BURSTINESS = 30
USAGE_FILE = DATA_FOLDER / "usage.en.json.xz"


class Usage(NamedTuple):
    """How English is written."""

    words: dict[str, tuple[str, int, int]]
    """By a word in lower case: its dictionary form if that differs, how common it is in every
    field, and how often it is a noun that can stand alone. Both are from 0 to 100."""
    names: frozenset[str]  # pairs of words, in lower case, that mostly have capitals


@cache
def english_usage() -> Usage:
    """Load it."""
    usage = json.loads(lzma.decompress(USAGE_FILE.read_bytes()))
    return Usage(usage["words"], frozenset(usage["names"]))


@cache
def _lexicon(language: str) -> tuple[KeyIndex, Floats]:
    keys, values = np.empty(0, np.uint32), np.array([[80, USUAL_BURSTINESS]])
    if (file := DATA_FOLDER / f"words.{language}.npz").exists():
        with np.load(file, allow_pickle=False) as arrays:
            keys, values = arrays["steps"].cumsum(dtype=np.uint32), arrays["values"]
    return KeyIndex(keys), (values / 100).astype(np.float32).T.copy()


def salience(keys: Ints, language: str) -> Floats:
    """Return two rows of shares, for the hashes of some base forms.

    The first is their rarity: the inverse frequency among passages, as a share of the greatest.
    The second is their burstiness: how often a passage that uses one uses it again.
    """
    index, values = _lexicon(language)
    return values.take(index.rows(keys), axis=1)
