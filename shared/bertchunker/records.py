"""What chunkers and taggers return."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Chunk:
    """A slice of a source text.

    Attributes:
        text: `source[start:end]`.
        start: Its offset in the source, in characters.
        end: The offset after it.
        size: By the chunker's counter, special tokens included.
        score: The probability that a new topic starts at the cut before it. It is 1.0 for the
            first, and at a heading whose section fits, which the model need not read.
        headings: The titles of the sections that it starts in, outermost first.
    """

    text: str
    start: int
    end: int
    size: int
    score: float
    headings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Boundary:
    """A place that the model scored.

    Attributes:
        position: The offset of a word in the text.
        probability: That a new topic starts there.
    """

    position: int
    probability: float


@dataclass(frozen=True, slots=True)
class Keyword:
    """A phrase that describes a text.

    Attributes:
        text: The phrase.
        score: From 0 to 1. It ranks the phrase among those of the same text.
    """

    text: str
    score: float


@dataclass(frozen=True, slots=True)
class Term:
    """A term that a `TermExtractor` found.

    Attributes:
        text: As the text first spells it.
        score: From 0 to 1.
        spans: The start and end of each of its uses.
        role: Its role, if the labels had roles.
    """

    text: str
    score: float
    spans: tuple[tuple[int, int], ...]
    role: str | None = None


@dataclass(frozen=True, slots=True)
class Tags:
    """What a tagger gives a chunk.

    Attributes:
        keywords: What the chunk is about, best first.
        context: Where it stands: the title, the heading path and the header of its table.
    """

    keywords: list[str]
    context: list[str]
