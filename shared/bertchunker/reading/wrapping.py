"""Sentences and words that the end of a line or a page has broken."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from bertchunker.text.patterns import LIST_ITEM

_SENTENCE_END = re.compile(r"[.!?:…。！？：؟।][\"'”’»)\]*_]*\d{0,2}\s*$(?<!\d\.\d)(?<!\d\.\d\d)")
_LAST_WORD = re.compile(r"([^\W\d_][\w-]*)?(?<=\w)[-‐\xad]$")
_BROKEN_ADDRESS = re.compile(r"://\S*[-./_=]$|://$")
_REST_OF_ADDRESS = re.compile(r"[a-z\d][\w-]*(?:/|[.#-]\w)")
_WORD = re.compile(r"\w+(?:-\w+)*")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_CONJUNCTIONS = frozenset("and or to und oder bzw sowie en of och og eller и или".split())
LEADER = re.compile(r" ?(?:[.·] ?){5,}+")  # from a title to its page, in a table of contents


def ends_sentence(line: str) -> bool:
    """Tell whether a line ends in a full stop or the like."""
    return bool(_SENTENCE_END.search(line[-12:]))


def runs_on(last: str, first: str, is_full: bool) -> bool:
    """Tell whether a sentence goes on from the last line of a page or column to the next line.

    Args:
        last: The line before the break.
        first: The line after it.
        is_full: Whether `last` reaches the margin.
    """
    if ends_sentence(last) or LIST_ITEM.match(first) or first.startswith(("#", "|", "```")):
        return False
    if first[:1].islower() or last.endswith((",", "\xad")):
        return True
    is_prose = last[-1:].isalpha() or last.endswith(("-", "、", "，"))
    # A short line without a stop is more likely the next title than the end of a sentence.
    return is_full and is_prose and (2 * len(first) > len(last) or ends_sentence(first))


class Joiner:
    """Joins the broken lines of one document, whose spelling decides which hyphens stay."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._text = "\n".join(lines)

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(_WORD.findall(self._text.lower()))

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether the typesetter hyphenated. If not, each hyphen is the author's."""
        pairs = re.findall(r"[-‐\xad]\n *([^\W\d_]+)", self._text.lower())
        # Half a word is seen nowhere else, as the second word of a compound often is.
        pieces = Counter(pairs)
        return 3 * sum(self._uses[tail] <= pieces[tail] for tail in pairs) >= len(pairs)

    def ending(self, line: str, following: str, space: str = " ") -> str:
        """Return a line as it must stand right before the next: with `space`, or run into it."""
        if following.startswith("//") and line.endswith(("http:", "https:")):
            return line
        if (
            "//" in line
            and _BROKEN_ADDRESS.search(line[-200:])
            and _REST_OF_ADDRESS.match(following)
        ):
            return line
        broken = _LAST_WORD.search(line[-40:]) if line.endswith(("-", "‐", "\xad")) else None
        tail = _WORD.match(following)
        if not (broken and tail):
            is_unspaced = _UNSPACED.match(line[-1:]) and _UNSPACED.match(following)
            return line if is_unspaced and space == " " else line + space
        if line.endswith("\xad"):
            return line[:-1]
        head, rest = broken[1] or "", tail[0]
        whole, compound = self._uses[f"{head}{rest}".lower()], self._uses[f"{head}-{rest}".lower()]
        if whole != compound and head:
            return line[:-1] if whole > compound else line
        if rest in _CONJUNCTIONS:  # "pre- and post-war"
            return line + space
        is_one_word = rest[0].islower() or (head.isupper() and rest.isupper() and len(head) > 2)
        if not (head.isalpha() and is_one_word and "-" not in rest):
            return line
        are_words = self._uses[head.lower()] > 1 and self._uses[rest.lower()] > 1
        is_compound = are_words and min(len(head), len(rest)) > 3
        return line if is_compound or not self._breaks_words else line[:-1]
