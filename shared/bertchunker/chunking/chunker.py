"""The chunker: settings, their checks, and the way of a batch of texts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial
from itertools import chain, repeat
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from bertchunker.chunking.cutting import cut
from bertchunker.chunking.embedders import EmbedderLike, fit_settings
from bertchunker.chunking.payloads import blank_payloads
from bertchunker.chunking.rules import UNLIMITED, Rules
from bertchunker.records import Boundary, Chunk
from bertchunker.scoring.loading import ModelLike, load_scorer
from bertchunker.scoring.protocol import Scorer, checked_scores
from bertchunker.scoring.sentence import SentenceScorer
from bertchunker.support.arrays import sigmoid
from bertchunker.support.checks import check_count, check_text
from bertchunker.support.fingerprints import fingerprint_of, short_hash
from bertchunker.support.workers import available_cores, batched, stream
from bertchunker.text.counters import TokenizerLike, as_counter
from bertchunker.text.counting import Counter
from bertchunker.text.document import Document
from bertchunker.text.headings import opening_paths

# Raise it when the same settings give other results, to refresh users' caches.
ALGORITHM_VERSION = 2

_BATCH_LENGTH = 1 << 16
_BATCH_TEXTS = 512
_MOST_CHARACTERS_PER_TOKEN = 6

_Job = tuple[str, Rules]


@dataclass(frozen=True)
class Chunker:
    """Cuts texts where the topic changes. It is immutable, and safe to share between threads.

    Args:
        chunk_size: The hard limit, with overlap and special tokens. `None` needs `threshold`.
        chunk_overlap: The most that a chunk repeats from the one before.
        min_size: The least size, kept wherever the limit and the text allow.
        tokenizer: What counts size: the built-in WordPiece, a Hub id, `"tiktoken:cl100k_base"`,
            such a tokenizer itself, or a callable that returns a count (`len`) or a list.
        model: The built-in model, a Hub id, a folder, a `Checkpoint`, a `Scorer`, or a list of
            these, whose logits are averaged.
        threshold: Also cut wherever a new topic is at least this probable.
        selection: `"optimal"` for the best path, or `"greedy"` for the published rule.
        device: Where a `Checkpoint` runs. By default CUDA or MPS if present, else the CPU.
        threads: How many to use. By default, one per core.
    """

    chunk_size: int | None = 256
    chunk_overlap: int = 0
    _: KW_ONLY
    sections: bool = True
    min_size: int | None = None
    tokenizer: TokenizerLike = None
    model: ModelLike = None
    threshold: float | None = None
    selection: Literal["optimal", "greedy"] = "optimal"
    device: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        self._check_settings()
        self._counter: Counter
        self._scorer: Scorer
        object.__setattr__(self, "_counter", as_counter(self.tokenizer))
        object.__setattr__(self, "_scorer", load_scorer(self.model, self.device))

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, settings: dict[str, Any]) -> None:
        self.__dict__.update(settings)
        self.__post_init__()

    @classmethod
    def for_embedder(cls, embedder: EmbedderLike, **settings: Any) -> Self:
        """Make a chunker that counts as an embedder does, and whose chunks it reads whole.

        Args:
            embedder: A sentence-transformers name, folder or object, or the name of an OpenAI
                embedding model.
            **settings: Those of `Chunker`, but for `tokenizer`. `chunk_size` defaults to 256, or
                to what the embedder reads beside its prompt if that is less.

        Raises:
            ValueError: `chunk_size` is more than the embedder reads.
            OSError: The embedder's files cannot be found.
        """
        return cls(**fit_settings(embedder, settings))

    def split(self, text: str, reserve: int = 0) -> list[Chunk]:
        """Cut one text. `reserve` keeps that much of each chunk's limit free, say for metadata."""
        [chunks] = self.split_many([text], reserve)
        return chunks

    def split_many(
        self, texts: Iterable[str], reserve: int | Iterable[int] = 0, *, headings: bool = True
    ) -> Iterator[list[Chunk]]:
        """Cut many texts, lazily and in order. `reserve` is one number, or one for each text.

        With `headings=False`, chunks have no heading paths, and short texts take half the time.
        """
        if isinstance(texts, str | bytes):
            raise TypeError("split_many takes an iterable of texts; for one text, call split")
        if isinstance(reserve, Iterable):
            jobs = zip(texts, map(self._rules, reserve), strict=True)
        else:
            jobs = zip(texts, repeat(self._rules(reserve)))
        batches = batched(jobs, lambda job: len(check_text(job[0])), _BATCH_LENGTH, _BATCH_TEXTS)
        split = partial(self._split_batch, with_headings=headings)
        return chain.from_iterable(stream(split, batches, self._threads))

    def boundaries(self, text: str) -> list[Boundary]:
        """Return each place after the first word that the model scores."""
        check_text(text)
        [boundaries] = stream(self._find_boundaries, [text], self._threads)
        return boundaries

    def count(self, texts: Iterable[str]) -> list[int]:
        """Return the size of each text as the chunker counts it."""
        if isinstance(texts, str):
            raise TypeError("count takes an iterable of texts, not one text")
        sizes: list[int] = self._counter.count(list(map(check_text, texts))).tolist()
        return sizes

    def room_for(self, prefixes: Iterable[str]) -> list[int]:
        """Return the `reserve` that lets each prefix be put before a chunk."""
        prefixes = list(prefixes)
        distinct = list(set(prefixes) - {""})
        # A letter after it keeps the prefix's last white space from being dropped or merged.
        letter, *sizes = self.count(["A", *(f"{prefix}A" for prefix in distinct)])
        reserves = {prefix: size - letter for prefix, size in zip(distinct, sizes, strict=True)}
        return [max(0, reserves.get(prefix, 0)) for prefix in prefixes]

    def fingerprint(self) -> str:
        """Return a hash of all that decides the chunks, for use as a cache key."""
        parts = ALGORITHM_VERSION, self._rules(0), self._counter.fingerprint
        return short_hash(f"{parts}{fingerprint_of(self._scorer)}")

    def _check_settings(self) -> None:
        check_count("chunk_overlap", self.chunk_overlap, 0)
        for name, least in ("chunk_size", 1), ("min_size", 0), ("threads", 1):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), least)
        if self.threshold is not None and not (
            isinstance(self.threshold, Real) and 0 <= self.threshold <= 1
        ):
            raise ValueError(f"threshold must be a probability from 0 to 1, not {self.threshold!r}")
        if self.selection not in ("optimal", "greedy"):
            raise ValueError(f"selection must be 'optimal' or 'greedy', not {self.selection!r}")
        if self.chunk_size is None:
            if self.threshold is None:
                raise ValueError("chunk_size=None needs a threshold, or nothing would be cut")
        elif self.chunk_overlap >= self.chunk_size:
            raise ValueError(
                f"chunk_overlap ({self.chunk_overlap}) must be under chunk_size ({self.chunk_size})"
            )
        elif (self.min_size or 0) > self.chunk_size:
            raise ValueError(f"min_size ({self.min_size}) is over chunk_size ({self.chunk_size})")

    @property
    def _threads(self) -> int:
        return self.threads or available_cores()

    def _rules(self, reserve: int) -> Rules:
        check_count("reserve", reserve, 0)
        limit, overlap = int(min(self.chunk_size or UNLIMITED, UNLIMITED)), int(self.chunk_overlap)
        if reserve and limit < UNLIMITED:
            limit -= reserve
            if limit <= self._counter.special_tokens:
                raise ValueError(
                    f"reserve ({reserve}) leaves no room for text in chunk_size ({self.chunk_size})"
                )
            overlap = overlap if overlap < limit else limit // 2
        least = min(self.min_size or 0, limit)
        return Rules(limit, overlap, least, self.threshold, self.selection, self.sections)

    def _find_boundaries(self, text: str) -> list[Boundary]:
        if not text.strip():
            return []
        document = Document(text)
        [logits] = checked_scores(self._scorer, [document])
        scored = np.flatnonzero(~np.isnan(logits[1:])) + 1
        return list(
            map(Boundary, document.starts[scored].tolist(), sigmoid(logits[scored]).tolist())
        )

    def _split_batch(self, jobs: list[_Job], with_headings: bool) -> list[list[Chunk]]:
        results = self._keep_whole(jobs, with_headings)
        # Texts with equal rules are read as one document, but other scorers expect one text each.
        is_shared = isinstance(self._scorer, SentenceScorer)
        groups = defaultdict(list)
        for index, (_, rules) in enumerate(jobs):
            if index not in results:
                groups[rules, None if is_shared else index].append(index)
        readings = [
            self._read([jobs[i][0] for i in group], key[0]) for key, group in groups.items()
        ]
        scores = checked_scores(self._scorer, [each for each, _ in readings]) if groups else []
        for ((rules, _), group), (document, gaps), logits in zip(
            groups.items(), readings, scores, strict=True
        ):
            chunks = cut(document, logits, self._counter, rules, gaps, with_headings)
            results.update(zip(group, chunks, strict=True))
        return [results[index] for index in range(len(jobs))]

    def _read(self, texts: list[str], rules: Rules) -> tuple[Document, list[int]]:
        """Return the texts as a document, and the offsets of what was left out."""
        blanked = [blank_payloads(text, self._counter, rules.limit) for text in texts]
        document = Document.of_many([text for text, _ in blanked])
        bases = zip(document.text_starts.tolist(), blanked, strict=True)
        return document, [base + gap for base, (_, gaps) in bases for gap in gaps]

    def _keep_whole(self, jobs: list[_Job], with_headings: bool) -> dict[int, list[Chunk]]:
        """Answer for the texts that are blank or fit: they need no model."""
        results: dict[int, list[Chunk]] = {}
        short = {}
        for index, (text, rules) in enumerate(jobs):
            if not text or text.isspace():
                results[index] = []
            elif rules.threshold is None and len(text) <= _MOST_CHARACTERS_PER_TOKEN * rules.limit:
                short[index] = text.strip()
        counted = zip(short, self._counter.count(list(short.values())).tolist(), strict=True)
        sizes = {index: size for index, size in counted if size <= jobs[index][1].limit}
        paths = opening_paths([jobs[i][0] for i in sizes]) if with_headings else [()] * len(sizes)
        for (index, size), path in zip(sizes.items(), paths, strict=True):
            body = short[index]
            start = jobs[index][0].find(body[0])
            results[index] = [Chunk(body, start, start + len(body), size, 1.0, path)]
        return results
