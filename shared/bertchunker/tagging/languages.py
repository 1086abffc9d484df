"""The languages' names and stemmers, and which language a text is in."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib import import_module
from itertools import repeat

import numpy as np
import regex
import Stemmer
import stop_words

from bertchunker.support.arrays import Bools, Floats, Ints
from bertchunker.tagging.hashing import DATA_FOLDER, KeyIndex, hash_words

UNKNOWN = "und"
NAMES: dict[str, str] = {
    **stop_words.LANGUAGE_MAPPING,
    "no": "norwegian",
    "bn": "bengali",
    "is": "icelandic",
    "lt": "lithuanian",
    "lv": "latvian",
    "mk": "macedonian",
    "sl": "slovenian",
    "ta": "tamil",
    "ur": "urdu",
}

_STEMMED = "ar ca cs da de el en es fa fi fr hi hu id it lt nb nl no pl pt ro ru sv ta tr".split()
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]|[\p{L}\p{M}]+")
_ASCII_WORD = re.compile(r"[A-Za-z]+")
_NOT_ASCII = regex.compile(r"[^\P{L}\x00-\x7f]")
_NOT_PROSE = re.compile(r"[/`<&](?:(?<=/)[^\s)]*|(?<=`)[^`\n]*`|(?<=<)[^<>\n]*>|(?<=&)\w+;)")
# So many of these words in a sample settle it, at a tenth of the cost.
_ENGLISH, _ENOUGH_ENGLISH = re.compile(r" (?:the|and|that|with|which|from|this|you)(?= )"), 4
_USUAL_EVIDENCE = 120
_SAMPLES, _SAMPLE_LENGTH = 6, 400
# In log odds: a word or two is more likely English, or of a widely written language.
_PRIORS = {"en": 4.0} | dict.fromkeys(["de", "es", "fr", "it", "nl", "pt", "ru", "zh"], 2.0)
_SWITCH = 15.0  # what a chunk must show, to leave its document's language


def resolve_language(language: str) -> str:
    """Return the two-letter code for a code, a tag such as `pt-BR`, or an English name."""
    wanted = str(language).lower().replace("_", "-").split("-")[0]
    for code, name in NAMES.items():
        if wanted in (code, name):
            return code
    raise ValueError(f"no stop list for language {language!r}; known: {', '.join(sorted(NAMES))}")


def stems_of(words: list[str], language: str) -> list[str]:
    """Stem lower-case words, where Snowball knows the language."""
    if language not in _STEMMED:
        return words
    # A stemmer is cheap to make, and not safe to share between threads.
    if Stemmer.version().startswith("3.1."):
        return list(Stemmer.Stemmer(NAMES[language], 0).stemWords(words))
    return list(map(_slow_stem, words, repeat(NAMES[language])))


@lru_cache(maxsize=1 << 17)
def _slow_stem(word: str, name: str) -> str:
    """Stem by Snowball 3.1 in Python. Other releases have other stems, which our data lack."""
    stemmer = getattr(import_module(f"snowballstemmer.{name}_stemmer"), f"{name.title()}Stemmer")
    return str(stemmer().stemWord(word))


def clues(text: str) -> list[str]:
    """Return a text's words, and after a mark each letter beyond ASCII that is not in a name."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words = _WORD.findall(text)
    letters = _NOT_ASCII.findall("".join(words[:1] + [w for w in words[1:] if not w.istitle()]))
    return [*words, *(f"-{letter}" for letter in set(letters))]


@cache
def _model() -> tuple[list[str], KeyIndex, Ints, Floats]:
    with np.load(DATA_FOLDER / "languages.npz", allow_pickle=False) as arrays:
        codes, keys = arrays["codes"].tolist(), arrays["steps"].cumsum(dtype=np.uint32)
        odds = np.zeros((len(keys) + 1, len(codes)), np.uint8)
        odds[arrays["row_steps"].cumsum(), arrays["columns"]] = arrays["odds"]
    return codes, KeyIndex(keys), odds, np.array([_PRIORS.get(code, 0.0) for code in codes])


