"""The settings that decide cuts."""

from dataclasses import dataclass
from typing import Literal

UNLIMITED = 1 << 40


@dataclass(frozen=True)
class Rules:
    """A chunker's settings for one text, after room for metadata is taken off."""

    limit: int
    overlap: int
    min_size: int
    threshold: float | None
    selection: Literal["optimal", "greedy"]
    sections: bool

    @property
    def room(self) -> int:
        """The most new text in a chunk."""
        return self.limit - self.overlap

    @property
    def least(self) -> int:
        """The least new text. The overlap counts only where new text cannot reach `min_size`."""
        return self.min_size if self.min_size <= self.room else max(0, self.min_size - self.overlap)
