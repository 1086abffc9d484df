"""The settings that decide cuts."""

from dataclasses import dataclass
from typing import Literal

UNLIMITED = 1 << 40
_MOST_CHARACTERS_PER_TOKEN = 6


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
    def cuts_at_sections(self) -> bool:
        """Whether headings start chunks. Without a limit every text fits, and so stays whole."""
        return self.sections and self.selection != "greedy" and self.limit < UNLIMITED

    @property
    def likely_length(self) -> int:
        """The most characters of a text that is worth counting to see whether it fits."""
        return _MOST_CHARACTERS_PER_TOKEN * self.limit

    @property
    def room(self) -> int:
        """The most new text in a chunk."""
        return self.limit - self.overlap

    @property
    def least(self) -> int:
        """The least new text. The overlap counts only where new text cannot reach `min_size`."""
        return self.min_size if self.min_size <= self.room else max(0, self.min_size - self.overlap)
