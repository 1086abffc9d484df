"""Stop words and stemmers by language, and which language a text is in."""

from collections import Counter, defaultdict
from functools import cache
from itertools import chain

import regex
import Stemmer
import stop_words

# The libraries' English lists also hold nouns such as "computer", "fire" and "system".
_ENGLISH_STOP_WORDS = """
a about above according across after afterwards again against ago all almost alone along already
also although always am among amongst an and another any anybody anyone anything anyway anywhere
are around as at away based be became because become becomes been before behind being below beside
besides best better between beyond both but by can cannot certain could despite did different do
does doing done down due during e.g each eight either else elsewhere enough especially et etc even
ever every everybody everyone everything except few five for former four from further furthermore
get gets give given gives gonna got had has have having he hence her here hers herself him himself
his hmm how however i i.e if in including indeed inside instead into is it its itself just latter
least less let like likely lot lots many may maybe me meanwhile might mm mm-hmm more moreover most
mostly mr mrs ms much must my myself namely near neither never nevertheless new next nine no nobody
none nor not nothing now of off often oh ok okay on once one ones only onto or other others
otherwise our ours ourselves out outside over own per perhaps please quite rather really
respectively said same say says seem seems seven several shall she should since six so some
somebody someone something sometimes somewhat soon still such ten than that the their theirs them
themselves then there thereby therefore these they thing things this those though three through
throughout thus to today together too toward towards two uh um under unless unlike until up upon us
used using various versus very via vs wanna was we well were what whatever when whenever where
whereas whereby wherever whether which while who whoever whom whose why will with within without
would yeah yes yet you your yours yourself
"""
_NAMES: dict[str, str] = {**stop_words.LANGUAGE_MAPPING, "no": "norwegian"}
_STEMMED = frozenset(Stemmer.algorithms())
_SAMPLE_LENGTH = 5000
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_SCRIPTS = {
    "ja": regex.compile(r"[\p{Hiragana}\p{Katakana}]"),
    "zh": regex.compile(r"\p{Han}"),
    "ru": regex.compile(r"\p{Cyrillic}"),
}


def resolve_language(language: str) -> str:
    """Return the two-letter code for a code, a tag such as `pt-BR`, or an English name."""
    wanted = str(language).lower().replace("_", "-").split("-")[0]
    for code, name in _NAMES.items():
        if wanted in (code, name):
            return code
    raise ValueError(f"no stop list for language {language!r}; known: {', '.join(sorted(_NAMES))}")


@cache
def stop_list(language: str) -> frozenset[str]:
    """Return a language's stop words, in lower case."""
    if language == "en":
        return frozenset(_ENGLISH_STOP_WORDS.split())
    return frozenset(word.lower() for word in stop_words.get_stop_words(_NAMES[language]))


def stems_of(words: list[str], language: str) -> list[str]:
    """Stem lower-case words, where Snowball knows the language."""
    if _NAMES[language] not in _STEMMED:
        return words
    # A stemmer is cheap to make, and not safe to share between threads.
    return list(Stemmer.Stemmer(_NAMES[language], 0).stemWords(words))


@cache
def _languages_by_stop_word() -> dict[str, list[str]]:
    languages = defaultdict(list)
    for language in stop_words.LANGUAGE_MAPPING:
        for word in stop_list(language):
            languages[word].append(language)
    return dict(languages)


def document_language(texts: list[str]) -> str:
    """Guess the one language of a document's chunks."""
    return detect_language(" ".join(texts[:: len(texts) // 64 + 1]))


def detect_language(text: str) -> str:
    """Guess by script and stop words. With too little to go on, Latin script is English."""
    step = len(text) // 4 + 1
    parts = (
        text[start : start + min(step, _SAMPLE_LENGTH // 4)] for start in range(0, len(text), step)
    )
    sample = "".join(parts).lower()
    words = _WORD.findall(sample)
    default = "en"
    if not sample.isascii():
        counts = {language: len(script.findall(sample)) for language, script in _SCRIPTS.items()}
        if counts["ja"] + counts["zh"] > len(words) / 2:
            return "ja" if counts["ja"] > counts["zh"] / 10 else "zh"
        if counts["ru"] > sum(map(len, words)) / 3:
            default = "ru"
    index = _languages_by_stop_word()
    # Each word votes once, and single letters are as likely to be variables.
    voters = [word for word in dict.fromkeys(words) if len(word) > 1 or not word.isascii()]
    votes = Counter(chain.from_iterable(filter(None, map(index.get, voters))))
    best = max(votes, key=votes.__getitem__, default=default)
    is_clear = votes[best] > max(1, 1.2 * votes[default], len(voters) / 20)
    return best if is_clear else default
