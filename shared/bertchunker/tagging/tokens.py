"""A text as the words that tags are made of."""

import html
import re
import unicodedata
from itertools import count
from typing import Final, NamedTuple

import numpy as np
import regex

from bertchunker.support.arrays import Bools, Ints, ranges, running_total, slices
from bertchunker.text.characters import CharacterTable, code_points

# What the layout says of a character, as flags.
HEADING, INLINE_CODE, CODE, HIDDEN, WRAPPED = (1 << bit for bit in range(5))

# The punctuation that the parts of speech are told by. Other marks count as the last.
MARKS: Final = (
    ".!?…。",
    ",，、",
    ":",
    ";",
    "(",
    ")",
    '"“”„«»',
    "'’‘",
    "-–—",
    "/",
    "%",
    "$€£",
    "&",
    "",
)
STOP, COMMA, COLON, QUOTE, APOSTROPHE, DASH = 1, 2, 3, 7, 8, 9
ELIDING: Final = "fr", "it", "ca"  # These languages write "l'eau".

_SCRIPT, _ALPHABETIC, _HAN = 7, 1, 2
_UPPER, _SMALL, _JOINER, _LINE_END, _SIGN = (8 << bit for bit in range(5))
_SCRIPTS = {
    _HAN: r"[\p{Han}々](?<=\p{L})",
    3: r"[\p{Katakana}ー]",
    4: r"\p{Hiragana}",
    _ALPHABETIC: r"[\p{L}\p{M}\p{N}\u200c\u200d]",
}
_FLAGS = {
    _UPPER: r"\p{Lu}",
    _SMALL: r"[a-z0-9]",
    _JOINER: r"[-‐‑&'’_./+#]",
    _LINE_END: r"[\n\r\v\f\x85\u2028\u2029]",
}
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}ー]")
_NEITHER = np.zeros(1, bool)
_SILENT = "*_`[]\ufeff"  # markup that parts two words, and tells nothing about them
_PARTICLE = re.compile(
    r"(?<=\w\w)(?:들?(?:에서|에게|으로|부터|까지|에|로|와|과)[는도의]?|들?[은을를이가의]|들|입니다"
    r"|(?<![하되있없지다라가오보려시치리르드주우기])는|(?<=[a-zA-Z])[가-힣]+)(?= )"
)
_ESCAPE = re.compile(r"&(?:[A-Za-z]\w{1,9}|#\d{1,7}|#[xX][\da-fA-F]{1,6});|\\[_&]|\xad")


def _describe(character: str) -> int:
    """Return a character's script and flags, and above them its number among `MARKS`."""
    script = next((code for code, test in _SCRIPTS.items() if regex.match(test, character)), 0)
    traits = script + sum(flag for flag, test in _FLAGS.items() if regex.match(test, character))
    if script or character.isspace():
        return traits
    mark = next((n for n, marks in enumerate(MARKS, 1) if character in marks), len(MARKS))
    return traits | _SIGN | (character not in _SILENT) * mark << 8


_TRAITS = CharacterTable(_describe)
_STANDS_ALONE = CharacterTable(lambda character: bool(_UNSPACED.match(character)))


class Tokens(NamedTuple):
    """A text's words, as one array per property."""

    starts: Ints
    ends: Ints
    ids: Ints  # the index of each word in `spellings`
    spellings: list[str]  # the distinct words
    zones: Ints  # the layout's flags
    joined: Bools  # only a space parts it from the word before
    opens_line: Bools  # after a line end that is no mere wrap
    first_marks: Ints  # the first of `MARKS` before each word and after the last, from 1; or 0
    last_marks: Ints  # the last of them

    def after_apostrophe(self) -> Bools:
        """Tell the words that only an apostrophe parts from the one before."""
        is_close = self.starts - np.append(-2, self.ends)[:-1] == 1
        after: Bools = is_close & (self.last_marks[:-1] == APOSTROPHE)
        return after


def following(flags: Bools) -> Bools:
    """Return for each word the flag of the next."""
    return np.concatenate((flags, _NEITHER))[1:]


