"""Taggers that learn from a user's examples."""

from bertchunker.learned.labels import read_teanga

__all__ = ["read_teanga"]
