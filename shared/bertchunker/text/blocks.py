"""What the layout is told in: headings, blocks, and the kinds of place."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import Final, Literal, NamedTuple

import numpy as np

from bertchunker.support.arrays import Ints, locate

type BlockKind = Literal[
    "fence",
    "indented code",
    "source code",
    "front matter",
    "formula",
    "table",
    "html",
    "comment",
    "directive",
]

_START, _END = attrgetter("start"), attrgetter("end")

CODE_INDENT = 4  # columns
TITLE_LEVEL = 0  # of a title from front matter or LaTeX, which leads every path
NESTED_LEVEL = 10  # added in a quotation or list, where a heading ends no section around it


class Kind:
    """Kinds of place. Models are trained on these numbers, so they are part of the format."""

    LETTER: Final = 0  # between the characters of a script without spaces
    WORD: Final = 1
    CLAUSE: Final = 2
    WRAP: Final = 3  # a line end in mid-sentence
    INNER_SENTENCE: Final = 4  # a sentence in a heading, a table row or a line of code
    CODE_LINE: Final = 5
    CODE_PARAGRAPH: Final = 6
    UNDER_HEADING: Final = 7  # also the rows that a table's header needs with it
    SENTENCE: Final = 8
    ROW: Final = 9
    LINE: Final = 10
    ITEM: Final = 11
    CODE: Final = 12
    PARAGRAPH: Final = 13
    PLAIN_HEADING: Final = 14
    HEADING: Final = 15


# A place is open to cuts only if the text between the shallower places around it is too large.
DEPTHS = np.zeros(Kind.HEADING + 1, np.uint8)
DEPTHS[[Kind.CODE_LINE, Kind.CODE_PARAGRAPH]] = BLOCK_DEPTH = 1
DEPTHS[Kind.INNER_SENTENCE] = INNER_DEPTH = 2
DEPTHS[[Kind.WORD, Kind.CLAUSE, Kind.WRAP]] = WORD_DEPTH = 3
DEPTHS[Kind.LETTER] = 4
LINK_DEPTH = 5


class Block(NamedTuple):
    """A block from `start` up to `end`. These are offsets, but line numbers within `Markup`."""

    kind: BlockKind
    start: int
    end: int


class Heading(NamedTuple):
    """A heading from `start` up to `end` with its marks, counted as a `Block` is."""

    start: int
    end: int
    level: int
    title: str


class Outline(NamedTuple):
    """What outlasts the cutting of a text: its headings, its blocks and its wrapped lines."""

    headings: list[Heading]
    blocks: list[Block]
    wraps: Ints  # the offset of each line that only goes on with the one before

    def within(self, start: int, end: int, shift: int) -> Outline:
        """Return what reaches into a span, with `shift` added to each offset."""
        headings, blocks = (
            slice(
                min(bisect_right(each, start, key=_END), bisect_left(each, start, key=_START)),
                bisect_left(each, end, key=_START),
            )
            for each in (self.headings, self.blocks)
        )
        return Outline(
            [Heading(h.start + shift, h.end + shift, *h[2:]) for h in self.headings[headings]],
            [Block(kind, a + shift, b + shift) for kind, a, b in self.blocks[blocks]],
            self.wraps[slice(*locate(self.wraps, np.array([start, end])))] + shift,
        )


class TextLines(NamedTuple):
    """The lines of one text that are not blank, as one list per property."""

    texts: list[str]  # trimmed
    indents: list[int]  # in columns
    after_blank: list[bool]


class Markup(NamedTuple):
    """The headings and blocks of one text, in order, by the numbers of its `TextLines`."""

    headings: list[Heading]
    blocks: list[Block]
