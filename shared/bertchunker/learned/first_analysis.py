"""Words as release 0.1.0 read them. Its saved extractors need them, so never change this."""

import gzip
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import regex

from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.languages import stems_of
from bertchunker.tagging.roles import ADJECTIVE, NOUN, OUTSIDE
from bertchunker.tagging.stop_lists import library_stop_list, stop_list
from bertchunker.tagging.tokens import Tokens
from bertchunker.text.characters import encodable

_LETTER = r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー]]"
_TOKEN = (
    r"(?V1)(?P<address>(?:https?://|www\.)\S+|@[\w.-]+|\{\w{1,20}\}|</?\w{1,20}>)"
    r"|(?P<ideographs>[\p{Han}々]+)|[\p{Katakana}ー]+|(?P<kana>\p{Hiragana}+)"
    rf"|{_LETTER}+(?:(?:[-‐&'’_]|\.(?=[a-z\d]|[A-Z]\b)|(?<=[A-Z])/(?=[A-Z])){_LETTER}+)*"
    r"(?:(?:\+\+|#)(?!\w))?"
)
_ELIDED = r"(?is)(?:(?:[cdjlmnst]|qu|un|[dn]ell|all)['’])?(.+)"
_WITH_CLITIC = r"(?is)(.+?)(?:['’](?:s|re|ve|ll|d|m))?"
_ARTICLES = "a an the its their his her our your my each every these this".split()
_OBJECTS = "a an the its their his her our your my these it them us him how whether".split()
_SUBJECTS = "i we you they he she it who which can could will would may might must should shall not"
_RUSSIAN_VERB = (
    r".{2,}(?:[аеиуыя]ть|ться|тся|л[аио]сь|лся|[аеяую]ет|[аеяую]ют|[аеяу]ем|[иы]в[аш]я?|уя"
    r"|[аия]ли|[вз]ал[ао]?|[^аеиоуя]ил[ао]?|[дрсжчв]ит|[дрнвс]ят|[нк]о|[ае]ны)"
)
_RUSSIAN_MODIFIER = (
    r".{2,}(?:ый|ой|ая|яя|ое|ее|ые|ого|его|ому|ему|ых|их|ыми|ими|ую|юю|ым|[кгхшщч]и[йем]|[нк]ом)"
)


@cache
def _lexicon(language: str) -> Any:
    file = Path(__file__).parent / "first_lexicon" / f"{language}.json.gz"
    return json.loads(gzip.decompress(file.read_bytes())) if file.exists() else {"stems": {}}


class FirstAnalysis(Analysis):
    """A text with its words, and for each its role, its saliences and whether it is a stop word."""

    def __init__(self, text: str, language: str) -> None:
        text = encodable(text)
        self.text, self.language = text, language
        spans = list(_spans(text, language))
        self.words = words = [text[start:end].lower() for start, end, _ in spans]
        starts, ends = np.array([span[:2] for span in spans], np.intp).reshape(-1, 2).T
        joined = np.zeros(len(words) + 1, bool)
        for index, (end, start) in enumerate(zip(ends, starts[1:], strict=False), 1):
            is_wrap = text[start].islower() and text[end:start].strip(" ") in ("\n", "\r\n", "\r")
            joined[index] = is_wrap or text[end:start] in (" ", "\xa0")
        stops = stop_list("en") if language == "en" else library_stop_list(language)
        foreign = stop_list("en") if language in ("ru", "uk", "bg", "zh", "ja", "ko") else ()
        self.roles, self.is_stop = np.zeros(len(words), int), np.zeros(len(words), bool)
        has_case = not text.isupper()
        for index, (word, (start, end, is_content)) in enumerate(zip(words, spans, strict=True)):
            spelling, is_capital = text[start:end], text[start].isupper()
            if word in stops or word in foreign:
                is_content = has_case and spelling.isupper() and word != "ok"
            elif not word.isalpha():
                is_content &= any(map(str.isalpha, word)) and not word.endswith(("n't", "n’t"))
            if is_content and 1 < len(word) <= 40:
                is_plain = spelling.istitle() and spelling.isalpha()
                is_name = is_capital and (joined[index] or not is_plain or language == "de")
                before = words[index - 1] if joined[index] else ""
                after = words[index + 1] if joined[index + 1] else ""
                self.roles[index] = NOUN if is_name else _role(before, word, after, language)
            else:
                self.is_stop[index] = word in stops and not (joined[index] and is_capital)
        known = _lexicon(language)["stems"]
        stems = stems_of(words, language)
        found = [known.get(s, (100 if known else min(80, 25 + 6 * len(s)), 30)) for s in stems]
        self.saliences = np.array(found).reshape(-1, 2)
        joined[1:-1] |= starts[1:] == ends[:-1]
        ids, unused = np.arange(len(words)), np.zeros(0, int)
        self.tokens = Tokens(starts, ends, ids, words, unused, joined[:-1], joined, unused, unused)


def _spans(text: str, language: str) -> Iterator[tuple[int, int, bool]]:
    """Yield each word's start and end, and whether it may be a content word."""
    bare = _ELIDED if language in ("fr", "it", "ca") else _WITH_CLITIC
    for found in regex.finditer(_TOKEN, text):
        (start, end), kind = found.span(), found.lastgroup
        if kind == "ideographs" and language != "ja":
            import rjieba

            for word, part in rjieba.tag(found[0]):
                yield start, start + len(word), part.startswith(("n", "vn", "an", "j", "l"))
                start += len(word)
        elif kind:
            yield start, end, kind == "ideographs"
        else:
            start, end = regex.fullmatch(bare, text, pos=start, endpos=end).span(1)
            yield start, end, True


def _role(before: str, word: str, after: str, language: str) -> int:
    if language == "ru" and not regex.fullmatch(_RUSSIAN_VERB, word):
        return ADJECTIVE if regex.fullmatch(_RUSSIAN_MODIFIER, word) else NOUN
    if language != "en":
        return OUTSIDE if language in ("de", "ru") else NOUN
    usages = _lexicon("en")["usages"]
    verb, nominal, head = usages.get(word) or usages.get(f"-{word[-3:]}") or (5, 40, 50)
    is_verb = verb > max(40, 1.5 * nominal) or (verb > 0 and after in _OBJECTS)
    is_verb |= verb > 14 and (before in _SUBJECTS.split() or (before == "to" and verb > nominal))
    is_adverb = word.endswith("ly") and (head < 12 or nominal < 25)
    if is_adverb or (is_verb and before not in _ARTICLES):
        return OUTSIDE
    is_participle = word.endswith("ed") and not word.endswith("eed") and len(word) > 4
    return ADJECTIVE if head < 12 or is_participle else NOUN
