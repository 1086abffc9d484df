"""What the layout says at the start of a word."""

from typing import Final

import numpy as np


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
