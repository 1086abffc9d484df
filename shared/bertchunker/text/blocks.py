"""What the readers of markup find: headings, and blocks that are not prose."""

from typing import Literal, NamedTuple, TypeAlias

BlockKind: TypeAlias = Literal[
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

CODE_INDENT = 4  # columns
TITLE_LEVEL = 0  # of a title from front matter or LaTeX, which leads every path
NESTED_LEVEL = 10  # added in a quotation or list, where a heading ends no section around it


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


class TextLines(NamedTuple):
    """The lines of one text that are not blank, as one list per property."""

    texts: list[str]  # trimmed
    indents: list[int]  # in columns
    after_blank: list[bool]


class Markup(NamedTuple):
    """The headings and blocks of one text, in order, by the numbers of its `TextLines`."""

    headings: list[Heading]
    blocks: list[Block]
