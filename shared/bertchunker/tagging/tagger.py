"""The tagger: candidates, then a method that scores them, then a ranker that picks."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import chain, repeat
from typing import Literal, Protocol, runtime_checkable

import numpy as np

from bertchunker.records import Chunk, Keyword, Source, Tags
from bertchunker.support.arrays import sigmoid
from bertchunker.support.checks import as_source, check_count, check_text, require
from bertchunker.support.workers import available_cores, batched, stream
from bertchunker.tagging import rake
from bertchunker.tagging.candidates import Batch, Candidates
from bertchunker.tagging.documents import MAX_TAGGED_LENGTH, Documents, chunk_texts
from bertchunker.tagging.languages import resolve_language
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.methods import METHODS
from bertchunker.tagging.salience import Located, Terms, find_contexts, salient_words
from bertchunker.tagging.shortlist import (
    Candidate,
    by_score,
    farthest_apart,
    shortlists,
    spelled_alike,
)
from bertchunker.tagging.vocabulary import check_terms, with_vocabulary

__all__ = ["MAX_TAGGED_LENGTH", "METHODS", "RANKERS", "Tagger", "TagsChunks", "chunk_texts"]

RANKERS = "score", "diversity"

_POOL_PER_KEYWORD = 3
_SPARE_CANDIDATES = 5  # for those that a better one covers
_BATCH_LENGTH, _BATCH_DOCUMENTS = 1 << 19, 1024
_MOST_THREADS = 2  # More would wait for the interpreter lock.


_Titled = tuple[Sequence[Chunk | Source | str], str | None]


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
        top_n: The most keywords per text, unless it holds more terms of the vocabulary.
        language: A code such as `"ru"`. By default it is detected.
        model: A Hub id or folder, in place of the method's default model.
        ranker: `"score"`, or `"diversity"` for good keywords that are far apart in meaning.
        stop_phrases: Phrases that no tag may contain, in any case or inflection.
        vocabulary: Terms that tag, in this spelling, every text that holds them in any case or
            inflection. They come first, with a score of 1. "IT" does not match the word "it".

    Raises:
        ValueError: If a setting is unknown or out of range, or a term has no word.
        TypeError: If `stop_phrases` or `vocabulary` is not a list of strings.
        ImportError: If the method or ranker needs the `torch` extra, and that is missing.
    """

    method: str = "rake"
    top_n: int = 5
    language: str | None = None
    model: str | None = None
    ranker: Literal["score", "diversity"] = "score"
    stop_phrases: Sequence[str] = ()
    vocabulary: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_count("top_n", self.top_n, 1)
        for name, known in ("method", tuple(METHODS)), ("ranker", RANKERS):
            if getattr(self, name) not in known:
                raise ValueError(f"{name} must be one of {known}, not {getattr(self, name)!r}")
        for name in "stop_phrases", "vocabulary":
            if isinstance(getattr(self, name), str | bytes | os.PathLike):
                raise TypeError(f"{name} must be a list of phrases, not one string or path")
            object.__setattr__(self, name, tuple(map(check_text, getattr(self, name))))
        check_terms(self.vocabulary)
        object.__setattr__(self, "language", self.language and resolve_language(self.language))
        object.__setattr__(self, "model", self.model and os.fspath(self.model))
        if self.needs_torch:
            require("torch", "torch", "sentence_transformers")
        elif self.model:
            raise ValueError(
                f"the {self.method} method has no model; choose another method, or no model"
            )

    @property
    def needs_torch(self) -> bool:
        """Whether it runs a network in torch, which uses all the cores by itself."""
        return METHODS[self.method].rescore is not None or self.ranker == "diversity"

    def extract(self, text: str | Source, top_n: int | None = None) -> list[Keyword]:
        """Find the keywords of one text.

        Args:
            text: A text or a `Source`, of up to 10 million characters.
            top_n: The most keywords, in place of the tagger's own `top_n`.

        Returns:
            The keywords, best first.

        Raises:
            TypeError: If the text is no `str` or `Source`.
            ValueError: If it is too long, or the method's default model lacks its language.
        """
        [keywords] = self.extract_many([text], top_n)
        return keywords

    def extract_many(
        self, texts: Iterable[str | Source], top_n: int | None = None
    ) -> Iterator[list[Keyword]]:
        """Find the keywords of unrelated texts, much faster than one at a time.

        Args:
            texts: Any number of texts, which are read a batch at a time.
            top_n: The most keywords, in place of the tagger's own `top_n`.

        Returns:
            What `extract` gives for each text, lazily and in order.

        Raises:
            TypeError, ValueError: As `extract` does, after the results of the texts before.
        """
        count = keyword_count(texts, top_n, self.top_n)
        titled = (([as_source(text)], None) for text in texts)
        return self._on_threads(partial(self._extract, count=count), titled)

    def tag(self, chunks: Iterable[Chunk | str], title: str | None = None) -> list[Tags]:
        """Tag the chunks of one document.

        Args:
            chunks: Its chunks or their texts, in order.
            title: Its title. By default that of the chunks' `Source`, or else a first line that
                looks like one.

        Returns:
            The keywords and context of each chunk. A phrase is spelled one way in all of them.

        Raises:
            TypeError, ValueError: As `extract` does, for any chunk.
        """
        [tags] = self.tag_many([chunks], [title])
        return tags

    def tag_many(
        self,
        documents: Iterable[Iterable[Chunk | Source | str]],
        titles: Iterable[str | None] | None = None,
    ) -> Iterator[list[Tags]]:
        """Tag many documents, each apart from the others, much faster than one at a time.

        Args:
            documents: The chunks of each document. They are read a batch at a time.
            titles: A title or `None` for each document.

        Returns:
            What `tag` gives for each document, lazily and in order.

        Raises:
            TypeError, ValueError: As `tag` does, after the results of the documents before.
        """
        return self._tag_many(documents, titles, self.top_n)

    def context(
        self, chunks: Iterable[Chunk | Source | str], title: str | None = None
    ) -> list[list[str]]:
        """Find the context that `tag` would, without the cost of keywords.

        Args:
            chunks: One document's chunks or their texts, in order.
            title: Its title. By default, a first line that looks like one.

        Returns:
            The terms of each chunk's context.

        Raises:
            TypeError, ValueError: As `tag` does.
        """
        [contexts] = self.context_many([chunks], [title])
        return contexts

    def context_many(
        self,
        documents: Iterable[Iterable[Chunk | Source | str]],
        titles: Iterable[str | None] | None = None,
    ) -> Iterator[list[list[str]]]:
        """Return what `context` gives for each document. It takes what `tag_many` takes."""
        return ([tags.context for tags in each] for each in self._tag_many(documents, titles, 0))

    def _tag_many(
        self,
        documents: Iterable[Iterable[Chunk | Source | str]],
        titles: Iterable[str | None] | None,
        count: int,
    ) -> Iterator[list[Tags]]:
        if isinstance(titles, str):
            raise TypeError("titles must be a list with a title or None for each document")
        listed = (
            chunks if isinstance(chunks, str | Source) else list(chunks) for chunks in documents
        )
        titled = zip(listed, repeat(None) if titles is None else titles, strict=titles is not None)
        return self._on_threads(partial(self._tag, count=count), titled)

    def _on_threads[Result](
        self, work: Callable[[list[_Titled]], list[Result]], documents: Iterable[_Titled]
    ) -> Iterator[Result]:
        threads = 1 if self.needs_torch else min(available_cores(), _MOST_THREADS)
        return chain.from_iterable(stream(work, _in_groups(documents), threads))

    def _extract(self, group: list[_Titled], count: int) -> list[list[Keyword]]:
        chosen, _ = self._read(Documents([chunks for chunks, _ in group], self.language), count)
        scores = iter(sigmoid(np.array([c.score for each in chosen for c in each])).tolist())
        return [[Keyword(candidate.text, next(scores)) for candidate in each] for each in chosen]

    def _tag(self, group: list[_Titled], count: int) -> list[list[Tags]]:
        documents = Documents([chunks for chunks, _ in group], self.language)
        titles = [
            placed.source.title if title is None else title
            for placed, (_, title) in zip(documents.placed, group, strict=True)
        ]
        read = cache(lambda: self._read(documents, count))
        words = salient_words(documents, titles, lambda: read()[1], self._banned)
        chosen = iter(read()[0]) if count else repeat([])
        return [
            [Tags([candidate.text for candidate in next(chosen)], terms) for terms in contexts]
            for contexts in map(find_contexts, documents.placed, titles, words)
        ]

    def _read(self, documents: Documents, count: int) -> tuple[list[list[Candidate]], Located]:
        """Return each chunk's keywords, and where its words are for the context."""
        chosen: dict[int, list[Candidate]] = {}
        located: Located = {}
        for numbers, batch in documents.batches(self._banned):
            terms = Terms(batch)
            located |= {number: (terms, own) for own, number in enumerate(numbers)}
            if count:
                chosen |= zip(numbers, self._choose(batch, count), strict=True)
        return spelled_alike([chosen[n] for n in sorted(chosen)], documents.owners), located

    def _choose(self, batch: Batch, count: int) -> list[list[Candidate]]:
        method, language = METHODS[self.method], batch.analysis.language
        pool = count if self.ranker == "score" else _POOL_PER_KEYWORD * count
        candidates = Candidates(batch, method.wants_pairs)
        most = None if method.rescore else pool + pool // 2 + _SPARE_CANDIDATES
        found = shortlists(candidates, rake.score(candidates), count, most)
        found = method.apply(batch.texts, found, language, self.model)
        if method.rescore and (banned := self._banned(language)):  # It may write its own phrases.
            found = [[c for c in each if c.end or not any(banned.find(c.text))] for each in found]
        found = [by_score(each, pool, not method.wants_pairs) for each in found]
        if self.ranker == "diversity" and any(found):
            from bertchunker.tagging.neural.encoder import embed_candidates

            encoder = self.model if method.takes_encoder else None
            vectors = embed_candidates(found, encoder, language)
            found = list(map(farthest_apart, found, vectors, repeat(count)))
        if matcher := _matcher(tuple(self.vocabulary), language, True):
            return with_vocabulary(batch, found, matcher, count)
        return found

    def _banned(self, language: str) -> Matcher | None:
        return _matcher(tuple(self.stop_phrases), language)


@lru_cache(maxsize=32)
def _matcher(phrases: tuple[str, ...], language: str, strict: bool = False) -> Matcher | None:
    return Matcher(phrases, language, strict=strict) if phrases else None


def keyword_count(texts: object, top_n: int | None, default: int) -> int:
    """Check the arguments of any tagger's `extract_many`, and return how many keywords to find."""
    if isinstance(texts, str | bytes | Source):
        raise TypeError("extract_many takes an iterable of texts; for one text, call extract")
    count = default if top_n is None else top_n
    check_count("top_n", count, 1)
    return count


def _in_groups(documents: Iterable[_Titled]) -> Iterator[list[_Titled]]:
    """Check documents, and gather as many as are worth reading at once."""

    def length(document: _Titled) -> int:
        chunks, title = document
        check_text("" if title is None else title)
        return sum(map(len, chunk_texts(chunks)))

    return filter(None, batched(documents, length, _BATCH_LENGTH, _BATCH_DOCUMENTS))
