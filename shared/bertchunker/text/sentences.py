"""Where sentences start, by punctuation and case alone."""

import re

import numpy as np

from bertchunker.support.arrays import Bools, Ints, locate, slices
from bertchunker.text.words import CLOSER, DIGIT, LETTER, LOWER, PAUSE, STOP, UPPER, Words


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_NEVER_LAST = _set(
    "vs cf viz e.g i.e approx z.b bzw vgl ggf sog inkl evtl d.h p.ej т.е т.к ул им проф акад"
)
# Spelled in another case, these are words and units: "Ms. Lee", but "5 ms" and "she has MS".
_TITLES = _set(
    "mr mrs ms dr prof messrs mme mlle sra srta dra rev hon gov sen lt col sgt capt cmdr adm maj mt"
)
_UNITS = _set("s m g h l t")
_BEFORE_A_NUMBER = _set(
    "no nos nr art sec sect fig figs eq eqs ref refs vol vols pp ch chap tab para ca abs abb núm "
    "pág jan feb mar apr jun jul aug sep sept oct nov dec tel op est ст рис табл стр гл пп"
)
_SOMETIMES_LAST = _set(
    "etc inc ltd co corp bros jr sr st gen rep al dept univ assn ave blvd rd ft ed eds esp incl "
    "resp spp sp usw гг др пр см тыс млн млрд руб"
)
_KNOWN = _NEVER_LAST | _TITLES | _BEFORE_A_NUMBER | _SOMETIMES_LAST
_KNOWN |= _set("ii iii iv vi vii viii ix xi xii xiii xiv xv xvi xvii xviii xix xx")
_OPENING_WORDS = _set(
    "The An It Its In On At As By For This That These Those There He She We They You His Her Our "
    "Their However But And If When While After Although Then What Some Many Most Die Der Das Es "
    "Le Les Il El La Los Он Она Они Это Но На По"
)
_GERMAN_AFTER_ORDINAL = _set(
    "Januar Februar März April Mai Juni Juli August September Oktober November Dezember "
    "Jahrhundert Jahrhunderts"
)
_PUNCTUATION = "\"'“”‘’«»()[]*_`,"
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.-?)+[^\W\d]{1,2}|[^\W\d]")
_ENUMERATOR = re.compile(r"\d{1,3}(?:\.\d{1,3})*|[ivx]{1,5}|[a-z]")
_CITED_STOP = re.compile(r"[.!?][\"”)]?(?:\[[\d,–-]{1,9}\]){1,6}$")
_LONGEST_ABBREVIATION = 12
_CASE_RADIUS = 40


def find_sentences(text: str, words: Words, text_starts: Ints) -> Ints:
    """Return the index of each word that starts a sentence after a stop."""
    stops = words.last & STOP != 0
    may_cite = (words.last & DIGIT != 0) & (words.ends - words.starts > len(".[1]"))
    for index in np.flatnonzero(may_cite).tolist():
        end = words.ends[index]
        if text[end - 1] == "]":
            stops[index] = bool(_CITED_STOP.search(text, max(words.starts[index], end - 70), end))
    # Tokenised text sets closing marks apart, as in `Yes . )`: the stop moves on to them.
    is_mark = (words.first & (STOP | PAUSE | CLOSER) != 0) & (words.last & (LETTER | DIGIT) == 0)
    is_mark &= (words.ends - words.starts <= 3) & (words.line_ends == 0)
    for index in (np.flatnonzero(stops[:-1] & is_mark[1:]) + 1).tolist():
        mark = text[words.starts[index] : words.ends[index]]
        if mark not in ('"', "'", "*") and not any(map(str.isalnum, mark)):
            stops[index - 1], stops[index] = False, not words.last[index] & PAUSE

    lasts = np.flatnonzero(stops[:-1])
    # A small letter goes on with the sentence, unless the stop stands alone or there is no case.
    goes_on = (words.first[lasts + 1] & LOWER != 0) & (words.first[lasts] & STOP == 0)
    goes_on &= words.starts[lasts + 1] > words.ends[lasts]
    goes_on[goes_on] = _has_capital_nearby(words, lasts[goes_on], text_starts)
    lasts = lasts[~goes_on]

    lengths = words.ends[lasts] - words.starts[lasts]
    short = lasts[(lengths > 1) & (lengths <= _LONGEST_ABBREVIATION)]  # A lone stop is one.
    spellings = slices(text, words.starts[short], words.ends[short])
    # Most are plain words, which this tells faster than the full test.
    stems = enumerate(word[:-1].lower() for word in spellings)
    short = short[[n for n, stem in stems if stem in _KNOWN or len(stem) < 2 or not stem.isalpha()]]
    opens_sentence = (short == 0) | stops[short - 1] | (words.line_ends[short] > 0)
    stops[short] = list(
        map(
            _ends_sentence,
            slices(text, words.starts[short], words.ends[short]),
            slices(text, words.starts[short + 1], words.ends[short + 1]),
            opens_sentence.tolist(),
        )
    )
    firsts: Ints = lasts[stops[lasts]] + 1
    return firsts


def _has_capital_nearby(words: Words, indices: Ints, text_starts: Ints) -> Bools:
    edges = np.concatenate((locate(words.starts, text_starts), [len(words.starts)]))
    owners = locate(edges, indices + 1) - 1
    lows = np.maximum(indices - _CASE_RADIUS, edges[owners])
    highs = np.minimum(indices + _CASE_RADIUS + 1, edges[owners + 1])
    capitals = np.flatnonzero(words.first & UPPER)
    return locate(capitals, lows) < locate(capitals, highs)


def _ends_sentence(word: str, following: str, opens_sentence: bool) -> bool:
    if word[-1] != ".":
        return True
    spelling = word[:-1].lstrip(_PUNCTUATION)
    stem = spelling.lower()
    if stem in _TITLES:
        is_title = spelling.istitle() or following.isupper() or following.islower()
        return not (is_title or stem in ("mr", "mrs", "dr", "prof"))
    if stem in _NEVER_LAST or (opens_sentence and _ENUMERATOR.fullmatch(stem)):
        return False
    if spelling in _UNITS:
        return following.istitle()
    if stem in _BEFORE_A_NUMBER:
        return not any(map(str.isdigit, following[:2]))
    if stem in _SOMETIMES_LAST or ((len(stem) == 1 or "." in stem) and _INITIALS.fullmatch(stem)):
        return following.strip(_PUNCTUATION) in _OPENING_WORDS
    return not (
        len(stem) < 3 and stem.isdigit() and following.rstrip(".,") in _GERMAN_AFTER_ORDINAL
    )