def preceding(flags: Bools) -> Bools:
    """Return for each word the flag of the one before."""
    return np.concatenate((_NEITHER, flags))[:-1]


def unescaped(text: str) -> str:
    """Return a text without its HTML entities, Markdown escapes and soft hyphens."""
    return _ESCAPE.sub(_unescape, text)


def _unescape(found: re.Match[str]) -> str:
    return html.unescape(found[0]).strip("\\\xad")


def tokenise(text: str, language: str, zones: Ints | None = None, atoms: bool = False) -> Tokens:
    """Find the words of a text.

    Args:
        text: Any text.
        language: Its code.
        zones: The layout's flags for each character. `HIDDEN` ones are part of no word.
        atoms: Take compounds such as "Falcon-based" apart, and scripts without spaces into letters.
    """
    points = code_points(f"\n\n{text}\n\n\n")
    if zones is not None:
        points[2:-3][zones & HIDDEN != 0] = ord("*")
    origins = None
    if "&" in text or "\\" in text or "\xad" in text:
        points, origins = _decode(text, points)
    traits = _TRAITS[points]
    scripts = traits.astype(np.uint8) & _SCRIPT
    scripts[_inner_marks(points, traits, language, atoms)] = _ALPHABETIC

    edges = scripts[1:] != scripts[:-1]
    if atoms and not text.isascii():
        alone = _STANDS_ALONE[points] & 1 != 0
        edges |= alone[1:] | alone[:-1]
    elif language != "ja" and not text.isascii() and (is_han := scripts == _HAN).any():
        edges[_chinese_words(points, is_han) - 1] = True
    if language == "ko" and not atoms:
        edges[_korean_particles(np.where(scripts != 0, points, 32)) - 1] = True
    cuts = np.flatnonzero(edges) + 1
    opening = np.flatnonzero(scripts[cuts] != 0)
    starts: Ints = cuts[opening]
    ends: Ints = cuts[opening + 1]
    ids, spellings = _spell(points, scripts, starts, ends)

    signs = np.flatnonzero(traits & (_SIGN | _LINE_END) != 0)
    signs = signs[
        (scripts[signs] == 0)
        & ((points[signs] != 13) | (points[1:].take(signs, mode="clip") != 10))
    ]
    gaps = _Gaps(traits[signs], starts.searchsorted(signs), len(starts))
    widths = starts - np.append(0, ends)[:-1]
    is_spaced = (widths == 0) | (widths == 1) & (points[starts - 1] != ord("\t"))
    is_small = traits[starts] & _UPPER == 0
    if origins is not None:
        starts, ends = origins[starts], origins[ends]
    starts, ends = starts - 2, ends - 2
    flags = np.zeros(len(starts), np.uint8) if zones is None else zones[starts]
    opens_line = gaps.line_openers(is_small, flags)
    joined = ~opens_line & ~gaps.has_sign[:-1] & (is_spaced | (gaps.line_ends[:-1] > 0))
    return Tokens(starts, ends, ids, spellings, flags, joined, opens_line, gaps.first, gaps.last)


def _decode(text: str, points: Ints) -> tuple[Ints, Ints]:
    """Return the code points with each escape resolved, and where each of them was."""
    points, kept = points.copy(), np.ones(len(points), bool)
    for found in _ESCAPE.finditer(text):
        start, character = found.start() + 2, _unescape(found)
        if len(character) < 2 and points[start] != ord("*"):
            points[start] = ord(character or " ")
            kept[start + len(character) : found.end() + 2] = False
    return points[kept], np.flatnonzero(kept)


