"""Line ends that are no breaks: those of hard-wrapped text, as from a PDF."""

import numpy as np

from bertchunker.support.arrays import Bools, Ints
from bertchunker.text.lines import Lines
from bertchunker.text.words import LETTER, LOWER, UPPER, Words

_NARROWEST, _WIDEST = 16, 200
_NARROWEST_WITHOUT_EVIDENCE = 45
_FULL_SHARE = 0.85
_NEARBY = 3  # lines
_ITEM_REACH = 9
_LABEL_WORDS = 3


def find_wraps(
    text: str, words: Words, lines: Lines, is_prose: Bools, is_item: Bools, after_stop: Bools
) -> Bools:
    """Find the lines that were started only because the line before was full."""
    may_wrap = is_prose & lines.previous(is_prose) & ~lines.after_blank
    if not may_wrap.any():
        return may_wrap
    margins = _margins(lines, may_wrap | lines.next(may_wrap))
    needed = _width_with_first_word(words, lines)
    may_wrap &= needed >= _NARROWEST
    after_full_line = may_wrap & (needed >= _FULL_SHARE * margins) & (margins <= _WIDEST)

    unfinished = ~after_stop & ~is_item
    runs_on = unfinished & (lines.opening & LOWER != 0)
    in_wrapped_text = lines.any_between(after_full_line & runs_on, -_NEARBY, _NEARBY)
    looks_wrapped = unfinished & (needed >= _NARROWEST_WITHOUT_EVIDENCE)
    looks_wrapped &= ~_opens_with_label(text, words, lines, after_full_line & ~in_wrapped_text)
    is_real_item = is_item & ~_is_chance_item(lines, is_item)
    # With case around it, a small letter shows that the sentence goes on, full line or not.
    is_cased = lines.any_between(lines.opening & UPPER != 0, -_NEARBY, _NEARBY)
    wraps: Bools = after_full_line & ((in_wrapped_text & ~is_real_item) | looks_wrapped)
    wraps |= may_wrap & runs_on & is_cased
    return wraps


def _margins(lines: Lines, in_paragraph: Bools) -> Ints:
    """Return the width of the widest line of a paragraph near each line."""
    widths = lines.widths * in_paragraph
    margins: Ints = widths.copy()
    for step in range(1, _NEARBY + 1):
        same_text = lines.owners[step:] == lines.owners[:-step]
        np.maximum(margins[step:], widths[:-step] * same_text, out=margins[step:])
        np.maximum(margins[:-step], widths[step:] * same_text, out=margins[:-step])
    return margins


def _width_with_first_word(words: Words, lines: Lines) -> Ints:
    """Return how wide the line before each would be, had it taken one more word."""
    widths: Ints = np.roll(lines.widths, 1) + 1 + words.ends[lines.firsts] - lines.starts
    return widths


def _opens_with_label(text: str, words: Words, lines: Lines, asked: Bools) -> Bools:
    """Find the lines that start as "Speaker B:" or "Key:" do, among those asked about."""
    labelled = np.zeros(len(asked), bool)
    for word in range(_LABEL_WORDS):
        ends = words.ends[np.minimum(lines.firsts + word, lines.lasts)[asked]]
        labelled[asked] |= np.array([text[end - 1] in ":：" for end in ends.tolist()], bool)
    return labelled


def _is_chance_item(lines: Lines, is_item: Bools) -> Bools:
    """A dash or a number can land at the start of a wrapped line, far from any list."""
    in_list = lines.any_between(is_item, 1, _ITEM_REACH) | lines.any_between(
        is_item, -_ITEM_REACH, -1
    )
    chance: Bools = ~in_list & lines.previous(lines.closing & LETTER != 0)
    return chance
