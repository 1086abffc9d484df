"""Loading a saved tagger of either kind."""

from pathlib import Path
from typing import Any

from bertchunker.learned.base import LearnedTagger, read_saved
from bertchunker.learned.classifier import ChunkClassifier
from bertchunker.learned.extractor import TermExtractor
from bertchunker.support.files import StrPath


def load_tagger(folder: StrPath, **settings: Any) -> LearnedTagger:
    """Return the `TermExtractor` or `ChunkClassifier` that a folder holds."""
    is_classifier = read_saved(Path(folder))["kind"] == ChunkClassifier.__name__
    return (ChunkClassifier if is_classifier else TermExtractor).load(folder, **settings)
