"""What chunkers and taggers return."""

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


@dataclass(frozen=True, slots=True)
class Keyword:
    """A phrase, and a score from 0 to 1 that ranks it among those of the same text."""

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Term:
    """A term as the text first spells it, with a score from 0 to 1."""

    text: str
    score: float
    spans: tuple[tuple[int, int], ...]
    """The start and end of each of its uses."""
    role: str | None = None


@dataclass(frozen=True, slots=True)
class Tags:
    """A chunk's own keywords, and terms from around it that it may not contain."""

    keywords: list[str]
    context: list[str]
