"""One spelling for a phrase wherever it occurs: its dictionary form, mostly in lower case."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise
from string import ascii_lowercase

from bertchunker.tagging.background import english_usage
from bertchunker.tagging.inflection import base_forms, singulars
from bertchunker.tagging.parts_of_speech import MODELLED
from bertchunker.tagging.stop_lists import stop_list

# What the capitals of a use are worth: they are meant, the first opens a sentence, or all are those
# of a title. Code is spelled as it is.
IN_SENTENCE, AT_START, IN_TITLE, IN_CODE = range(4)

_COMMON = 30  # A word that is this common in every field is no name, whatever its capital.
_NO_NAME = 50  # nor is one that is a noun less often than this
LONGEST_ACRONYM = 4
_PLURALS = "daten", "données", "datos", "dados", "dati"  # Their singulars mean something else.
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")
_RUSSIAN_ADJECTIVE = re.compile("(.+?)([ое]го|[ое]му|[ыи]ми|[ыиое][йемх]|[ая]я|[ую]ю)")


@lru_cache(maxsize=1 << 16)
def dictionary_form(text: str, roles: str, place: int, language: str) -> str:
    """Respell one use of a phrase. `roles` has a letter for each word, as in `phrases.py`."""
    words = text.split(" ")
    if place == IN_CODE or language not in MODELLED:
        is_plain = place != IN_CODE and place != IN_SENTENCE and "P" not in roles and text.istitle()
        return text.replace("İ", "i").lower() if is_plain else text
    if language == "en":
        return " ".join(_english(words, place))
    words = [
        _cased(word, role, place == IN_TITLE or (place == AT_START and not number), language)
        for number, (word, role) in enumerate(zip(words, roles.ljust(len(words)), strict=False))
    ]
    return " ".join(_uninflected(words, roles, language))


def lemma(word: str, language: str) -> str | None:
    """Return a word's entry in a dictionary of its language, or `None` if it has none."""
    import simplemma  # It takes a while to load, and English does without it.

    is_known = simplemma.is_known(word, language, low_memory=True)
    return simplemma.lemmatize(word, language, low_memory=True) if is_known else None


def is_plain_word(word: str, language: str) -> bool:
    """Tell whether a word in lower case is an ordinary one, and not only a name or an acronym."""
    if word in stop_list(language) or len(word) == 1:
        return True
    if language != "en":
        return language in MODELLED and lemma(word, language) is not None
    # A word that is mostly an acronym may be a plural too, as "aids" is.
    usage = english_usage().words
    return any(
        not usage.get(each, "?")[0].strip(ascii_lowercase) for each in (word, *singulars(word))
    )


def _english(words: list[str], place: int) -> list[str]:
    usage = english_usage()
    lower = [word.lower() for word in words]
    is_title = place == IN_TITLE or (len(words) > 1 and all(map(str.isupper, words)))
    # Capitals that stand side by side in a sentence make a name, and so do some in any place.
    pairs = [
        a[0].isupper() and b[0].isupper() and (not is_title or f"{a} {b}".lower() in usage.names)
        for a, b in pairwise(words)
    ]
    if "of" in lower and not is_title and words[0][0].isupper() and words[-1][0].isupper():
        return words
    in_name = [before or after for before, after in pairwise([False, *pairs, False])]
    head = lower.index("of") - 1 if "of" in lower else len(words) - 1
    spelled = []
    for number, word in enumerate(words):
        form, spread, nouns = usage.words.get(lower[number], (None, 0, 100))
        is_free = is_title or (place == AT_START and not number)
        if word.isupper() and word.isalpha():
            is_free = len(word) > LONGEST_ACRONYM or (is_title and spread >= _COMMON)
            word = word.title() if is_free and form is not None and not form.isupper() else word
        if word[1:].islower() and not in_name[number]:
            is_known = form is not None or "-" in word
            is_plain = (is_free and is_known) or spread >= _COMMON or nouns < _NO_NAME
            word = lower[number] if is_plain and (not form or form.islower()) else word
        if number == head and word.endswith(("s", "n", "a", "i", "e")) and not in_name[number]:
            word = _singular(word, form)
        spelled.append(word)
    return spelled


