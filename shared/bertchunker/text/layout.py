"""What each line is, and so what kind of place each word starts."""

from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Bools, Ints, any_nearby, locate, slices
from bertchunker.text.kinds import Kind
from bertchunker.text.markup import Markup, read_markup
from bertchunker.text.sentences import find_sentences
from bertchunker.text.words import DIGIT, LETTER, LOWER, PAUSE, STOP, UNSPACED, UPPER, Words

_WRAP_WIDTHS = 16, 200
_WRAP_WIDTH_WITHOUT_EVIDENCE = 45
_LONGEST_PLAIN_HEADING = 80
_LONGEST_TITLE = 300  # Every chunk under a heading repeats its title.
_NEARBY_LINES = 3


class Heading(NamedTuple):
    """A heading, which spans `start` to `end` of the text with its marks."""

    start: int
    end: int
    level: int
    title: str


def read_layout(text: str, words: Words) -> tuple[Ints, list[Heading]]:
    """Return the `Kind` of each word's start, and the headings."""
    kinds = np.full(len(words.starts), Kind.WORD, np.uint8)
    if not len(kinds):
        return kinds, []
    kinds[1:][words.starts[1:] == words.ends[:-1]] = Kind.LETTER
    kinds[1:][words.last[:-1] & PAUSE != 0] = Kind.CLAUSE
    sentences = find_sentences(text, words)
    kinds[sentences] = Kind.SENTENCE

    lines = _Lines(text, words, kinds)
    is_whole = lines.is_code | lines.is_row | lines.is_heading
    kinds[sentences[is_whole[locate(lines.firsts, sentences + 1) - 1]]] = Kind.INNER_SENTENCE
    kinds[lines.firsts] = lines.kinds()
    return kinds, lines.headings


def _previous(flags: Bools) -> Bools:
    return np.concatenate(([False], flags[:-1]))


def _next(flags: Bools) -> Bools:
    return np.concatenate((flags[1:], [False]))