def _sample(text: str, count: int) -> list[str]:
    """Return the middles of up to `count` equal stretches of a text."""
    count = min(count, len(text) // (3 * _SAMPLE_LENGTH) + 1)
    step = len(text) // count
    starts = (number * step + max(0, step - _SAMPLE_LENGTH) // 2 for number in range(count))
    return [text[start : start + _SAMPLE_LENGTH] for start in starts]


def _evidence(samples: Sequence[str]) -> Floats:
    """Return each language's log odds for each sample, by naive Bayes over its distinct clues."""
    codes, index, odds, _ = _model()
    is_english = [len(_ENGLISH.findall(sample)) > _ENOUGH_ENGLISH for sample in samples]
    found = [
        {""} if is_plain else {"", *clues(_NOT_PROSE.sub(" ", sample))}
        for sample, is_plain in zip(samples, is_english, strict=True)
    ]
    words = [word for each in found for word in each]
    rows = odds.take(index.rows(hash_words("\n".join(words).lower().split("\n"))), axis=0)
    # Names travel between languages.
    rows >>= np.fromiter(map(str.istitle, words), np.uint8, len(words))[:, None]
    sizes = np.array(list(map(len, found)))
    evidence: Floats = np.add.reduceat(rows, sizes.cumsum() - sizes, dtype=np.int32) / 4
    evidence[is_english, codes.index("en")] = _USUAL_EVIDENCE
    return evidence


def chunk_languages(documents: Sequence[Sequence[str]]) -> list[list[str]]:
    """Guess the language of each chunk: its document's, unless it is plainly in another."""
    codes, _, _, priors = _model()
    samples = [_samples_of(texts) for texts in documents]
    evidence = _evidence([sample for each in samples for sample in each])
    sizes = np.array(list(map(len, samples)))
    firsts = sizes.cumsum() - sizes
    totals = np.add.reduceat(evidence, firsts)
    usual = (totals + priors).argmax(axis=1)
    is_mixed = np.logical_or.reduceat(_differs(evidence, usual.repeat(sizes)), firsts)
    is_mixed |= usual != codes.index("en")  # Translations often leave parts in English.
    languages = []
    for number, texts in enumerate(documents):
        found = [codes[usual[number]]] * len(texts)
        if _is_unknown(" ".join(samples[number]), totals[number].max()):
            found = [UNKNOWN] * len(texts)
        elif is_mixed[number] and len(texts) > 1:
            own = _evidence([" ".join(_sample(text, 3)) for text in texts])
            best = np.where(
                _differs(own, usual[number]), (own + priors).argmax(axis=1), usual[number]
            )
            found = [codes[column] for column in best.tolist()]
        languages.append(found)
    return languages


def _samples_of(texts: Sequence[str]) -> list[str]:
    some = texts[:: len(texts) // _SAMPLES + 1] or [""]
    return [sample for text in some for sample in _sample(text, _SAMPLES // len(some))]


def _differs(evidence: Floats, usual: Ints) -> Bools:
    """Tell the samples that are plainly not in their document's language."""
    own = evidence[np.arange(len(evidence)), usual]
    differs: Bools = evidence.max(axis=1) > 2 * own + _SWITCH
    return differs


def _is_unknown(sample: str, evidence: float) -> bool:
    """Tell a script that none of the known languages uses."""
    return not sample.isascii() and len(_NOT_ASCII.findall(sample)) > len(sample) / 2 + 5 * evidence


def document_language(texts: Sequence[str]) -> str:
    """Guess the main language of a document's chunks."""
    return detect_language(" ".join(_samples_of(texts)))


def detect_language(text: str) -> str:
    """Guess a text's language. With too little to go on, Latin script is English."""
    return chunk_languages([[text]])[0][0]
