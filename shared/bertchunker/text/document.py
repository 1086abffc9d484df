"""A text and what has been found out about it, shared by the scorer and the counter."""

import copy
from functools import cached_property

import numpy as np

from bertchunker.records import Source
from bertchunker.support.arrays import Ints, locate, running_total
from bertchunker.support.checks import as_source
from bertchunker.text.blocks import Kind, Outline
from bertchunker.text.layout import read_layout
from bertchunker.text.wordpiece import Pieces, built_in_wordpiece
from bertchunker.text.words import Words

_BETWEEN_TEXTS = "\n\n\n"
# White space to us, but letters to WordPiece, which would count them to the text before.
_CONTROL_SPACE = str.maketrans("\v\f\x1c\x1d\x1e\x1f\x85", "\n" * 7)


class Document:
    """A text with its words and layout, as a `Scorer` gets it. Nothing changes it later.

    Args:
        text: Any text or `Source`.
        *more: Further ones, to read at the fixed cost of one. None has any effect on another.

    Attributes:
        text: That text.
        starts: The offset of each word.
    """

    def __init__(self, text: str | Source, *more: str | Source) -> None:
        sources = list(map(as_source, (text, *more)))
        self.text = _BETWEEN_TEXTS.join(_with_plain_start(source.text) for source in sources)
        lengths = np.array([len(source.text) + len(_BETWEEN_TEXTS) for source in sources])
        self.text_starts: Ints = running_total(lengths)[:-1]
        layout = read_layout(self.text, self.text_starts, sources)
        self.words, self.kinds, self.depths, self.headings, self.blocks = layout
        self.starts: Ints = self.words.starts

    def outline(self) -> Outline:
        """Return what later steps need of the layout."""
        return Outline(self.headings, self.blocks, self.starts[self.kinds == Kind.WRAP])

    def part(self, start: int, end: int) -> Document:
        """Return one of the texts as a document of its own, without reading it again."""
        part, own = copy.copy(self), slice(*locate(self.starts, np.array([start, end])))
        starts, ends, first, last, line_ends = (column[own] for column in self.words[:-1])
        cell_edges = self.words.cell_edges - start
        part.words = Words(starts - start, ends - start, first, last, line_ends, cell_edges)
        part.text, part.text_starts = self.text[start:end], self.text_starts[:1]
        part.kinds, part.depths, part.starts = self.kinds[own], self.depths[own], part.words.starts
        part.headings, part.blocks, _ = self.outline().within(start, end, -start)
        vars(part).pop("pieces", None)
        return part

    @property
    def first_words(self) -> Ints:
        """The index of each text's first word."""
        return locate(self.starts, self.text_starts)

    @cached_property
    def pieces(self) -> Pieces:
        """The text in the built-in WordPiece."""
        return built_in_wordpiece().read(self.text)


def _with_plain_start(text: str) -> str:
    if not text[:1].isspace():
        return text
    rest = text.lstrip()
    return text[: len(text) - len(rest)].translate(_CONTROL_SPACE) + rest