class _Lines:
    """The lines that are not blank, as one array per property."""

    def __init__(self, text: str, words: Words, word_kinds: Ints) -> None:
        self.text = text
        self.firsts = np.concatenate(([0], np.flatnonzero(words.line_ends[1:]) + 1))
        lasts = np.concatenate((self.firsts[1:], [len(words.starts)])) - 1
        self.starts, self.ends = words.starts[self.firsts], words.ends[lasts]
        self.opening, self.closing = words.first[self.firsts], words.last[lasts]
        self.widths = (self.ends - self.starts) << (self.closing & UNSPACED != 0)
        self.after_blank = words.line_ends[self.firsts] > 1
        self.after_blank[0] = True
        self.after_stop = word_kinds[self.firsts] == Kind.SENTENCE

        marked = np.flatnonzero(
            (self.opening & LETTER == 0) | (words.ends[self.firsts] - self.starts == 2)
        )
        texts = slices(text, self.starts[marked], self.ends[marked])
        markup = read_markup(zip(marked.tolist(), texts, strict=True))
        self.is_code, self.opens_code = self._flags([]), self._flags([])
        for first, last in markup.fences:
            self.is_code[first : last + 1] = self.opens_code[first] = True
        self.is_item = self._flags(markup.items)
        self.is_table_rule = self._flags(markup.table_rules)
        self.is_row = self._find_rows(words.cell_edges) & ~self._flags(list(markup.headings))
        self.is_underline = self._flags([])
        titles = markup.headings | self._underlined_headings(markup)
        self.is_marked_heading = self._flags(list(titles))
        self.is_wrapped = self._find_wraps(words, lasts, self._flags(list(markup.underlines)))
        self.is_plain_heading = self._find_plain_headings()
        self.is_heading = self.is_marked_heading | self.is_plain_heading
        # Where the author marked headings, a short line is more likely a caption than a level.
        if not titles:
            plain = np.flatnonzero(self.is_plain_heading).tolist()
            titles = {line: (1, self._text(line)) for line in plain}
        last_lines = np.arange(len(self.firsts)) + _next(self.is_underline)
        self.headings = [
            Heading(
                int(self.starts[line]),
                int(self.ends[last_lines[line]]),
                level,
                title[:_LONGEST_TITLE],
            )
            for line, (level, title) in sorted(titles.items())
        ]

    def _flags(self, lines: list[int]) -> Bools:
        flags = np.zeros(len(self.firsts), bool)
        flags[lines] = True
        return flags

    def _text(self, line: int) -> str:
        return self.text[self.starts[line] : self.ends[line]]

    def _find_rows(self, cell_edges: Ints) -> Bools:
        has_cells = locate(cell_edges, self.starts) < locate(cell_edges, self.ends)
        has_cells &= ~self.is_code
        continues = has_cells & _previous(has_cells) & ~self.after_blank
        return continues | _next(continues)

    def _underlined_headings(self, markup: Markup) -> dict[int, tuple[int, str]]:
        can_be_title = self.after_blank & ~(self.is_code | self.is_item | self.is_row)
        titles = {}
        for line, level in markup.underlines.items():
            is_marked = line - 1 in markup.headings or line - 1 in markup.underlines
            if not self.after_blank[line] and can_be_title[line - 1] and not is_marked:
                titles[line - 1] = level, self._text(line - 1)
                self.is_underline[line] = True
        return titles

    def _find_wraps(self, words: Words, lasts: Ints, is_rule: Bools) -> Bools:
        """Find the lines that were started only because the line before was full."""
        is_prose = ~(self.is_code | self.is_row | self.is_marked_heading | is_rule)
        may_wrap = is_prose & _previous(is_prose) & ~self.after_blank
        if not may_wrap.any():
            return may_wrap
        lines = np.arange(len(self.firsts))
        around = lines[:, None] + np.arange(-_NEARBY_LINES, _NEARBY_LINES + 1)
        margins = (self.widths * (may_wrap | _next(may_wrap))).take(around, mode="clip").max(axis=1)
        needed = self.widths[lines - 1] + 1 + words.ends[self.firsts] - self.starts
        may_wrap &= needed >= _WRAP_WIDTHS[0]
        is_full = may_wrap & (needed >= 0.85 * margins) & (margins <= _WRAP_WIDTHS[1])

        unfinished = ~self.after_stop & ~self.is_item
        runs_on = unfinished & (self.opening & LOWER != 0)
        in_wrapped_text = any_nearby(is_full & runs_on, lines, _NEARBY_LINES)
        # "Speaker B:" or "Key:" starts a line of its own.
        labelled = np.zeros(len(lines), bool)
        for word in range(3):
            ends = words.ends[np.minimum(self.firsts + word, lasts)[is_full]]
            labelled[is_full] |= np.array(
                [self.text[end - 1] in ":：" for end in ends.tolist()], bool
            )
        looks_wrapped = unfinished & ~labelled & (needed >= _WRAP_WIDTH_WITHOUT_EVIDENCE)
        # A dash or a number can land at the start of a wrapped line by chance.
        lone_item = self.is_item & ~any_nearby(_next(self.is_item), lines + 4, 4)
        lone_item &= ~any_nearby(self.is_item, lines - 5, 4) & _previous(self.closing & LETTER != 0)
        wraps = is_full & ((in_wrapped_text & (~self.is_item | lone_item)) | looks_wrapped)
        # With case around it, a small letter shows that the sentence goes on, full line or not.
        is_cased = any_nearby(self.opening & UPPER != 0, lines, _NEARBY_LINES)
        result: Bools = wraps | (may_wrap & runs_on & is_cased)
        return result

    def _find_plain_headings(self) -> Bools:
        """Find short unpunctuated lines between a finished paragraph and a longer text."""
        is_plain = ~(self.is_code | self.is_row | self.is_marked_heading | self.is_underline)
        is_short = is_plain & (self.widths <= _LONGEST_PLAIN_HEADING) & ~_next(self.is_wrapped)
        is_short &= (self.opening & (LETTER | DIGIT) != 0) & (self.opening & LOWER == 0)
        is_short &= self.closing & (STOP | PAUSE) == 0
        is_short &= ~self.is_item | (
            self.after_blank & ~_previous(self.is_item) & ~_next(self.is_item)
        )
        is_text = is_plain & ~is_short & (self.opening & LOWER == 0)
        starts_block = self.after_blank | self.after_stop
        titles: Bools = is_short & (_next(is_text) | _next(is_short & _next(is_text)))
        titles &= starts_block | _previous(titles & starts_block)
        for line in np.flatnonzero(titles).tolist():
            title = self._text(line)
            is_turn = not self.after_blank[line] and ": " in title
            titles[line] = not is_turn and any(map(str.isalpha, title))
        return titles

    def kinds(self) -> Ints:
        """Return the `Kind` of each line's start. Later rules override earlier ones."""
        kinds = np.full(len(self.firsts), Kind.LINE, np.uint8)
        kinds[self.is_item] = Kind.ITEM
        kinds[self.is_row & _previous(self.is_row)] = Kind.ROW
        kinds[self.is_wrapped] = Kind.WRAP
        kinds[self.is_wrapped & self.after_stop] = Kind.SENTENCE
        kinds[self.after_blank & ~self.is_item] = Kind.PARAGRAPH
        kinds[self.is_code] = Kind.CODE_LINE
        kinds[self.is_code & self.after_blank] = Kind.CODE_PARAGRAPH
        kinds[self.opens_code] = Kind.CODE
        kinds[self.is_plain_heading] = Kind.PLAIN_HEADING
        kinds[self.is_marked_heading] = Kind.HEADING
        under_title = _previous(self.is_heading | self.is_underline)
        under_title &= ~(self.is_marked_heading & _previous(self.is_plain_heading))
        under_header = self.is_row & (self.is_table_rule | _previous(self.is_table_rule))
        kinds[under_title | (under_header & ~self.after_blank)] = Kind.UNDER_HEADING
        kinds[self.is_underline] = Kind.CODE_LINE
        return kinds
