"""Finding a user's phrases in text: a vocabulary, stop phrases, or a term extractor's glossary."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import slices
from bertchunker.tagging.inflection import base_forms, lower_case, other_forms
from bertchunker.tagging.spelling import LONGEST_ACRONYM, is_plain_word, lemma
from bertchunker.tagging.tokens import Tokens, tokenise, unescaped

BLANK_LINE = re.compile(r"(?:\r\n|\r(?!\n)|\n)[^\S\r\n]*[\r\n]")

_SPACE = re.compile(r"\s+")
_SPACE_OR_MARKUP = re.compile(r"(?m:^[ \t]*>)|[-\s–_*`\[\]®™]")
_SIGNS = re.compile(r"([.#@$](?=\w))?.*?((?<=\w)(?<!\+)[+−-])?", re.S)  # ".NET" is not "net".


class Match(NamedTuple):
    """Where a text holds a phrase, and the index of that phrase."""

    start: int
    end: int
    phrase: int


class _Node(dict[tuple[str, str], "_Node"]):
    """A node of the tree of phrases. Each step is what parts two words, and the second of them."""

    ends: tuple[tuple[int, str, str], ...] = ()  # the phrases that end here, with their signs


class Matcher:
    """Finds phrases in any letter case, in time that does not grow with their number.

    Args:
        phrases: What to find. One without a word is never found.
        language: The code of the texts' language.
        exact: Match whole words as they are spelled. Otherwise a phrase also matches inflected,
            inside a compound such as "Falcon-based", and with hyphens or markup for its spaces.
        strict: Match no other word that only looks alike: "it" for "IT", or "caso" for "casa".
    """

    def __init__(
        self, phrases: Sequence[str], language: str, exact: bool = False, strict: bool = False
    ) -> None:
        self._tests: dict[int, list[tuple[int, Callable[[str], object]]]] = {}
        self.phrases, self._language, self._exact = phrases, language, exact
        self._root = _Node()
        text = "\n\n".join(phrases)
        tokens, keys = self._read(text)
        offsets = np.cumsum([0, *(len(phrase) + 2 for phrase in phrases)])
        edges, ids = tokens.starts.searchsorted(offsets).tolist(), tokens.ids.tolist()
        gaps = ["", *map(self._gap, slices(text, tokens.ends[:-1], tokens.starts[1:]))]
        variants = [] if exact else other_forms(tokens.spellings, language)
        for number, phrase in enumerate(phrases):
            first, stop = edges[number : number + 2]
            if first == stop:
                continue
            *steps, (gap, key) = [
                (gaps[at] * (at > first), keys[ids[at]]) for at in range(first, stop)
            ]
            signs = ("", "") if exact else _SIGNS.fullmatch(phrase.strip()).groups("")  # type: ignore[union-attr]
            if strict and not signs[0]:
                tests = (_test_of(tokens.spellings[each], language) for each in ids[first:stop])
                self._tests[number] = [(at, test) for at, test in enumerate(tests) if test]
            for last in {key, *(variants[ids[stop - 1]] if variants else ())}:
                node = self._root
                for step in *steps, (gap, last):
                    node = node.setdefault(step, _Node())
                node.ends += ((number, signs[0], signs[1]),)

    def _read(self, text: str) -> tuple[Tokens, list[str]]:
        tokens = tokenise(text, self._language, atoms=not self._exact)
        words = lower_case(" ".join(tokens.spellings)).split()
        return tokens, words if self._exact else base_forms(words, self._language)

    def _gap(self, between: str) -> str:
        if self._exact:
            return _SPACE.sub(" ", lower_case(between))
        return _SPACE_OR_MARKUP.sub("", lower_case(unescaped(between)))

    def find(self, text: str) -> Iterator[Match]:
        """Yield every use of every phrase, by its start. None goes on over a blank line."""
        tokens, keys = self._read(text)
        opens = np.array([("", key) in self._root for key in keys], bool)
        ids, starts, ends = tokens.ids.tolist(), tokens.starts.tolist(), tokens.ends.tolist()
        for first in np.flatnonzero(opens[tokens.ids]).tolist():
            node, last = self._root["", keys[ids[first]]], first
            while True:
                for number, before, after in node.ends:
                    tests = self._tests.get(number, ())
                    if (
                        text.endswith(before, 0, starts[first])
                        and text.startswith(after, ends[last])
                        and all(test(tokens.spellings[ids[first + at]]) for at, test in tests)
                    ):
                        yield Match(starts[first], ends[last], number)
                if not node or (last := last + 1) == len(ids):
                    break
                between = text[ends[last - 1] : starts[last]]
                step = self._gap(between), keys[ids[last]]
                if step not in node or BLANK_LINE.search(between):
                    break
                node = node[step]


def _test_of(word: str, language: str) -> Callable[[str], object] | None:
    """Return what a word of the text must pass besides having this one's key."""
    if word.isupper() and word.isalpha() and len(word) <= LONGEST_ACRONYM:
        flags = re.NOFLAG if is_plain_word(word.lower(), language) else re.IGNORECASE
        return re.compile(f"{re.escape(word)}s?", flags).fullmatch
    if language == "it" and (entry := lemma(word.lower(), language)):  # Its keys lack the gender.
        return lambda other: lemma(other.lower(), language) in (entry, word.lower(), None)
    return None
