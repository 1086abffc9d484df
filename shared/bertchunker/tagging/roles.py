"""What each word may do in a tag: by a network in eight languages, and by rules in the others."""

import re
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Bools, Floats, Ints
from bertchunker.tagging import parts_of_speech as pos
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.background import salience
from bertchunker.tagging.parts_of_speech import CAPITAL, CASELESS, DIGIT, SIGN, SMALL
from bertchunker.tagging.stop_lists import (
    CODE_WORDS,
    EMPTY_NOUNS,
    MONTHS,
    NUMBERED_THINGS,
    WEEKDAYS,
    stop_list,
)
from bertchunker.tagging.tokens import (
    CODE,
    COLON,
    ELIDING,
    HEADING,
    INLINE_CODE,
    STOP,
    following,
    preceding,
)
from bertchunker.tagging.word_rules import guess_by_rules

# `candidates.py` writes its patterns in these letters.
LETTERS = "-NPALTC"
OUTSIDE, NOUN, NAME, ADJECTIVE, LINK, ARTICLE, CODE_WORD = range(len(LETTERS))

_LINKS = {
    "en": "of",
    "es": "de del",
    "fr": "de d du des",
    "it": "di d del dell dello della dei degli delle",
    "nl": "van",
    "pt": "de do da dos das",
}
_ARTICLES = {"es": "la los las", "fr": "la l", "nl": "de der den"}
_ROLES = np.array([OUTSIDE, NOUN, NAME, ADJECTIVE, OUTSIDE, OUTSIDE, OUTSIDE], np.uint8)
_OTHER_SCRIPTS = "ar bg bn el fa gu he hi ja ko mk ru ta uk ur zh".split()
_GENITIVES = "ого", "его", "ой", "ей", "ых", "их"
_NAMED = np.float32(0.8)  # the least certainty of a name
_RARE = 0.5
_LONGEST_WORD = 40
_NO_WORD = re.compile(
    r"www\..*|[a-z\d.-]+\.(?:com|org|net|io|gov|edu|dev|de|fr|ru|uk)|(?i:.*n['’]t)"  # a site
    r"|(?=.*\d)(?i:(?:0x)?[\da-f-]{7,})|(?=.{12})(?:\D*\d+[^\d.]){3}.*|sha\d+-.*"  # a hash
    r"|[\d.-]+[^\W\dA-Z]{0,4}|v\d[\d.x-]*|(?:[a-z]\.)+[a-z]"  # 10th, 5ms, v1.2, e.g
)


class Roles(NamedTuple):
    """One array per property of a text's words."""

    roles: Ints
    certainty: Floats
    plainness: Floats
    rarity: Floats
    burstiness: Floats
    opens_sentence: Bools
    goes_on: Bools  # It may continue a phrase from the word before.


def find_word_roles(analysis: Analysis) -> Roles:
    """Return the role of each word, and what else the ranking asks about it."""
    tokens, language = analysis.tokens, analysis.language
    rarity, burstiness = salience(analysis.keys, language)
    opens = tokens.opens_line | (tokens.first_marks[:-1] == STOP) | (tokens.last_marks[:-1] == STOP)
    is_capital = (analysis.shapes.first == CAPITAL)[tokens.ids]
    is_stop = analysis.among(stop_list(language))
    if language in pos.MODELLED and len(tokens.ids):
        guesses = pos.guess_parts(tokens, analysis.words, analysis.shapes, language)
        roles = _by_network(analysis, guesses, is_stop[tokens.ids], is_capital, opens)
        certainty, plainness = np.maximum(guesses.certainty, _NAMED * (roles == NAME)), guesses[2]
    else:
        nouns, certainty = guess_by_rules(analysis, is_stop, rarity)
        roles = np.where(nouns & is_capital & ~opens, NAME, nouns * NOUN).astype(np.uint8)
        plainness = np.zeros(len(roles), np.float32)

    is_inline, is_code = tokens.zones & INLINE_CODE != 0, tokens.zones & CODE != 0
    is_prose = ~is_inline & ~is_code
    roles[is_inline], roles[is_code], certainty[~is_prose] = NAME, CODE_WORD, 1
    if not is_prose.all():
        roles[~is_prose & (is_stop | analysis.among(CODE_WORDS | stop_list("en")))[tokens.ids]] = 0
    roles *= _is_usable(analysis)[tokens.ids] & ~_is_label(analysis, rarity, is_capital & ~opens)
    if language != "en":
        roles[is_prose & _is_quoted_english(analysis, rarity, is_capital, opens)] = OUTSIDE
    for role, lists in (LINK, _LINKS), (ARTICLE, _ARTICLES):
        if language in lists:
            is_listed = analysis.among(frozenset(lists[language].split()))[tokens.ids]
            roles[is_listed & is_prose & ((roles == OUTSIDE) | ~is_capital)] = role
    if language == "fr":  # "mise à jour", but not "visite à Berlin"
        is_between = preceding(roles == NOUN) & following(roles == NOUN)
        roles[is_between & analysis.among(frozenset("à"))[tokens.ids]] = LINK
    goes_on = _goes_on(analysis, roles, plainness)
    return Roles(
        roles, certainty, plainness, rarity[tokens.ids], burstiness[tokens.ids], opens, goes_on
    )


