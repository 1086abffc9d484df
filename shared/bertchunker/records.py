"""What a chunker returns."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Chunk:
    """A slice of a source text: `text == source[start:end]`."""

    text: str
    start: int
    end: int
    size: int
    """By the chunker's counter, special tokens included."""
    score: float
    """The probability that a new topic starts at the cut before the chunk; 1.0 for the first."""
    headings: tuple[str, ...] = ()
    """The titles of the sections that the chunk starts in, outermost first."""


@dataclass(frozen=True, slots=True)
class Boundary:
    """An offset in a text, and the model's probability that a new topic starts there."""

    position: int
    probability: float
