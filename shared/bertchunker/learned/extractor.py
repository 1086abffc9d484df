"""The term extractor: tags in a user's own vocabulary."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from bertchunker.learned.base import LearnedTagger, texts_of
from bertchunker.learned.first_analysis import FirstAnalysis
from bertchunker.learned.grammar import Mention, Role
from bertchunker.learned.labels import Examples, Glossary, Labels, normal, read_labels, trimmed
from bertchunker.learned.roger import Roger
from bertchunker.learned.settings import RogerSettings, SpanSettings
from bertchunker.networks.tuning import Settings
from bertchunker.records import Keyword, Source, Term
from bertchunker.support.checks import check_count, require
from bertchunker.support.fingerprints import short_hash
from bertchunker.support.workers import in_slices
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.languages import detect_language, document_language, resolve_language

_LEAST_TERMS = 2
_TEXTS_PER_BATCH = 256


class _Method(Protocol):
    @property
    def settings(self) -> Settings: ...

    def fit(self, training: Examples, validation: Examples | None) -> str:
        """Learn, and return a hash of what was learned."""

    def find(self, analyses: list[Analysis], together: bool) -> list[list[Mention]]:
        """Return each text's mentions. `together` says that they are one document."""

    def write(self, folder: Path) -> dict[str, Any]: ...

    def read(self, folder: Path, learned: dict[str, Any]) -> None: ...


