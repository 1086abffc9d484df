"""A text as the words that keywords are made of."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from bertchunker.characters import encodable
from bertchunker.tagging.languages import stems_of, stop_list

_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]"
_TOKEN = regex.compile(
    r"(?P<address>(?:https?://|www\.)\S+|@[\w.-]+|\{\w{1,20}\}|</?\w{1,20}>)"
    r"|(?P<ideographs>[\p{Han}々]+)|[\p{Katakana}ー]+|(?P<kana>\p{Hiragana}+)"
    # Marks inside a name: GPT-4, S&P, snake_case, Node.js, U.S, TCP/IP, C++, C#.
    rf"|{_LETTER}+(?:(?:[-‐&'’_]|\.(?=[a-z\d]|[A-Z]\b)|(?<=[A-Z])/(?=[A-Z])){_LETTER}+)*(?:(?:\+\+|#)(?!\w))?",
    regex.V1,
)
_ENGLISH_CLITIC = regex.compile(r"(?i)['’](?:s|re|ve|ll|d|m)$")
_ELISION = regex.compile(r"(?i)(?:[cdjlmnst]|qu|un|[dn]ell|all)['’](?=.)")
_LONGEST_WORD = 40
_CHINESE_NOUNS = "n", "vn", "an", "j", "l"


class Tokens(NamedTuple):
    """One list per property. `joined` tells that only a space parts a word from the one before."""

    starts: list[int]
    ends: list[int]
    words: list[str]  # in lower case
    stems: list[str]
    is_content: list[bool]
    joined: list[bool]


def tokenise(text: str, language: str) -> Tokens:
    """Find the words of a text, and tell content words from stop words, numbers and addresses."""
    text = encodable(text)
    stops = stop_list(language)
    foreign_stops = stop_list("en") if language in ("ru", "uk", "bg", "zh", "ja", "ko") else ()
    has_case = not text.isupper()
    tokens = Tokens([], [], [], [], [], [])
    last_end = 0
    for start, end, is_content in _spans(text, language):
        spelling = text[start:end]
        word = spelling.lower()
        if word in stops or word in foreign_stops:
            is_content = (
                has_case and len(word) > 1 and spelling.isupper() and word != "ok"
            )  # US, IT
        elif not word.isalpha():
            is_content &= any(map(str.isalpha, word)) and not word.endswith(("n't", "n’t"))
        gap = text[last_end:start]
        tokens.starts.append(start)
        tokens.ends.append(end)
        tokens.words.append(word)
        tokens.is_content.append(is_content and 1 < len(word) <= _LONGEST_WORD)
        tokens.joined.append(last_end > 0 and (gap in (" ", "\xa0") or _is_wrap(gap, spelling)))
        last_end = end
    tokens.stems.extend(stems_of(tokens.words, language))
    return tokens


def _is_wrap(gap: str, following: str) -> bool:
    return following[0].islower() and gap.strip(" ") in ("\n", "\r\n", "\r")


def _spans(text: str, language: str) -> Iterator[tuple[int, int, bool]]:
    for found in _TOKEN.finditer(text):
        start, end = found.span()
        kind, word = found.lastgroup, found[0]
        if kind == "ideographs" and language != "ja":
            yield from _chinese_words(word, start)
            continue
        if kind is None and ("'" in word or "’" in word):
            if language in ("fr", "it", "ca"):
                start += len(elided[0]) if (elided := _ELISION.match(word)) else 0
            elif clitic := _ENGLISH_CLITIC.search(word):
                end -= len(clitic[0])
        # Japanese writes its nouns in kanji or katakana, and its grammar in hiragana.
        yield start, end, kind in (None, "ideographs")


def _chinese_words(run: str, start: int) -> Iterator[tuple[int, int, bool]]:
    import rjieba

    for word, part in rjieba.tag(run):
        yield start, start + len(word), part.startswith(_CHINESE_NOUNS)
        start += len(word)
