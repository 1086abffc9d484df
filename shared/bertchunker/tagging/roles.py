"""What each word may do in a tag: by a network in eight languages, and by rules in the others."""

import re
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Bools, Floats, Ints
from bertchunker.tagging import parts_of_speech as pos
from bertchunker.tagging.background import salience
from bertchunker.tagging.parts_of_speech import CAPITAL, CASELESS, DIGIT, SIGN, SMALL
from bertchunker.tagging.passage import Passage
from bertchunker.tagging.rules import following, guess_by_rules
from bertchunker.tagging.stop_lists import CODE_WORDS, EMPTY_NOUNS, stop_list
from bertchunker.tagging.tokens import CODE, HEADING, INLINE_CODE, STOP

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
_LONGEST_WORD = 40
_NO_WORD = re.compile(
    r"www\..*|[a-z\d.-]+\.(?:com|org|net|io|gov|edu|dev|de|fr|ru|uk)|(?i:.*n['’]t)"  # a site
    r"|(?=.*\d)(?i:(?:0x)?[\da-f-]{7,})|(?=.{12})(?:\D*\d+[^\d.]){3}.*|sha\d+-.*"  # a hash
    r"|[\d.-]+[^\W\dA-Z]{0,4}|v\d[\d.x-]*|(?:[a-z]\.)+[a-z]"  # 10th, 5ms, v1.2, e.g
)


class Roles(NamedTuple):
    """One array per property of a passage's words."""

    roles: Ints
    certainty: Floats
    plainness: Floats
    rarity: Floats
    burstiness: Floats
    opens_sentence: Bools


def find_roles(passage: Passage) -> Roles:
    """Return the role of each word, and what else the ranking asks about it."""
    tokens, language, shapes, ids = (
        passage.tokens,
        passage.language,
        passage.shapes,
        passage.tokens.ids,
    )
    rarity, burstiness = salience(passage.keys, language)
    opens = tokens.opens_line | (tokens.first_marks[:-1] == STOP) | (tokens.last_marks[:-1] == STOP)
    is_capital = (shapes.first == CAPITAL)[ids]
    is_acronym = (shapes.first == CAPITAL) & (shapes.rest & (CAPITAL | SMALL) == CAPITAL)
    is_stop = passage.among(stop_list(language))
    if language in pos.MODELLED and len(ids):
        parts, certainty, plainness = pos.guess_parts(tokens, passage.words, shapes, language)
        roles = _ROLES.take(parts)
        # Outside English, the stop lists hold nouns, so the network has the last word.
        is_kept = (roles == NAME) & is_capital & (~opens | is_acronym[ids])
        is_kept |= (roles == NOUN) & (is_acronym[ids] if language == "en" else certainty > 0.8)
        is_kept |= (
            (roles == ADJECTIVE) & is_capital & following(is_capital & tokens.joined) & ~opens
        )
        roles[is_stop[ids] & ~is_kept] = OUTSIDE
        # No verb or number looks like "GPT-4", "C++" or "Node.js".
        is_odd = (shapes.first == CAPITAL) & (shapes.rest & (DIGIT | SIGN) != 0)
        roles[is_odd[ids] & ((roles == OUTSIDE) | ~following(tokens.joined))] = NAME
        roles[(parts == pos.FOREIGN) & (is_capital | (language == "ru"))] = NAME
        roles = _with_whole_names(passage, roles, parts, is_capital, opens)
        certainty[roles == NAME] = certainty[roles == NAME].clip(0.8)
    else:
        nouns, certainty = guess_by_rules(passage, is_stop, rarity)
        roles = np.where(nouns & is_capital & ~opens, NAME, nouns * NOUN).astype(np.uint8)
        plainness = np.zeros(len(ids), np.float32)

    is_inline = tokens.zones & INLINE_CODE != 0
    roles[is_inline], certainty[is_inline] = NAME, 1
    is_code = tokens.zones & CODE != 0
    roles[is_code], certainty[is_code] = CODE_WORD, 1
    is_english_stop = is_stop if language == "en" else passage.among(stop_list("en"))
    if (is_quoted := is_inline | is_code).any():
        roles[is_quoted & (is_english_stop | is_stop | passage.among(CODE_WORDS))[ids]] = OUTSIDE
    is_usable = _is_usable(passage) & ~passage.among(EMPTY_NOUNS.get(language, frozenset()))
    if language != "en":  # such as "the" in a quotation, but not the French "car" or "or"
        is_foreign = is_english_stop & ~is_acronym & (rarity > 0.25)
        roles[is_foreign[ids] & ~(is_capital & following(is_capital & tokens.joined))] = OUTSIDE
        if (
            language in _OTHER_SCRIPTS
        ):  # A lone "apt" is a name, and a run of such words a quotation.
            is_latin = np.array([word.isascii() for word in passage.words], bool)[ids] & ~is_quoted
            runs_on = is_latin & ~is_capital & tokens.joined & np.append(False, is_latin)[:-1]
            roles[runs_on | following(runs_on) & (opens | ~is_capital)] = OUTSIDE
    roles *= is_usable[ids]
    for role, lists in (LINK, _LINKS), (ARTICLE, _ARTICLES):
        if language in lists:
            is_listed = passage.among(frozenset(lists[language].split()))[ids]
            roles[is_listed & ~is_quoted & ((roles == OUTSIDE) | ~is_capital)] = role
    return Roles(roles, certainty, plainness, rarity[ids], burstiness[ids], opens)


def _with_whole_names(
    passage: Passage, roles: Ints, parts: Ints, is_capital: Bools, opens: Bools
) -> Ints:
    """Take capitalised neighbours for one name, as "Red Hat" is in any language."""
    tokens = passage.tokens
    is_open = (roles != OUTSIDE) | ~opens & np.isin(parts, (pos.VERB, pos.FOREIGN))
    may_be = is_capital & is_open & (tokens.zones & HEADING == 0) & (~opens | (roles != NOUN))
    pairs = may_be[:-1] & may_be[1:] & tokens.joined[1:]
    if passage.language == "de":  # Every noun has a capital, and a title may stand before a name.
        pairs &= (roles[:-1] == NAME) | (roles[1:] == OUTSIDE)
    if passage.language in ("de", "ru"):
        pairs &= roles[:-1] != ADJECTIVE
    is_name = np.append(pairs, False) | np.append(False, pairs)
    return np.where(is_name, np.uint8(NAME), roles)


def _is_usable(passage: Passage) -> Bools:
    """Tell the distinct words from numbers, hashes, the names of sites and the like."""
    first, rest, lengths = passage.shapes
    kinds = first | rest
    usable: Bools = (lengths > 1) & (lengths <= _LONGEST_WORD)
    usable &= kinds & (SMALL | CAPITAL | CASELESS) != 0
    odd = np.flatnonzero(usable & (kinds & (DIGIT | SIGN) != 0))
    spellings = passage.tokens.spellings
    usable[odd] = [not _NO_WORD.fullmatch(spellings[index]) for index in odd.tolist()]
    return usable