class TermExtractor(LearnedTagger):
    """Learns what a term is from a glossary or from annotated spans.

    Args:
        method: `"tokens"` fine-tunes an encoder, and needs the `torch` extra. `"roger"` ranks
            n-grams by how their words are associated.
        top_n: The most keywords that `tag` gives a chunk.
        language: A code such as `"ru"`. By default it is detected for each document.
        keep_stop_words: Let terms start or end with a stop word.
        settings: The fields of `SpanSettings` or of `RogerSettings`, such as `model` and `seed`.

    Raises:
        ValueError: If the method, the language or a setting is unknown or out of range.
        ImportError: If `"tokens"` is asked for without the `torch` extra.
    """

    def __init__(
        self,
        method: Literal["tokens", "roger"] = "tokens",
        *,
        top_n: int = 5,
        language: str | None = None,
        keep_stop_words: bool = False,
        **settings: Any,
    ) -> None:
        check_count("top_n", top_n, 1)
        self.method, self.top_n, self.keep_stop_words = method, top_n, keep_stop_words
        self.language = language and resolve_language(language)
        self._model = _new_model(method, settings)
        self._glossary = Glossary({})

    def fit(
        self,
        texts: Iterable[str | Source],
        labels: Labels,
        validation: tuple[Iterable[str | Source], Labels] | None = None,
    ) -> Self:
        """Learn from texts and their labels, in place of all that was learned before.

        Args:
            texts: The texts to learn from.
            labels: A list of terms, a mapping of terms to 1 or 0, or for each text its spans: a
                list of `(start, end)` or `(start, end, role)`, or a mapping of roles to such lists.
            validation: Other texts and their labels, as unlike the training texts as later ones
                will be. They choose the best epoch and how readily terms are found.

        Returns:
            This extractor.

        Raises:
            TypeError: If an argument has none of these forms.
            ValueError: If a span lies outside its text, or fewer than two terms occur.
        """
        training = self._examples(texts, labels, "labels", _LEAST_TERMS)
        if validation is not None and (len(validation) != 2 or isinstance(validation[0], str)):
            raise TypeError("validation must be a pair: a list of texts, and their labels")
        held_out = validation and self._examples(*validation, "validation labels", 1)
        learned = self._model.fit(training, held_out)
        self._glossary = training.glossary
        return self._mark_fitted(short_hash(f"{learned}{sorted(self._glossary.labels.items())}"))

    def predict(self, texts: Iterable[str | Source]) -> list[list[Term]]:
        """Find the terms of unrelated texts.

        Args:
            texts: Texts of up to 10 million characters each.

        Returns:
            Each text's terms, best first.

        Raises:
            ValueError: If the extractor is not fitted, or a text is too long.
        """
        return self._terms(texts_of(texts), self.language, together=False)

    def fit_predict(
        self,
        texts: Iterable[str | Source],
        labels: Labels,
        validation: tuple[Iterable[str | Source], Labels] | None = None,
    ) -> list[list[Term]]:
        """Call `fit`, whose arguments and errors it has, and then `predict` on the same texts.

        Returns:
            Each text's terms, best first: the labelled ones, and those like them.
        """
        texts = texts_of(texts)
        return self.fit(texts, labels, validation).predict(texts)

    def settings(self) -> dict[str, Any]:
        """Return the constructor's arguments that a saved folder keeps."""
        names = "method", "top_n", "language", "keep_stop_words"
        return {name: getattr(self, name) for name in names} | self._model.settings.portable()

    def _examples(
        self, texts: Iterable[str | Source], labels: Labels, name: str, least: int
    ) -> Examples:
        examples = read_labels(_analyse(texts_of(texts), self.language, Analysis), labels)
        if len(terms := examples.terms()) < least:
            raise ValueError(
                f"the {name} mark too few terms in their {len(examples.analyses)} texts: found "
                f"{sorted(terms)}, need {least}. Add terms that occur, or texts that use them"
            )
        return examples

    def _keywords(self, texts: list[str], together: bool) -> list[list[Keyword]]:
        language = self.language or (document_language(texts) if together else None)
        keywords = []
        for terms in self._terms(texts, language, together):
            scores = {term.text: term.score for term in reversed(terms)}
            best = dict.fromkeys(term.text for term in terms if term.text)
            keywords.append([Keyword(text, scores[text]) for text in best])
        return keywords

    def _terms(self, texts: list[str], language: str | None, together: bool) -> list[list[Term]]:
        self._check_fitted()
        terms: list[list[Term]] = []
        for batch in in_slices(texts, max(1, len(texts)) if together else _TEXTS_PER_BATCH):
            analyses = _analyse(
                batch, language, FirstAnalysis if self._analysis_version == 1 else Analysis
            )
            terms += map(self._merge, analyses, self._model.find(analyses, together))
        return terms

    def _merge(self, analysis: Analysis, found: Sequence[Mention]) -> list[Term]:
        """Make one term of all its mentions. The glossary overrules the model."""
        mentions: Iterable[Mention] = [*found, *self._glossary.find(analysis)]
        if not self.keep_stop_words:
            mentions = trimmed(analysis, mentions)
        uses: dict[tuple[str, Role], dict[tuple[int, int], float]] = {}
        for first, stop, role, score in mentions:
            start = int(analysis.tokens.starts[first])
            end = int(analysis.tokens.ends[stop - 1]) if first < stop else start
            key = normal(analysis.text[start:end])
            if self._glossary.labels.get(key, True):
                uses.setdefault((key, role), {})[start, end] = score
        terms = []
        for (_, role), scores in uses.items():
            spans = tuple(sorted(scores))
            text = " ".join(analysis.text[slice(*spans[0])].split())
            terms.append(Term(text, max(scores.values()), spans, role))
        return sorted(terms, key=lambda term: (-term.score, -len(term.spans), term.spans))

    def _write(self, folder: Path) -> dict[str, Any]:
        return self._model.write(folder) | {"glossary": self._glossary.labels}

    def _read(self, folder: Path, learned: dict[str, Any]) -> None:
        self._model.read(folder, learned)
        self._glossary = Glossary(learned["glossary"])


def _analyse(texts: list[str], language: str | None, kind: type[Analysis]) -> list[Analysis]:
    return [kind(text, language or detect_language(text)) for text in texts]


def _new_model(method: str, settings: dict[str, Any]) -> _Method:
    if method == "roger":
        return Roger(RogerSettings.of(settings))
    if method != "tokens":
        raise ValueError(f"method must be 'tokens' or 'roger', not {method!r}")
    require("torch", "torch", "transformers")
    from bertchunker.learned.spans import SpanTagger

    return SpanTagger(SpanSettings.of(settings))
