"""What readers, chunkers and taggers return."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import Any, Literal, get_args

type Format = Literal["markdown", "slides", "records", "rst", "code"]


@dataclass(frozen=True, slots=True)
class Source:
    """A document's text, and what tells where a part of it stands in the original.

    Attributes:
        text: The text. That of a converted file is Markdown.
        title: The document's title, if it has one.
        pages: The offset in `text` where each page starts. A page without text starts where the
            next one does. It is empty for a file without pages.
        times: For subtitles, the offset where each cue starts, and its time in seconds.
        notes: What the user should know: a guessed encoding, or pages without text.
        format: What the text is written in: `"markdown"`, `"slides"` (Markdown in which each page
            ends a section), `"records"` (Markdown whose paragraphs stay whole if they fit),
            `"rst"` or `"code"`. With `None`, the text itself must tell.

    Raises:
        ValueError: The format is none of these.
    """

    text: str
    title: str | None = None
    pages: tuple[int, ...] = ()
    times: tuple[tuple[int, float], ...] = ()
    notes: tuple[str, ...] = ()
    format: Format | None = None

    def __post_init__(self) -> None:
        if self.format and self.format not in get_args(Format.__value__):
            raise ValueError(
                f"format must be one of {get_args(Format.__value__)}, not {self.format!r}"
            )

    def locate(self, start: int, end: int) -> dict[str, Any]:
        """Say where `text[start:end]` is in the original.

        Args:
            start: An offset in `text`, such as a chunk's.
            end: The offset after its last character.

        Returns:
            `page` and `last_page`, counted from 1, for a file with pages; `time`, in seconds, for
            subtitles; and nothing for other files.
        """
        if self.pages:
            first, last = (bisect_right(self.pages, at) for at in (start, max(start, end - 1)))
            return {"page": first, "last_page": last}
        if self.times:
            cue = bisect_right(self.times, start, key=lambda cue: cue[0])
            return {"time": self.times[max(0, cue - 1)][1]}
        return {}


class _Traced:
    """Room for what a chunk's document was read as. No field, so no copy or dump holds it."""

    __slots__ = ("_origin",)


@dataclass(frozen=True, slots=True)
class Chunk(_Traced):
    """A slice of a source text.

    Attributes:
        text: `source[start:end]`.
        start: Its offset in the source, in characters.
        end: The offset after it.
        size: By the chunker's counter, special tokens included.
        score: The probability that a new topic starts at the cut before it. It is 1.0 for the
            first, and at a heading whose section fits, which the model need not read.
        headings: The titles of the sections that it starts in, outermost first.
        page: The page that it starts on, from 1, if it was cut from a `Source` with pages.
        last_page: The page that it ends on.
        time: In subtitles, the second at which it starts.
    """

    text: str
    start: int
    end: int
    size: int
    score: float
    headings: tuple[str, ...] = ()
    page: int | None = None
    last_page: int | None = None
    time: float | None = None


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
