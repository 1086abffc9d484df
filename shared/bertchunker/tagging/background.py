"""What words are like in general, so that tags need no counts from other documents.

`scripts/build_lexicon.py` writes the files, from the training corpus.
"""

import gzip
import json
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LEXICON_FOLDER = Path(__file__).parent / "lexicon"
SUFFIX_LENGTH = 3
REMEMBERED_WORDS = 1 << 15


class Salience(NamedTuple):
    """How telling a stem is, in hundredths."""

    rarity: int  # inverse frequency among passages, as a share of the greatest
    burstiness: int  # how often a passage that uses it uses it again


class Usage(NamedTuple):
    """Where an English word stands, in hundredths of its uses."""

    verb: int  # after "to", "we" and the like, or before "the"
    nominal: int  # in a phrase that an article opens
    head: int  # last in such a phrase, of its uses there


class Background:
    """One language's statistics. A language without any goes by the length of words."""

    def __init__(self, language: str) -> None:
        file = LEXICON_FOLDER / f"{language}.json.gz"
        tables = json.loads(gzip.decompress(file.read_bytes())) if file.exists() else {}
        self._stems: dict[str, list[int]] = tables.get("stems", {})
        self._usages: dict[str, list[int]] = tables.get("usages", {})
        self.salience = lru_cache(REMEMBERED_WORDS)(self._salience)
        self.usage = lru_cache(REMEMBERED_WORDS)(self._usage)

    def _salience(self, stem: str) -> Salience:
        if known := self._stems.get(stem):
            return Salience(*known)
        return Salience(100 if self._stems else min(80, 25 + 6 * len(stem)), 30)

    def _usage(self, word: str) -> Usage:
        """Return a word's usage, or that of rare words with its ending."""
        known = self._usages.get(word) or self._usages.get(f"-{word[-SUFFIX_LENGTH:]}")
        return Usage(*known) if known else Usage(5, 40, 50)


@cache
def background(language: str) -> Background:
    """Return the process's one copy of a language's statistics."""
    return Background(language)
