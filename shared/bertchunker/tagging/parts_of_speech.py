"""Which words may be part of a noun phrase, and which may end one, without a tagger."""

import re
from typing import Final

from bertchunker.tagging.background import background
from bertchunker.tagging.tokens import Tokens

OUTSIDE: Final = 0
MODIFIER: Final = 1
NOUN: Final = 2

ARTICLES = frozenset("a an the its their his her our your my each every these this".split())
OBJECT_STARTS = (ARTICLES - {"this", "each", "every"}) | {
    "it",
    "them",
    "us",
    "him",
    "how",
    "whether",
}
SUBJECT_ENDS = frozenset(
    "i we you they he she it who which can could will would may might must should shall not".split()
)

# Bounds on a word's `Usage`.
_MOSTLY_VERB, _SOMETIMES_VERB, _SELDOM_HEAD, _SELDOM_NOMINAL = 40, 14, 12, 25

_RUSSIAN_VERB = re.compile(
    r".{2,}(?:[аеиуыя]ть|ться|тся|л[аио]сь|лся|[аеяую]ет|[аеяую]ют|[аеяу]ем|[иы]в[аш]я?|уя"
    r"|[аия]ли|[вз]ал[ао]?|[^аеиоуя]ил[ао]?|[дрсжчв]ит|[дрнвс]ят|[нк]о|[ае]ны)"
)
_RUSSIAN_MODIFIER = re.compile(
    r".{2,}(?:ый|ой|ая|яя|ое|ее|ые|ого|его|ому|ему|ых|их|ыми|ими|ую|юю|ым|[кгхшщч]и[йем]|[нк]ом)"
)


def find_roles(text: str, tokens: Tokens, language: str) -> list[int]:
    """Return `OUTSIDE`, `MODIFIER` or `NOUN` for each token."""
    judge = {"en": _english, "ru": _russian, "de": _german}.get(language)
    roles = [NOUN * is_content for is_content in tokens.is_content]
    for index, role in enumerate(roles):
        if role and judge:
            spelling = text[tokens.starts[index] : tokens.ends[index]]
            is_plain = spelling.istitle() and spelling.isalpha()
            is_name = spelling[0].isupper() and (tokens.joined[index] or not is_plain)
            if not is_name:
                roles[index] = judge(tokens, index, spelling)
    return roles


def _english(tokens: Tokens, index: int, spelling: str) -> int:
    word = tokens.words[index]
    verb, nominal, head = background("en").usage(word)
    before = tokens.words[index - 1] if tokens.joined[index] else ""
    has_next = index + 1 < len(tokens.words) and tokens.joined[index + 1]
    after = tokens.words[index + 1] if has_next else ""
    if word.endswith("ly") and (head < _SELDOM_HEAD or nominal < _SELDOM_NOMINAL):
        return OUTSIDE
    if before not in ARTICLES:
        if verb > _MOSTLY_VERB and verb > 1.5 * nominal:
            return OUTSIDE
        if (after in OBJECT_STARTS and verb > 0) or (
            verb > _SOMETIMES_VERB
            and (before in SUBJECT_ENDS or (before == "to" and verb > nominal))
        ):
            return OUTSIDE
    is_participle = word.endswith("ed") and not word.endswith("eed") and len(word) > 4
    return MODIFIER if head < _SELDOM_HEAD or is_participle else NOUN


def _russian(tokens: Tokens, index: int, spelling: str) -> int:
    word = tokens.words[index]
    if _RUSSIAN_VERB.fullmatch(word):
        return OUTSIDE
    return MODIFIER if _RUSSIAN_MODIFIER.fullmatch(word) else NOUN


def _german(tokens: Tokens, index: int, spelling: str) -> int:
    return NOUN if spelling[0].isupper() else OUTSIDE
