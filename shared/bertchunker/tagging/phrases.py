"""The noun phrases of a text, by each language's patterns."""

import re
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Bools, Ints
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.hashing import MIXER
from bertchunker.tagging.roles import ADJECTIVE, LETTERS, LINK, NAME, NOUN, OUTSIDE, Roles
from bertchunker.tagging.tokens import HEADING, INLINE_CODE, following, preceding

LONGEST = 5

# N is a noun, P a name, A an adjective, L a link such as "of", T an article and C a word of code.
# The first pattern is a phrase wherever it stands, and the second only if its document repeats it.
_ROMANCE = "NA{0,2}|N?P{1,4}|NA?LT?(NA?|P{1,3})|P{1,2}LT?P{1,2}", "AN|NA?N|P{1,2}A|PLT?N"
_PATTERNS = {
    "en": ("[ANP]{0,3}N|[AP]{0,3}P|P{5}|P{1,2}LP{1,2}", "NLN|[ANP]{1,3}P"),
    "de": ("N|A?P{1,4}", "[ANP]N|[NP]P"),
    "nl": ("A?N|A?P{1,4}|P{1,2}(LT?|T)P", "[NP]{2}|NLT?[NP]"),
    "ru": ("A{0,2}N|A?P{1,3}|A?NA?N", "A?NP{1,2}|NNN|PN"),
    **dict.fromkeys(["es", "fr", "it", "pt"], _ROMANCE),
}
_CAUTIOUS = "N|P{1,3}", "[NP]{2}"
_SURE, _IF_REPEATED = 1, 2
_QUESTION_WORDS = frozenset("how why when where what".split())
_ARTICLES = frozenset("a an the".split())


class Spans(NamedTuple):
    """Every run of words that fits a pattern, in the order of their first words."""

    firsts: Ints
    lengths: Ints
    keys: Ints  # a hash of the base forms
    shapes: Ints  # the roles, as the digits of a number in base 8
    is_sure: Bools  # by the first pattern

    @property
    def lasts(self) -> Ints:
        """The last word of each."""
        return self.firsts + self.lengths - 1

    def inside(self, outer: Bools) -> Bools:
        """Tell the runs that lie inside a longer one of those that `outer` marks."""
        stops = self.firsts + self.lengths
        reach = np.zeros(stops.max(initial=0) + 1, np.intp)  # by the first word, from 1
        np.maximum.at(reach, self.firsts[outer] + 1, stops[outer])
        is_inside: Bools = reach[self.firsts + 1] > stops
        return is_inside | (np.maximum.accumulate(reach)[self.firsts] >= stops)


@cache
def letters_of(shape: int) -> str:
    """Return the roles of a run's words in the letters of the patterns."""
    return "".join(LETTERS[int(digit)] for digit in f"{shape:o}")


@cache
def _verdicts(patterns: tuple[str, str]) -> Ints:
    sure, repeated = (re.compile(f"{pattern}|C") for pattern in patterns)
    letters = [letter for letter in LETTERS[1:] if letter in "".join(patterns)]
    digits = str.maketrans(LETTERS, "0123456")
    verdicts = np.zeros(8**LONGEST, np.uint8)
    runs = ("".join(run) for n in range(LONGEST) for run in product(letters, repeat=n + 1))
    for run in ["C", *runs]:
        if (
            verdict := _SURE
            if sure.fullmatch(run)
            else _IF_REPEATED * bool(repeated.fullmatch(run))
        ):
            verdicts[int(run.translate(digits), 8)] = verdict
    return verdicts


def find_spans(analysis: Analysis, words: Roles) -> Spans:
    """Return the runs of words that are noun phrases. None holds only part of a name."""
    tokens, verdicts = analysis.tokens, _verdicts(_PATTERNS.get(analysis.language, _CAUTIOUS))
    roles, goes_on = words.roles, np.append(words.goes_on, False)
    # A heading capitalises any word, and a piece of code is no name in this sense.
    is_name = (roles == NAME) & (tokens.zones & (HEADING | INLINE_CODE) == 0)
    in_name = np.zeros(len(roles) + 1, bool)
    in_name[1:-1] = is_name[:-1] & is_name[1:] & tokens.joined[1:]
    bases = analysis.keys[tokens.ids]

    cannot_end = in_name[1:].copy()
    # An adjective before a noun is that noun's, as in "licence open source".
    cannot_end[:-1] |= (roles[:-1] == ADJECTIVE) & (roles[1:] == NOUN) & tokens.joined[1:]

    if analysis.language == "en":
        cannot_end |= _ends_a_question(analysis, words)

    is_attached = words.goes_on & preceding(
        (roles == LINK) & words.goes_on & preceding(roles == NOUN)
    )

    firsts = np.flatnonzero((roles != OUTSIDE) & ~in_name[:-1])
    shapes, keys = roles[firsts].astype(np.intp), bases[firsts]
    levels = []
    for length in range(1, LONGEST + 1):
        verdict = verdicts[shapes] * ~cannot_end[firsts + length - 1]
        fit = np.flatnonzero(verdict)
        is_sure = verdict[fit] == _SURE
        if length > 2:  # "jour du paquet" is no phrase in "mise à jour du paquet".
            at = firsts[fit]
            is_sure &= ~(is_attached[at] & (roles[at + 1] == LINK))
        levels.append((firsts[fit], np.full(len(fit), length), keys[fit], shapes[fit], is_sure))
        longer = np.flatnonzero(goes_on[firsts + length])
        if not len(longer):
            break
        firsts = firsts[longer]
        shapes = shapes[longer] * 8 + roles[firsts + length]
        keys = (keys[longer] ^ keys[longer] >> np.uint64(31)) * MIXER + bases[firsts + length]

    columns = list(map(np.concatenate, zip(*levels, strict=True)))
    order = columns[0].argsort(kind="stable")
    return Spans(*(column[order] for column in columns))


def _ends_a_question(analysis: Analysis, words: Roles) -> Bools:
    """A clause needs a verb, so in "How encryption works" the last word is one."""
    tokens = analysis.tokens
    in_run = (words.roles != OUTSIDE) & tokens.joined | analysis.among(_ARTICLES)[tokens.ids]
    before_run = np.maximum.accumulate(np.arange(len(in_run)) * ~in_run)
    is_asked = (
        analysis.among(_QUESTION_WORDS)[tokens.ids[before_run]] & tokens.opens_line[before_run]
    )
    ends: Bools = is_asked & preceding(in_run) & ~following(tokens.joined)
    return ends
