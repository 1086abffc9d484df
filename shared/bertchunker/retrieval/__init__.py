"""Vectors for chunks, and passages from the chunks that a search finds."""

from bertchunker.retrieval.blend import Blend
from bertchunker.retrieval.passages import Hit, Passage, join_hits
from bertchunker.retrieval.vectors import embed_chunks, embed_chunks_many, embed_queries

__all__ = [
    "Blend",
    "Hit",
    "Passage",
    "embed_chunks",
    "embed_chunks_many",
    "embed_queries",
    "join_hits",
]
