"""What a chunk remembers of its document, so that no later step reads the layout again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from bertchunker.records import Chunk, Source
from bertchunker.text.blocks import Outline
from bertchunker.text.document import Document

_CUT = attrgetter("start", "end", "size", "score", "headings")


@dataclass(slots=True, eq=False)
class Origin:
    """A source, and its layout once that is read.

    Attributes:
        source: The text.
        keeps_document: Whether it may be cut again. A `Document` is too large to keep otherwise.
        outline: That of all the texts that it was read with.
        base: Its offset among those.
        document: All of those, if it is kept.
        cuts: The fields of each of its chunks but the text. The chunks would make a cycle.
        has_paths: Whether those have their heading paths.
    """

    source: Source
    keeps_document: bool = False
    outline: Outline | None = None
    base: int = 0
    document: Document | None = None
    cuts: Sequence[tuple[Any, ...]] = ()
    has_paths: bool = True

    def keep(self, chunks: list[Chunk], has_paths: bool) -> None:
        """Take note of the chunks that it has just been cut into."""
        self.cuts, self.has_paths = list(map(_CUT, chunks)), has_paths
        self._mark(chunks)

    def chunk(self, number: int) -> Chunk:
        """Make one of its chunks again."""
        start, end, *rest = self.cuts[number]
        self._mark([chunk := Chunk(self.source.text[start:end], start, end, *rest)])
        return chunk

    def _mark(self, chunks: Iterable[Chunk]) -> None:
        source = self.source
        for chunk in chunks:
            object.__setattr__(chunk, "_origin", self)
            if source.pages or source.times:
                for name, value in source.locate(chunk.start, chunk.end).items():
                    object.__setattr__(chunk, name, value)


def origin_of(chunk: object) -> Origin | None:
    """Return a chunk's origin. A copy, or one that came from a store, has none."""
    return getattr(chunk, "_origin", None)


def read_together(origins: Sequence[Origin], sources: Sequence[Source] = ()) -> Document:
    """Read the origins' sources, or these in their place, and let each remember its layout."""
    document = Document(*sources or (origin.source for origin in origins))
    outline = document.outline()
    for origin, base in zip(origins, document.text_starts.tolist(), strict=True):
        origin.outline, origin.base = outline, base
        origin.document = document if origin.keeps_document else None
    return document