def _singular(word: str, form: str | None) -> str:
    if _PLURAL_ACRONYM.fullmatch(word):
        return word[:-1]
    if not word.islower() or (form is None and not re.search("[^suic]s$", word)):
        return word
    if form is None:
        return next(iter(singulars(word)), word)
    return form if form.islower() else word


def _cased(word: str, role: str, is_free: bool, language: str) -> str:
    is_shouted = word.isupper() and len(word) > LONGEST_ACRONYM
    if not (is_shouted or (word.istitle() and is_free)):
        return word
    if (entry := lemma(word.title() if language == "de" else word.lower(), language)) is None:
        return word
    return word.title() if entry.istitle() or (language == "de" and role in "NP") else word.lower()


def _uninflected(words: list[str], roles: str, language: str) -> list[str]:
    """Give the head its dictionary form, if its adjectives can be made to agree with that."""
    # In Russian, an adjective after the head is that of the next noun.
    found = re.match("(A*)[NP]" if language == "ru" else "(A*)[NP]A*", roles)
    if not found or len(words) < found.end() or roles.startswith("PP", found.end(1)):
        return words
    head, is_name = found.end(1), roles[found.end(1)] == "P"
    if is_name and language != "ru":
        return words
    noun = _base(words[head], language)
    agree: Callable[[str], str | None] = partial(_base, language=language)
    if language == "ru":
        agree = partial(_russian_adjective, noun=noun, use=words[head])
    elif language == "de":  # The form after "der", "die" and "das" is the same for all three.
        agree = partial(re.sub, "(?<=e)[mnrs]$", "")
    elif noun == words[head] or (language in ("it", "nl") and found.end() > 1):
        return words
    own = [noun if n == head else agree(word) for n, word in enumerate(words[: found.end()])]
    return words if None in own else [*filter(None, own), *words[found.end() :]]


def _base(word: str, language: str) -> str:
    """An entry counts only if it has the word's key: "стали" may pass for a form of "стать"."""
    if word.lower() in _PLURALS:
        return word
    lead, hyphen, last = word.rpartition("-")
    forms = [lead + hyphen + (lemma(last, language) or last)]
    if language == "fr" and forms[0] + "x" == word:  # Its key takes "noyaux" for "noyal".
        return forms[0]
    if language in ("es", "fr", "pt") and word.endswith("s") and forms[0] != word:
        forms.append(word[:-1])  # The entry of a feminine form is the masculine one.
    own, *keys = base_forms([word, *forms], language)
    form = next((form for form, key in zip(forms, keys, strict=True) if key == own), word)
    if not word[1:].islower():
        return word
    return form.capitalize() if word[0].isupper() else form.lower()


def _russian_adjective(word: str, noun: str, use: str) -> str | None:
    found, entry = _RUSSIAN_ADJECTIVE.fullmatch(word), lemma(word.lower(), "ru") or ""
    if not found or (noun == use and lemma(use, "ru") != use):
        return None
    stem, is_soft = found[1], found[1].endswith("н") and found[2][0] in "еиюя"
    is_hushed = stem[-1] in "жчшщ"
    if noun[-1] in "ыи" or noun.endswith("ые"):
        return stem + ("ие" if is_soft or stem[-1] in "гкхжчшщ" else "ые")
    if noun[-1] in "ое" or noun.endswith("мя"):
        return stem + ("ее" if is_soft or (is_hushed and not entry.endswith("ой")) else "ое")
    if noun[-1] in "ая" or (noun[-1] == "ь" and (use[-1] in "иь" or use.endswith("ью"))):
        is_sure = noun[-1] != "ь" or noun.endswith("сть") or found[2] in ("ая", "ую", "ой", "ей")
        return stem + ("яя" if is_soft else "ая") if is_sure else None
    return stem + (entry[-2:] if entry.endswith("й") else "ий" if is_hushed else "ый")