def _inner_marks(points: Ints, traits: Ints, language: str, atoms: bool) -> Ints:
    """Find the marks that are part of a name: GPT-4, S&P, snake_case, Node.js, TCP/IP, C++, C#."""
    at = np.flatnonzero(traits & _JOINER != 0)
    at = at[traits[at - 1] & _SCRIPT == _ALPHABETIC]
    mark, following, before, after = points[at], points[at + 1], traits[at - 1], traits[at + 1]
    stops_soon = traits[at + 2] & _SCRIPT == 0
    pluses = at[(mark == ord("+")) & (following == ord("+")) & stops_soon]
    sharps = at[(mark == ord("#")) & (after & _SCRIPT == 0)]
    is_dot = mark == ord(".")
    if atoms:  # Version 1.2 is no part of 1.2.3.
        joins = is_dot & (following - ord("0") < 10) & (after & _SMALL != 0)
    else:
        is_apostrophe = (mark == ord("'")) | (mark == ord("’"))
        joins = (mark != ord("+")) & (mark != ord("#"))
        joins &= ~is_dot | (after & _SMALL != 0) | (after & _UPPER != 0) & stops_soon
        joins &= (mark != ord("/")) | (before & after & _UPPER != 0)
        # "O'Brien" and "don't" are words, but not "city's" or "l'eau".
        is_whole = (after & _SMALL == 0) | (following == ord("t")) & (points[at - 1] == ord("n"))
        joins &= ~is_apostrophe | is_whole & (language not in ELIDING)
        joins &= after & _SCRIPT == _ALPHABETIC
    return np.concatenate((at[joins], pluses, pluses + 1, sharps))


def _as_text(points: Ints) -> str:
    return points.astype("<u4").tobytes().decode("utf-32-le")


def _chinese_words(points: Ints, is_han: Bools) -> Ints:
    """Return where jieba starts a word."""
    import rjieba

    starts, ends = (np.flatnonzero(is_han[1:] != is_han[:-1]) + 1).reshape(-1, 2).T
    runs = slices(_as_text(np.where(is_han, points, 32)), starts, ends)
    lengths = np.array([len(word) for run in runs for word in rjieba.cut(run)])
    return ranges(starts, ends - starts)[running_total(lengths)[:-1]]


def _korean_particles(letters: Ints) -> Ints:
    """Return where a particle starts that is written with its noun."""
    return np.array([found.start() for found in _PARTICLE.finditer(_as_text(letters))], np.intp)


def _spell(points: Ints, scripts: Ints, starts: Ints, ends: Ints) -> tuple[Ints, list[str]]:
    """Number the distinct words in the order of their first uses."""
    letters = np.where(scripts != 0, points, 32)
    if len(abutting := starts[1:][starts[1:] == ends[:-1]]):
        letters = np.insert(letters, abutting, 32)
    firsts: dict[str, int] = {}
    uses = np.fromiter(map(firsts.setdefault, _as_text(letters).split(), count()), np.intp)
    ids = (uses == np.arange(len(uses))).cumsum()[uses] - 1
    return ids, unicodedata.normalize("NFC", " ".join(firsts)).split()


class _Gaps:
    """What stands before each word, and after the last."""

    def __init__(self, traits: Ints, gaps: Ints, words: int) -> None:
        self.line_ends = np.bincount(gaps[traits & _LINE_END != 0], minlength=words + 1)
        self.has_sign = np.zeros(words + 1, bool)
        self.has_sign[gaps[traits & _SIGN != 0]] = True
        marks = traits >> 8 & 0x1F
        gaps, marks = gaps[marks != 0], marks[marks != 0]
        self.first, self.last = np.zeros((2, words + 1), np.intp)
        self.first[gaps[::-1]], self.last[gaps] = marks[::-1], marks

    def line_openers(self, is_small: Bools, zones: Ints) -> Bools:
        """Tell the words after a line end at which the sentence does not just go on."""
        breaks = self.line_ends > 0
        is_alone = breaks[:-1] & breaks[1:]
        is_listed = is_alone & preceding(is_alone) & ~self.has_sign[1:]  # a word a line
        after_prose = preceding(zones & (HEADING | CODE) == 0)
        is_unfinished = ~self.has_sign[:-1] | (self.last[:-1] == COMMA)
        runs_on = is_small & after_prose & is_unfinished & ~is_listed | (zones & WRAPPED != 0)
        opens: Bools = breaks[:-1] & ~(runs_on & (self.line_ends[:-1] == 1) & (zones & CODE == 0))
        return opens
