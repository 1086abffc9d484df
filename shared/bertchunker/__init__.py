"""Cuts documents into retrieval chunks where the topic changes."""

from bertchunker.chunker import Chunker
from bertchunker.document import Document
from bertchunker.records import Boundary, Chunk
from bertchunker.scoring.conventions import Checkpoint, Convention
from bertchunker.scoring.protocol import Scorer, ZeroScorer

__all__ = [
    "Boundary",
    "Checkpoint",
    "Chunk",
    "Chunker",
    "Convention",
    "Document",
    "Scorer",
    "ZeroScorer",
]
