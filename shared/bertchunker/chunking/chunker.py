"""The chunker: its settings and their checks."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial
from itertools import chain, repeat
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from bertchunker.chunking.embedders import EmbedderLike, fit_settings
from bertchunker.chunking.jobs import split_jobs
from bertchunker.chunking.rules import UNLIMITED, Rules
from bertchunker.records import Boundary, Chunk, Source
from bertchunker.scoring.loading import ModelLike, load_scorer
from bertchunker.scoring.protocol import Scorer, checked_scores
from bertchunker.support.arrays import sigmoid
from bertchunker.support.checks import as_source, check_count, check_text
from bertchunker.support.fingerprints import fingerprint_of, short_hash
from bertchunker.support.workers import available_cores, batched, stream
from bertchunker.text.counters import Counter, TokenizerLike, as_counter
from bertchunker.text.document import Document
from bertchunker.text.origins import Origin

# Raise it when the same settings give other results, to refresh users' caches.
ALGORITHM_VERSION = 4

_BATCH_LENGTH = 1 << 18
_BATCH_TEXTS = 512


@dataclass(frozen=True)
class Chunker:
    """Cuts texts where the topic changes. It is immutable, and safe to share between threads.

    Args:
        chunk_size: The hard limit, with overlap and special tokens. `None` needs `threshold`.
        chunk_overlap: The most that a chunk repeats from the one before.
        sections: In a text over the limit, start a chunk at each heading and clear change of
            topic. If off, sections are packed into few chunks.
        min_size: The least size, kept wherever the limit and the text allow.
        tokenizer: What counts size: the built-in WordPiece, a Hub id, `"tiktoken:cl100k_base"`,
            such a tokenizer itself, or a callable that returns a count (`len`) or a list.
        model: The built-in model, a Hub id, a folder, a `Checkpoint`, a `Scorer`, or a list of
            these, whose logits are averaged.
        threshold: Also cut wherever a new topic is at least this probable.
        selection: `"optimal"` for the best path, or `"greedy"` for the published rule.
        device: Where a `Checkpoint` runs. By default CUDA or MPS if present, else the CPU.
        threads: How many to use. By default, one per core.

    Raises:
        TypeError: A setting has the wrong type.
        ValueError: A setting is out of range, or the tokenizer or model cannot be loaded.
        ImportError: The tokenizer or model needs an extra that is not installed.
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

    def split(self, text: str | Source, reserve: int = 0) -> list[Chunk]:
        """Cut one text.

        Args:
            text: Plain text, Markdown, reStructuredText, LaTeX or source code. Of a `Source`,
                the format is not guessed, and the chunks have their pages or time.
            reserve: How much of each chunk's limit to keep free, say for metadata.

        Returns:
            The chunks, in order. A blank text has none.

        Raises:
            TypeError: `text` is no string or `Source`.
            ValueError: It has over 200 million characters, or `reserve` leaves no room.
        """
        [chunks] = self.split_many([text], reserve)
        return chunks

    def split_many(
        self,
        texts: Iterable[str | Source],
        reserve: int | Iterable[int] = 0,
        *,
        headings: bool = True,
    ) -> Iterator[list[Chunk]]:
        """Cut many texts on all cores. This is faster than calling `split` for each.

        Args:
            texts: Any iterable of them. It is read as the results are.
            reserve: As for `split`: one number, or one for each text.
            headings: If off, chunks have no heading paths, which saves time on short texts.

        Returns:
            An iterator of each text's chunks, in order.

        Raises:
            TypeError, ValueError: As `split` does, after the results of the texts before.
        """
        if isinstance(texts, str | bytes | Source):
            raise TypeError("split_many takes an iterable of texts; for one text, call split")
        return self._split_origins(map(Origin, map(as_source, texts)), reserve, headings)

    def _split_origins(
        self, origins: Iterable[Origin], reserve: int | Iterable[int], headings: bool = True
    ) -> Iterator[list[Chunk]]:
        if isinstance(reserve, Iterable):
            jobs = zip(origins, map(self._rules, reserve), strict=True)
        else:
            jobs = zip(origins, repeat(self._rules(reserve)))
        batches = batched(jobs, lambda job: len(job[0].source.text), _BATCH_LENGTH, _BATCH_TEXTS)
        split = partial(
            split_jobs, counter=self._counter, scorer=self._scorer, with_headings=headings
        )
        return chain.from_iterable(stream(split, batches, self._threads))

    def boundaries(self, text: str | Source) -> list[Boundary]:
        """Return the model's probability of a new topic at each place that it scores.

        Args:
            text: As for `split`.

        Returns:
            The places after the first word, in order.

        Raises:
            TypeError, ValueError: As `split` does.
        """
        [boundaries] = stream(self._find_boundaries, [as_source(text)], self._threads)
        return boundaries

    def count(self, texts: Iterable[str]) -> list[int]:
        """Measure texts as the chunker measures its chunks.

        Args:
            texts: A list or other iterable of them.

        Returns:
            The size of each, special tokens included.

        Raises:
            TypeError: `texts` is one string, or holds something else.
        """
        if isinstance(texts, str):
            raise TypeError("count takes an iterable of texts, not one text")
        sizes: list[int] = self._counter.count(list(map(check_text, texts))).tolist()
        return sizes

    def room_for(self, prefixes: Iterable[str]) -> list[int]:
        """Measure what putting some text before a chunk adds to its size.

        Args:
            prefixes: Such texts, each with the white space that ends it.

        Returns:
            For each, the `reserve` to pass to `split`.
        """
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

    def _find_boundaries(self, source: Source) -> list[Boundary]:
        if not source.text.strip():
            return []
        document = Document(source)
        [logits] = checked_scores(self._scorer, [document])
        scored = np.flatnonzero(~np.isnan(logits[1:])) + 1
        return list(
            map(Boundary, document.starts[scored].tolist(), sigmoid(logits[scored]).tolist())
        )
