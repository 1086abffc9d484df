"""Likely nouns, in the languages that have no network for their parts of speech."""

import re
from collections.abc import Callable

import numpy as np

from bertchunker.support.arrays import Bools, Floats
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.parts_of_speech import CAPITAL, CASELESS
from bertchunker.tagging.tokens import ELIDING, WRAPPED, following

_COMMONEST = 0.12  # A word of lower rarity is grammar, whether its stop list has it or not.
_LONGEST_WORD = 24
_CHINESE_NOUNS = "n", "vn", "an", "j", "l"
_HIRAGANA = re.compile("[\u3040-\u309f]")
_KOREAN_VERB = re.compile(
    r".*(?:[다요까죠며면고게지서어아야여해할한될된는은을던든록만도나히로에의를기니려때것운들]|하거나)|.*(?:하|되|있|없|않|했)\w*"
)
_KOREAN_VERB_STEM = re.compile(r".*(?:[하되있없않했었았것기지는]|하기|니다)|.*(?:하는|되는)\w*")
_HINDI_POSTPOSITIONS = frozenset("का के की को में से पर ने".split())
_HINDI_VERB = re.compile(r".*(?:ने|ते|ती|ेंगे|ेगा|ेगी|ें|िए|कर|ाए|ाया)|(?:आप|उस|इस|जिस|किस|उन|इन).{0,3}")

# The plainest endings of verbs and adjectives
_NO_NOUN_ENDINGS = {
    language: re.compile(rf"\w\w(?:{endings})$")
    for language, endings in {
        "cs": "ovat|uj[eí]|[ýí](?:ch|mi)|ého|ému|[ýé]|ým|[nk]á|ají|[aei]l[aoi]",
        "pl": "[aeiyą]ć|uj[eą]|ają|[yi](?:ch|mi?)|ego|emu|ej|ow[aeyą]|n[eyą]|ąc[aey]?|[ae]sz"
        "|[aiy]ł[aoy]?",
        "tr": "m[ae]k|[dt][ıiuü]r|s[ıiuü]n[ıiuü]z|[ae]r[ae]k|l[ıü]|s[ıiuü]z"
        r"|(?:yor|bil[im]|[dt][ıiuü]ğ|[ae]c[ae][kğ])\w*",
        "uk": "[аиіу]ти|ся|[ую]ть|[аую]є|[иі]й|ого|ому|их|ими|[аи]л[иао]|[аи]в",
    }.items()
}


def _each(analysis: Analysis, test: Callable[[str], object]) -> Bools:
    """Test each distinct word, and answer for each use."""
    answers: Bools = np.array([bool(test(word)) for word in analysis.words], bool)
    return answers.take(analysis.tokens.ids)


def _chinese(analysis: Analysis) -> Bools:
    import rjieba

    return _each(analysis, lambda w: w.isascii() or rjieba.tag(w)[-1][1].startswith(_CHINESE_NOUNS))


def _japanese(analysis: Analysis) -> Bools:
    """Japanese writes its nouns in kanji or katakana, and its grammar in hiragana."""
    return ~_each(analysis, _HIRAGANA.match)


def _korean(analysis: Analysis) -> Bools:
    """A noun has a particle, or stands bare and does not end as a verb or adverb does."""
    tokens = analysis.tokens
    is_particle = np.append(False, tokens.starts[1:] == tokens.ends[:-1])[: len(tokens.ids)]
    with_particle = following(is_particle) & ~_each(analysis, _KOREAN_VERB_STEM.fullmatch)
    is_bare = ~following(is_particle) & ~_each(analysis, _KOREAN_VERB.fullmatch)
    nouns: Bools = (with_particle | is_bare) & ~is_particle
    return nouns


def _hindi(analysis: Analysis) -> Bools:
    """A noun stands before a postposition, or before another such noun."""
    may_be = ~_each(analysis, _HINDI_VERB.fullmatch)
    joined = analysis.tokens.joined
    is_head = may_be & following(_each(analysis, _HINDI_POSTPOSITIONS.__contains__) & joined)
    return is_head | may_be & following(is_head & joined) | _each(analysis, str.isascii)


_RULES = {"zh": _chinese, "ja": _japanese, "ko": _korean, "hi": _hindi}


def guess_by_rules(analysis: Analysis, is_stop: Bools, rarity: Floats) -> tuple[Bools, Floats]:
    """Return which words may be nouns, and how certain that is."""
    ids, shapes = analysis.tokens.ids, analysis.shapes
    nouns = (~is_stop & (shapes.lengths <= _LONGEST_WORD))[ids]
    if rule := _RULES.get(analysis.language):
        nouns &= rule(analysis)
    elif ending := _NO_NOUN_ENDINGS.get(analysis.language):
        nouns &= ~_each(analysis, ending.search) | (shapes.first == CAPITAL)[ids]
    if analysis.language in ("zh", "ja"):  # A line may end in the middle of a word.
        tokens = analysis.tokens
        is_cut = tokens.joined & (tokens.zones & WRAPPED != 0) & (shapes.first == CASELESS)[ids]
        nouns &= ~is_cut & ~following(is_cut)
    else:
        nouns &= (rarity > _COMMONEST)[ids]
    if analysis.language not in ELIDING:  # an ending, as in the Turkish "Ankara'da"
        nouns &= ~analysis.tokens.after_apostrophe()
    certainty = np.where(shapes.first == CAPITAL, 0.9, 0.9 if rule else 0.7).astype(np.float32)
    return nouns, certainty[ids]
