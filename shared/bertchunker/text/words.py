"""Words: the stretches of text that only a last resort may cut."""

from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import regex

from bertchunker.support.arrays import Ints, locate
from bertchunker.text.characters import CharacterTable, code_points, scan_blocks

SPACE, LINE_END, UPPER, LOWER, LETTER, DIGIT, STOP, PAUSE = (1 << bit for bit in range(8))
OPENER, CLOSER, UNSPACED, JOINS_LEFT, JOINS_RIGHT, CELL_EDGE = (1 << bit for bit in range(8, 14))
_ENDS_UNSPACED = 1 << 14

_PATTERNS = {
    LINE_END: r"[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]",
    UPPER: r"[\p{Lu}\p{Lt}]",
    LOWER: r"(?!\p{Georgian})\p{Ll}",  # Georgian starts its sentences in lower case.
    LETTER: r"\p{L}",
    DIGIT: r"\p{Nd}",
    STOP: r"[\p{Sentence_Terminal}…\u037e\u0f0d]",
    PAUSE: r"(?!\p{Sentence_Terminal})[\p{Terminal_Punctuation}—–]",
    OPENER: r"[\p{Ps}\p{Pi}]",
    CLOSER: r"""[\p{Pe}\p{Pf}"'*_]""",
    UNSPACED: r"[\p{Han}\p{Hiragana}\p{Katakana}ー]",
    JOINS_LEFT: r"[\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}]",
    JOINS_RIGHT: r"\p{GCB=Prepend}",
    CELL_EDGE: r"[|\t]",
    _ENDS_UNSPACED: r"[。！？｡，、；：」』।॥።။។]",
}
_compiled = cache(regex.compile)
DELIMITERS = frozenset(",;/|&")

_GRAPHEME = regex.compile(r"\X")
_SPACELESS = regex.compile(r"[^\s\x1c-\x1f]+")
_LONGEST_STEP = 512  # `\X` is quadratic on a run of flags.


def _describe(character: str) -> int:
    matches = (trait for trait, pattern in _PATTERNS.items() if _compiled(pattern).match(character))
    return sum(matches) | SPACE * character.isspace()


TRAITS = CharacterTable(_describe)


class Words(NamedTuple):
    """A text's words. In Chinese and Japanese, each character counts as one."""

    starts: Ints
    ends: Ints
    first: Ints  # the traits of the first character
    last: Ints  # those of the last, closing quotes and brackets aside
    line_ends: Ints  # how many come before the word, up to 2
    cell_edges: Ints  # the positions of the text's pipes and tabs


def find_words(text: str) -> Words:
    """Find the words of a text."""
    words = Words(*scan_blocks(_scan, text))
    following = locate(words.starts, np.sort(words.line_ends))
    line_ends = np.zeros(len(words.starts) + 1, np.uint8)
    line_ends[following] = 1
    line_ends[following[1:][following[1:] == following[:-1]]] = 2
    return words._replace(line_ends=line_ends[:-1])


def divide_words(text: str, words: Words, offsets: list[int]) -> Words:
    """Let a word start at each of these ascending offsets too."""
    inner = np.array([at for at in offsets if not text[at - 1].isspace()], np.int64)
    inner = inner[~np.isin(inner, words.starts)]
    holders = locate(words.starts, inner) - 1
    return Words(
        np.insert(words.starts, holders + 1, inner),
        np.insert(words.ends, holders, inner),
        np.insert(words.first, holders + 1, 0),
        np.insert(words.last, holders, 0),
        np.insert(words.line_ends, holders + 1, 0),
        words.cell_edges,
    )


def _scan(text: str, offset: int) -> Words:
    """Scan one block. Its `line_ends` are positions still, since a gap can span two blocks."""
    points = code_points(f"\t{text}\t")
    traits = TRAITS[points]
    before, after = traits[:-1], traits[1:]
    solid = traits & SPACE == 0
    opens, closes = solid[1:] > solid[:-1], solid[1:] < solid[:-1]
    present = np.bitwise_or.reduce(traits)
    if present & (UNSPACED | _ENDS_UNSPACED):
        apart = (before & (UNSPACED | _ENDS_UNSPACED) | after & UNSPACED) != 0
        apart[1:] |= (before[:-1] & _ENDS_UNSPACED != 0) & (before[1:] & CLOSER != 0)
        apart &= before & (SPACE | OPENER | JOINS_RIGHT) == 0
        apart &= after & (SPACE | STOP | PAUSE | CLOSER | JOINS_LEFT) == 0
        opens |= apart
        closes |= apart
    starts, ends = np.flatnonzero(opens), np.flatnonzero(closes)

    breaks = np.flatnonzero(traits & LINE_END != 0)
    breaks = breaks[(points[breaks] != ord("\r")) | (points[breaks + 1] != ord("\n"))]
    is_paragraph_end = (points[breaks] == 0x2029) | (points[breaks] == ord("\f"))
    breaks = np.concatenate((breaks, breaks[is_paragraph_end])) - 1

    if present & (JOINS_LEFT | JOINS_RIGHT) and len(starts):
        # A space and the accent after it are one grapheme, which ties the words around it.
        tied = (after[starts[1:]] & JOINS_LEFT != 0) | (before[ends[:-1]] & JOINS_RIGHT != 0)
        in_order = np.sort(breaks)
        tied &= locate(in_order, ends[:-1]) == locate(in_order, starts[1:])
        starts, ends = (
            starts[np.concatenate(([True], ~tied))],
            ends[np.concatenate((~tied, [True]))],
        )

    last = before[ends]
    quoted = np.flatnonzero(last & (CLOSER | OPENER) != 0)  # German closes with an opening quote.
    for back in (1, 2, 3):
        quoted = quoted[ends[quoted] - back > starts[quoted]]
        last[quoted] = before[ends[quoted] - back]
        quoted = quoted[last[quoted] & (CLOSER | OPENER) != 0]
    return Words(
        (starts + offset).astype(np.int32),
        (ends + offset).astype(np.int32),
        after[starts],
        last,
        breaks + offset,
        np.flatnonzero(after[:-1] & CELL_EDGE != 0) + offset,
    )


def divide_word(text: str, start: int, end: int, step: int) -> list[tuple[int, int]]:
    """Return spans of about `step` characters that cover a word; one span for one grapheme."""
    cuts = list(_cuts(text, start, end, max(1, min(step, _LONGEST_STEP))))
    if cuts:
        return list(zip([start, *cuts], [*cuts, end], strict=True))
    # Only an accented space is left to part at, which trimming then breaks.
    return [found.span() for found in _SPACELESS.finditer(text, start, end)]


def _cuts(text: str, start: int, end: int, step: int) -> Iterator[int]:
    reach = step
    while True:
        stop = min(end, start + reach + 1)
        # The window's last grapheme may be cut short, so its end is no boundary.
        edges = list(accumulate(map(len, _GRAPHEME.findall(text[start:stop])), initial=start))[1:-1]
        clean = (at for at in reversed(edges) if not (text[at].isspace() or text[at - 1].isspace()))
        cut = next(clean, None)
        if cut is not None:
            if text[cut - 1] not in DELIMITERS and not DELIMITERS.isdisjoint(text[start:cut]):
                cut = next((at for at in clean if text[at - 1] in DELIMITERS), cut)
            yield cut
            start, reach = cut, step
            if end - start <= step:
                return
        elif stop == end:
            return
        else:
            reach *= 2
