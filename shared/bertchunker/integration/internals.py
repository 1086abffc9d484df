"""The few internals that the adapters use as they are, so that the core may move them."""

from bertchunker.chunking.chunker import ALGORITHM_VERSION
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.contextual import SEPARATOR, ContextChunk
from bertchunker.scoring.loading import ModelLike
from bertchunker.support.extras import require
from bertchunker.tagging.tagger import TagsChunks
from bertchunker.text.counters import TokenizerLike

__all__ = [
    "ALGORITHM_VERSION",
    "SEPARATOR",
    "UNLIMITED",
    "ContextChunk",
    "ModelLike",
    "TagsChunks",
    "TokenizerLike",
    "require",
]