def _by_network(
    analysis: Analysis, guesses: pos.Guesses, is_stop: Bools, is_capital: Bools, opens: Bools
) -> Ints:
    """Turn parts of speech into roles, and mend them where the spelling says more."""
    tokens, language, shapes, parts = (
        analysis.tokens,
        analysis.language,
        analysis.shapes,
        guesses.parts,
    )
    roles = _ROLES.take(parts)
    is_acronym = shapes.is_acronym[tokens.ids]
    before_capital = following(is_capital & tokens.joined)
    # Outside English, the stop lists hold nouns, so the network has the last word.
    is_kept = (roles == NOUN) & (is_acronym if language == "en" else guesses.certainty > _NAMED)
    is_kept |= (roles == NAME) & is_capital & (~opens | is_acronym)
    is_kept |= (roles == ADJECTIVE) & is_capital & before_capital & ~opens  # "New York"
    roles[is_stop & ~is_kept] = OUTSIDE
    # No verb or number looks like "GPT-4", "C++" or "Node.js".
    is_odd = is_capital & (shapes.rest & (DIGIT | SIGN) != 0)[tokens.ids]
    roles[is_odd & ((roles == OUTSIDE) | ~following(tokens.joined))] = NAME

    # Capitalised neighbours are one name, as "Red Hat" is in any language.
    is_telling = is_capital & (tokens.zones & HEADING == 0)
    is_open = (roles != OUTSIDE) | ~opens & ((parts == pos.VERB) | (parts == pos.FOREIGN))
    may_be = is_telling & is_open & (~opens | (roles != NOUN))
    pairs = may_be & following(may_be & tokens.joined)
    if language == "de":  # Every noun has a capital, and a title may stand before a name.
        pairs &= (roles == NAME) | following(roles == OUTSIDE)
    elif language == "en":  # Elsewhere such a noun may lead a phrase: "Cour de cassation".
        roles[is_telling & ~opens & (roles == NOUN) & preceding(roles == OUTSIDE)] = NAME
    if language in ("de", "ru"):
        pairs &= roles != ADJECTIVE
    roles[pairs | preceding(pairs)] = NAME
    return roles


def _is_label(analysis: Analysis, rarity: Floats, is_name: Bools) -> Bools:
    """Find common words that only label or date something: "Default:", "Figure 2", "3 May"."""
    tokens = analysis.tokens
    is_key = tokens.opens_line & (tokens.first_marks[1:] == COLON) & (tokens.zones == 0)
    is_label: Bools = is_key & (rarity < _RARE)[tokens.ids]
    is_number = (analysis.shapes.first == DIGIT)[tokens.ids]
    before_number = following(is_number & tokens.joined)
    is_label |= before_number & analysis.among(NUMBERED_THINGS)[tokens.ids]
    is_label |= (before_number | preceding(is_number)) & analysis.among(MONTHS)[tokens.ids]
    in_name = tokens.joined & preceding(is_name) | following(is_name & tokens.joined)
    return is_label | analysis.among(WEEKDAYS)[tokens.ids] & ~in_name


def _is_quoted_english(
    analysis: Analysis, rarity: Floats, is_capital: Bools, opens: Bools
) -> Bools:
    """Find English grammar in another language: "the", but not the French "car" or "or"."""
    tokens = analysis.tokens
    is_stop = analysis.among(stop_list("en")) & ~analysis.shapes.is_acronym & (rarity > _RARE / 2)
    is_quoted: Bools = is_stop[tokens.ids] & ~(is_capital & following(is_capital & tokens.joined))
    if analysis.language in _OTHER_SCRIPTS:  # A lone "apt" is a name, and a run of such words not.
        is_latin = np.array([word.isascii() for word in analysis.words], bool)[tokens.ids]
        runs_on = is_latin & ~is_capital & tokens.joined & preceding(is_latin)
        is_quoted |= runs_on | following(runs_on) & (opens | ~is_capital)
    return is_quoted


def _goes_on(analysis: Analysis, roles: Ints, plainness: Floats) -> Bools:
    tokens = analysis.tokens
    goes_on: Bools = tokens.joined & (roles != OUTSIDE)
    if analysis.language in ELIDING:
        goes_on |= tokens.after_apostrophe() & (roles != OUTSIDE)
    elif analysis.language == "ru":  # Only a genitive goes with the noun before it.
        is_genitive = np.array([word.endswith(_GENITIVES) for word in analysis.words], bool)
        is_apart = np.where(roles == ADJECTIVE, ~is_genitive[tokens.ids], plainness > 0)
        goes_on &= ~(is_apart & (roles != NAME) & preceding(roles == NOUN))
    return goes_on


def _is_usable(analysis: Analysis) -> Bools:
    """Tell the distinct words from numbers, hashes, the names of sites and the like."""
    first, rest, lengths = analysis.shapes
    kinds = first | rest
    usable: Bools = (lengths > 1) & (lengths <= _LONGEST_WORD)
    usable &= kinds & (SMALL | CAPITAL | CASELESS) != 0
    usable &= ~analysis.among(EMPTY_NOUNS.get(analysis.language, frozenset()) | {"foo"})
    odd = np.flatnonzero(usable & (kinds & (DIGIT | SIGN) != 0))
    spellings = analysis.tokens.spellings
    usable[odd] = [not _NO_WORD.fullmatch(spellings[index]) for index in odd.tolist()]
    return usable
