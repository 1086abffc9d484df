"""Candidates: noun-like phrases, merged by stem and shown as the text spells them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bertchunker.tagging.parts_of_speech import NOUN, OUTSIDE, find_roles
from bertchunker.tagging.tokens import Tokens, tokenise
from bertchunker.text.characters import encodable

Stems = tuple[str, ...]


@dataclass
class Candidate:
    """A phrase, the index of its first token at each of its uses, and its score so far."""

    text: str
    stems: Stems
    places: list[int] = field(default_factory=list)
    score: float = 0.0


class Passage:
    """A text with its tokens and candidates."""

    def __init__(
        self, text: str, language: str, stop_phrases: frozenset[Stems] = frozenset()
    ) -> None:
        self.text, self.language, self.stop_phrases = encodable(text), language, stop_phrases
        self.tokens = tokenise(text, language)
        self.roles = find_roles(text, self.tokens, language)
        self.has_stop_phrase = False
        for start, stop in _matches(self.tokens, stop_phrases):
            self.roles[start:stop] = [OUTSIDE] * (stop - start)
            self.has_stop_phrase = True

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The phrases, in the order of their first uses until a method replaces them."""
        phrases = list(self._phrases())
        return self.merge(sorted({*phrases, *self._recurring_heads(phrases)}))

    def merge(self, spans: Iterable[tuple[int, int]]) -> list[Candidate]:
        """Make one candidate of all the spans of tokens that have the same stems."""
        merged: dict[Stems, Candidate] = {}
        for start, stop in spans:
            stems = tuple(self.tokens.stems[start:stop])
            if stems not in merged:
                merged[stems] = Candidate(self.spell(start, stop), stems)
            merged[stems].places.append(start)
        return list(merged.values())

    def add_scores(self, gains: Iterable[float]) -> None:
        """Add to the score of each candidate."""
        for candidate, gain in zip(self.candidates, gains, strict=True):
            candidate.score += float(gain)

    def _recurring_heads(self, phrases: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        """Yield the nouns that end several different phrases: they are a topic themselves."""
        stems = self.tokens.stems
        endings = Counter(phrase[-1] for phrase in {tuple(stems[a:b]) for a, b in phrases})
        return ((stop - 1, stop) for _, stop in phrases if endings[stems[stop - 1]] > 1)

    def spell(self, start: int, stop: int) -> str:
        """Return tokens `start` to `stop` as the text has them, on one line."""
        return " ".join(self.text[self.tokens.starts[start] : self.tokens.ends[stop - 1]].split())

    def _phrases(self) -> Iterator[tuple[int, int]]:
        """Yield the longest runs of phrase words that end in a noun."""
        # Without a grammar for the language, a long run is more likely a clause.
        longest = {"en": 4, "ru": 3}.get(self.language, 2)
        start = stop = 0
        for index, role in enumerate([*self.roles, OUTSIDE]):
            if role == OUTSIDE or not self.tokens.joined[index]:
                for end in range(stop, start, -longest):
                    if self.roles[end - 1] == NOUN:
                        yield max(start, end - longest), end
                start = stop = index + (role == OUTSIDE)
            if role == NOUN:
                stop = index + 1


def _matches(tokens: Tokens, phrases: frozenset[Stems]) -> Iterator[tuple[int, int]]:
    for length in {len(phrase) for phrase in phrases if phrase}:
        for start in range(len(tokens.stems) - length + 1):
            if tuple(tokens.stems[start : start + length]) in phrases:
                yield start, start + length
