"""The tagger: candidates, then a method that scores them, then a ranker that picks."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from typing import Literal, Protocol, runtime_checkable

from bertchunker.records import Chunk, Keyword, Tags
from bertchunker.support.checks import check_count, check_text
from bertchunker.support.extras import require
from bertchunker.tagging import rake
from bertchunker.tagging.candidates import Candidate, Passage
from bertchunker.tagging.context import find_context
from bertchunker.tagging.languages import detect_language, document_language, resolve_language
from bertchunker.tagging.ranking import by_score, farthest_apart
from bertchunker.tagging.salience import SalientWords, salient_terms
from bertchunker.tagging.tokens import tokenise

MAX_TAGGED_LENGTH = 10_000_000
METHODS = "rake", "embedding", "summary", "attention", "cluster", "generative"
RANKERS = "score", "diversity"

_SHORTLIST = 30
_POOL_PER_KEYWORD = 3
_TEXTS_PER_BATCH = 256


@runtime_checkable
class TagsChunks(Protocol):
    """What the adapters ask of a tagger."""

    def tag(self, chunks: Sequence[Chunk | str], title: str | None = None) -> list[Tags]:
        """Tag the chunks of one document, in order."""


@dataclass(frozen=True)
class Tagger:
    """Finds keywords and context. It is immutable, and safe to share between threads.

    Args:
        method: One of `METHODS`. All but `"rake"` need the `torch` extra.
        top_n: The most keywords per text.
        language: A code such as `"ru"`. By default it is detected for each document.
        model: A Hub id or folder, in place of the method's default model.
        ranker: `"score"`, or `"diversity"` for good keywords that are far apart in meaning.
        stop_phrases: Phrases that no tag may contain, in any inflection.
    """

    method: str = "rake"
    top_n: int = 5
    language: str | None = None
    model: str | None = None
    ranker: Literal["score", "diversity"] = "score"
    stop_phrases: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_count("top_n", self.top_n, 1)
        for name, known in ("method", METHODS), ("ranker", RANKERS):
            if getattr(self, name) not in known:
                raise ValueError(f"{name} must be one of {known}, not {getattr(self, name)!r}")
        if isinstance(self.stop_phrases, str):
            raise TypeError("stop_phrases must be a list of phrases, not one string")
        object.__setattr__(self, "stop_phrases", tuple(map(check_text, self.stop_phrases)))
        object.__setattr__(self, "language", self.language and resolve_language(self.language))
        object.__setattr__(self, "model", self.model and os.fspath(self.model))
        if self.method != "rake" or self.ranker == "diversity":
            require("torch", "torch", "sentence_transformers")
        elif self.model:
            raise ValueError("the rake method has no model; choose another method, or no model")

    def extract(self, text: str, top_n: int | None = None) -> list[Keyword]:
        """Return a text's keywords, best first."""
        [keywords] = self.extract_many([text], top_n)
        return keywords

    def extract_many(
        self, texts: Iterable[str], top_n: int | None = None
    ) -> Iterator[list[Keyword]]:
        """Return the keywords of unrelated texts, lazily and in order."""
        if isinstance(texts, str | bytes):
            raise TypeError("extract_many takes an iterable of texts; for one text, call extract")
        count = self.top_n if top_n is None else top_n
        check_count("top_n", count, 1)
        return self._keywords(map(self._read, texts), count)

    def tag(self, chunks: Iterable[Chunk | str], title: str | None = None) -> list[Tags]:
        """Tag the chunks of one document, which must be in order."""
        return self._tag(chunks, title, self.top_n)

    def context(self, chunks: Iterable[Chunk | str], title: str | None = None) -> list[list[str]]:
        """Return the context that `tag` would, without the cost of keywords."""
        return [tags.context for tags in self._tag(chunks, title, 0)]

    def _tag(self, chunks: Iterable[Chunk | str], title: str | None, count: int) -> list[Tags]:
        chunks = chunks if isinstance(chunks, str) else list(chunks)
        texts = chunk_texts(chunks)
        language = self.language or document_language(texts)
        terms = []

        def passages() -> Iterator[Passage]:
            for text in texts:
                passage = self._read(text, language)
                if len(texts) > 1:
                    terms.append(salient_terms(passage))
                yield passage

        found = self._keywords(passages(), count) if count else ([] for _ in passages())
        keywords = [[keyword.text for keyword in each] for each in found]
        words = SalientWords(terms, partial(self._read, language=language))
        contexts = find_context(chunks, title, words)
        return list(map(Tags, keywords, contexts))

    def _read(self, text: str, language: str | None = None) -> Passage:
        check_text(text, MAX_TAGGED_LENGTH)
        language = language or self.language or detect_language(text)
        banned = frozenset(tuple(tokenise(phrase, language).stems) for phrase in self.stop_phrases)
        return Passage(text, language, banned)

    def _keywords(self, passages: Iterator[Passage], count: int) -> Iterator[list[Keyword]]:
        while batch := list(islice(passages, _TEXTS_PER_BATCH)):
            by_language = defaultdict(list)
            for passage in batch:
                rake.score_candidates(passage)
                if passage.candidates:
                    by_language[passage.language].append(passage)
            for group in by_language.values():
                self._choose(group, count)
            yield from ([_as_keyword(chosen) for chosen in each.candidates] for each in batch)

    def _choose(self, passages: list[Passage], count: int) -> None:
        """Leave each passage, all of one language, with its keywords as its candidates."""
        pool = count if self.ranker == "score" else _POOL_PER_KEYWORD * count
        if self.method != "rake":
            for passage in passages:
                passage.candidates = by_score(passage, max(_SHORTLIST, 2 * pool))
            import_module(f"bertchunker.tagging.neural.{self.method}").rescore(passages, self.model)
        for passage in passages:
            passage.candidates = by_score(passage, pool)
        if self.ranker == "diversity":
            from bertchunker.tagging.neural.encoder import embed_candidates

            encoder = self.model if self.method in ("rake", "embedding", "cluster") else None
            for passage, vectors in zip(passages, embed_candidates(passages, encoder), strict=True):
                passage.candidates = farthest_apart(passage.candidates, vectors, count)


def chunk_texts(chunks: Sequence[Chunk | str]) -> list[str]:
    """Return the texts of a document's chunks."""
    if isinstance(chunks, str):
        raise TypeError("tag takes a document's chunks; for one text, call extract or pass [text]")
    return [check_text(c.text if isinstance(c, Chunk) else c, MAX_TAGGED_LENGTH) for c in chunks]


def _as_keyword(candidate: Candidate) -> Keyword:
    return Keyword(candidate.text, 0.5 + 0.5 * math.tanh(candidate.score / 2))
