"""Every kind of `labels=` as mentions in texts."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from bertchunker.learned.first_analysis import FirstAnalysis
from bertchunker.learned.grammar import Mention, Role
from bertchunker.support.arrays import Bools
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.parts_of_speech import CAPITAL, MODELLED
from bertchunker.tagging.roles import NOUN, find_word_roles
from bertchunker.tagging.stop_lists import stop_list
from bertchunker.tagging.tokens import ELIDING, tokenise

# Terms, terms with 1 or 0, or for each text its spans.
type Labels = Iterable[Any]


def normal(term: str) -> str:
    """Return the form under which two spellings are one term."""
    return " ".join(term.lower().replace("’", "'").split())


class Glossary:
    """Phrases that are known to be terms, or known not to be."""

    def __init__(self, labels: Mapping[str, bool]) -> None:
        self.labels = dict(labels)
        self._matchers: dict[str, Matcher] = {}

    @classmethod
    def of(cls, labels: Mapping[Any, Any]) -> Glossary:
        """Read a user's terms, each with 1 or 0."""
        known: dict[str, bool] = {}
        for term, label in labels.items():
            if not isinstance(term, str) or label not in (0, 1):
                raise ValueError(f"labels must map terms to 1 or 0, not {term!r} to {label!r}")
            if len((tokens := tokenise(term, "en")).starts):
                key = normal(term[tokens.starts[0] : tokens.ends[-1]])
                known[key] = bool(label) or known.get(key, False)
        return cls(known)

    def find(self, analysis: Analysis) -> list[Mention]:
        """Return the uses of the terms. Where phrases overlap, the longest wins."""
        matches = _longest_first(self._matches(analysis)) if self.labels else []
        return [mention for mention in matches if mention.score]

    def _matches(self, analysis: Analysis) -> Iterator[Mention]:
        if analysis.language not in self._matchers:
            self._matchers[analysis.language] = Matcher(list(self.labels), analysis.language, True)
        matcher = self._matchers[analysis.language]
        for start, end, phrase in matcher.find(analysis.text):
            label = self.labels[matcher.phrases[phrase]]
            yield Mention(*analysis.words_within(start, end), score=float(label))


class Examples(NamedTuple):
    """Analysed texts with their true mentions. `glossary` is empty if the labels were spans."""

    analyses: list[Analysis]
    mentions: list[list[Mention]]
    glossary: Glossary

    def terms(self) -> set[str]:
        """Return the distinct terms that the texts mention."""
        return {term for term, _ in self.terms_with_roles()}

    def terms_with_roles(self) -> set[tuple[str, Role]]:
        """Return each distinct pair of a term and its role."""
        return {
            (normal(analysis.spell(first, stop)), role)
            for analysis, mentions in zip(self.analyses, self.mentions, strict=True)
            for first, stop, role, _ in mentions
            if first < stop
        }


def read_labels(analyses: list[Analysis], labels: Labels) -> Examples:
    """Find the labels in the texts."""
    if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
        raise TypeError("labels must be terms, a mapping of terms to 1 or 0, or each text's spans")
    entries = list(labels)
    if isinstance(labels, Mapping) or all(isinstance(entry, str) for entry in entries):
        glossary = Glossary.of(labels if isinstance(labels, Mapping) else dict.fromkeys(entries, 1))
        return Examples(analyses, list(map(glossary.find, analyses)), glossary)
    if len(entries) != len(analyses):
        raise ValueError(f"there are {len(analyses)} texts, but spans for {len(entries)}")
    mentions = [
        _longest_first(_read_spans(analysis, spans, number))
        for number, (analysis, spans) in enumerate(zip(analyses, entries, strict=True))
    ]
    return Examples(analyses, mentions, Glossary({}))


def read_teanga(corpus: Any, layer: str, text_layer: str = "text") -> tuple[list[str], list[Any]]:
    """Read a Teanga corpus as the arguments of `TermExtractor.fit`.

    Args:
        corpus: A `teanga.Corpus`.
        layer: The layer of spans. Their data, if strings, are their roles.
        text_layer: The layer of characters that they point into.

    Returns:
        The texts of the documents that have `layer`, and the spans of each.

    Raises:
        ValueError: If the corpus lacks either layer.
    """
    texts, labels = [], []
    if not {layer, text_layer} <= set(corpus.meta):
        raise ValueError(
            f"the corpus lacks {layer!r} or {text_layer!r}: it has {list(corpus.meta)}"
        )
    for document in corpus.docs:
        if layer in document.layers:  # A document without the layer has not been annotated.
            spans = zip(document[layer].indexes(text_layer), document[layer].data, strict=True)
            texts.append(document[text_layer].raw)
            labels.append(
                [(*span, role if isinstance(role, str) else None) for span, role in spans]
            )
    return texts, labels


def _read_spans(analysis: Analysis, spans: Any, number: int) -> Iterator[Mention]:
    if isinstance(spans, Mapping):
        spans = [(*span, role) for role, each in spans.items() for span in each]
    for span in spans:
        try:
            start, end = map(operator.index, span[:2])
            [role] = span[2:] or [None]
            is_valid = 0 <= start <= end <= len(analysis.text) and isinstance(role, str | None)
        except TypeError, ValueError:
            is_valid = False
        if not is_valid:
            raise ValueError(
                f"a span must be (start, end) or (start, end, role) within its text; text {number} "
                f"has {len(analysis.text)} characters and the span {span!r}"
            )
        first, stop = analysis.words_within(start, end)
        if first < stop or start == end:
            yield Mention(first, stop if start < end else first, role)


def _longest_first(mentions: Iterable[Mention]) -> list[Mention]:
    taken: set[int] = set()
    kept = []
    for mention in sorted(mentions, key=lambda mention: mention.first - mention.stop):
        if taken.isdisjoint(words := range(mention.first, mention.stop)):
            taken.update(words)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention[:2])


def find_stop_words(analysis: Analysis) -> Bools:
    """Tell stop words from nouns, and from parts of names such as "New York" or "vitamin A"."""
    if isinstance(analysis, FirstAnalysis):
        return analysis.is_stop
    tokens, shapes, language = analysis.tokens, analysis.shapes, analysis.language
    is_acronym = shapes.is_acronym & (not analysis.text.isupper())
    is_stop: Bools = (analysis.among(stop_list(language)) & ~is_acronym)[tokens.ids]
    is_stop &= ~(tokens.joined & (shapes.first == CAPITAL)[tokens.ids])
    if language in MODELLED and language != "en":  # Their lists hold common nouns.
        is_stop &= find_word_roles(analysis).roles != NOUN
    return is_stop if language in ELIDING else is_stop | tokens.after_apostrophe()


def trimmed(analysis: Analysis, mentions: Iterable[Mention]) -> Iterator[Mention]:
    """Take the stop words off the edges of each mention, and drop it if nothing is left."""
    is_stop = find_stop_words(analysis).tolist()
    for first, stop, role, score in mentions:
        kept = [index for index in range(first, stop) if not is_stop[index]]
        if kept or first == stop:
            yield Mention(*((kept[0], kept[-1] + 1) if kept else (first, stop)), role, score)
