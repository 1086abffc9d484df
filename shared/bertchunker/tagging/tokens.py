"""A text as the words that keywords are made of."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from bertchunker.tagging.background import REMEMBERED_WORDS
from bertchunker.tagging.languages import stems_of, stop_list
from bertchunker.text.characters import encodable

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
    has_case = not text.isupper()
    rows = []
    last_end = 0
    for found in _TOKEN.finditer(text):
        at, run = found.start(), found[0]
        read = _remembered if len(run) <= _LONGEST_WORD else _read_run
        for start, end, word, stem, is_content in read(run, found.lastgroup, language, has_case):
            start += at
            gap = text[last_end:start]
            joined = last_end > 0 and (gap in (" ", "\xa0") or _is_wrap(gap, text[start]))
            last_end = at + end
            rows.append((start, last_end, word, stem, is_content, joined))
    columns: list[Any] = list(map(list, zip(*rows, strict=True))) or [[] for _ in Tokens._fields]
    return Tokens(*columns)


def _is_wrap(gap: str, following: str) -> bool:
    return following.islower() and gap.strip(" ") in ("\n", "\r\n", "\r")


def _read_run(
    run: str, kind: str | None, language: str, has_case: bool
) -> list[tuple[int, int, str, str, bool]]:
    """Return the span, the word, the stem and whether it is content, for each word of a match."""
    stops = stop_list(language)
    foreign_stops = stop_list("en") if language in ("ru", "uk", "bg", "zh", "ja", "ko") else ()
    words = []
    for start, end, is_content in _spans(run, kind, language):
        word = run[start:end].lower()
        if word in stops or word in foreign_stops:
            is_content = has_case and run[start:end].isupper() and word != "ok"  # US, IT
        elif not word.isalpha():
            is_content &= any(map(str.isalpha, word)) and not word.endswith(("n't", "n’t"))
        is_content &= 1 < len(word) <= _LONGEST_WORD
        words.append((start, end, word, stems_of([word], language)[0], is_content))
    return words


_remembered = lru_cache(REMEMBERED_WORDS)(_read_run)


def _spans(run: str, kind: str | None, language: str) -> Iterator[tuple[int, int, bool]]:
    if kind == "ideographs" and language != "ja":
        yield from _chinese_words(run)
        return
    start, end = 0, len(run)
    if kind is None and ("'" in run or "’" in run):
        if language in ("fr", "it", "ca"):
            start += len(elided[0]) if (elided := _ELISION.match(run)) else 0
        elif clitic := _ENGLISH_CLITIC.search(run):
            end -= len(clitic[0])
    # Japanese writes its nouns in kanji or katakana, and its grammar in hiragana.
    yield start, end, kind in (None, "ideographs")


def _chinese_words(run: str) -> Iterator[tuple[int, int, bool]]:
    import rjieba

    start = 0
    for word, part in rjieba.tag(run):
        yield start, start + len(word), part.startswith(_CHINESE_NOUNS)
        start += len(word)
