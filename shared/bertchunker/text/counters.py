"""Every kind of `tokenizer=` as one thing that counts the size of texts."""

import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Sized
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from tokenizers import Tokenizer

from bertchunker.support.arrays import Bools, Ints, locate, running_total
from bertchunker.support.downloads import downloads_only
from bertchunker.support.extras import require
from bertchunker.support.fingerprints import fingerprint_of, short_hash
from bertchunker.support.workers import in_slices
from bertchunker.text.characters import encodable
from bertchunker.text.wordpiece import Pieces, built_in_wordpiece

# A name, a path, a tokenizers, transformers or tiktoken object, or a callable.
TokenizerLike: TypeAlias = Any

_TIKTOKEN_NAMES = {"cl100k_base", "o200k_base", "o200k_harmony", "p50k_base", "r50k_base"}
_SPACES_PER_TOKEN = 32
_TEXTS_PER_CALL = 512
_PROBES = [
    "",
    "a",
    "Tokenisers differ: 1,024 naïve CamelCase_words!\n\n  Привет, 世界 🧪",
    "ab " * 99,
]


class Counter(ABC):
    """Counts sizes. `name`, if there is one, gives the same counter through `as_counter`."""

    name: str | None = None

    def count(self, texts: Sequence[str]) -> Ints:
        """Return the size of each text, special tokens included."""
        sizes: list[int] = []
        for batch in in_slices(texts, _TEXTS_PER_CALL):
            sizes += self._count(list(map(encodable, batch)))
        return np.array(sizes, np.int64)

    @abstractmethod
    def _count(self, texts: list[str]) -> list[int]: ...

    def _identity(self) -> str:
        return self.name or ""

    @property
    def fingerprint(self) -> str:
        """A hash that tells counters apart and is the same in every process."""
        return short_hash(f"{self._identity()}{self.count(_PROBES).tolist()}")

    @cached_property
    def special_tokens(self) -> int:
        """The size of an empty text."""
        return int(self.count([""])[0])


class PieceTotals:
    """Sizes of any runs of pieces, by the built-in counter, without tokenising again."""

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        costs = np.zeros_like(pieces.costs)
        np.subtract(pieces.starts[1:], pieces.ends[:-1], out=costs[1:])
        costs //= _SPACES_PER_TOKEN
        costs += pieces.costs
        self._totals = np.cumsum(costs, dtype=costs.dtype, out=costs)

    def measure(self, starts: Ints, ends: Ints) -> tuple[Ints, Bools]:
        """Return the size of the pieces within each span, and whether they fill the span."""
        pieces = self._pieces
        firsts, lasts = locate(pieces.starts, starts), locate(pieces.ends, ends + 1) - 1
        sizes = np.full(len(starts), len(["[CLS]", "[SEP]"]))
        filled = firsts <= lasts
        firsts, lasts = firsts[filled], lasts[filled]
        sizes[filled] += self._totals[lasts] - self._totals[firsts] + pieces.costs[firsts]
        filled[filled] = (pieces.starts[firsts] == starts[filled]) & (
            pieces.ends[lasts] == ends[filled]
        )
        return sizes, filled


class BuiltInCounter(Counter):
    """Uncased BERT WordPiece, with unknown runs and long white space charged by length."""

    def _count(self, texts: list[str]) -> list[int]:
        edges = running_total(np.array([len(text) + 1 for text in texts]))
        totals = PieceTotals(built_in_wordpiece().read("\n".join(texts)))
        sizes: list[int] = totals.measure(edges[:-1], edges[1:] - 1)[0].tolist()
        return sizes


class _TokenizersCounter(Counter):
    def __init__(self, tokenizer: Tokenizer, name: str | None) -> None:
        self.name = name
        self._tokenizer = plain_copy(tokenizer)

    def _count(self, texts: list[str]) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast(texts)))

    def _identity(self) -> str:
        return str(self._tokenizer.to_str())

    @cached_property
    def fingerprint(self) -> str:
        return super().fingerprint  # This one cannot change, and is slow to describe.


class _CallableCounter(Counter):
    def __init__(self, function: Callable[[str], Any], name: str | None = None) -> None:
        self.name = name
        self._function = function

    def _count(self, texts: list[str]) -> list[int]:
        return list(map(_as_size, map(self._function, texts)))

    def _identity(self) -> str:
        return self.name or fingerprint_of(self._function)


def _as_size(result: Any) -> int:
    if isinstance(result, Sized) and not isinstance(result, Mapping | str):
        return len(result)
    if isinstance(result, float) and 0 <= result < np.inf:
        return int(np.ceil(result))
    if hasattr(result, "__index__") and result >= 0:
        return operator.index(result)
    raise TypeError(f"the tokenizer must return a count or a list of tokens, not {result!r:.60}")


def plain_copy(tokenizer: Tokenizer) -> Tokenizer:
    """Copy a tokenizer so that it neither pads nor truncates, and reads `[SEP]` as text."""
    copy = Tokenizer.from_str(tokenizer.to_str())
    copy.no_padding()
    copy.no_truncation()
    copy.encode_special_tokens = True
    return copy


def as_counter(tokenizer: TokenizerLike) -> Counter:
    """Return the counter for any `tokenizer=`, leaving the object itself as it is."""
    if isinstance(tokenizer, Counter):
        return tokenizer
    if tokenizer is None:
        return _BUILT_IN
    if tokenizer is len or tokenizer == "len":
        return _CHARACTERS
    if isinstance(tokenizer, str | os.PathLike):
        return _named_counter(os.fspath(tokenizer))
    if isinstance(tokenizer, Tokenizer):
        return _TokenizersCounter(tokenizer, None)
    if hasattr(tokenizer, "backend_tokenizer"):
        return _TokenizersCounter(tokenizer.backend_tokenizer, tokenizer.name_or_path or None)
    if hasattr(tokenizer, "encode_ordinary"):
        return _CallableCounter(tokenizer.encode_ordinary, f"tiktoken:{tokenizer.name}")
    if hasattr(tokenizer, "convert_tokens_to_ids"):  # a transformers tokenizer in pure Python
        return _CallableCounter(tokenizer.encode)
    if callable(tokenizer):
        return _CallableCounter(tokenizer)
    raise TypeError(
        "tokenizer must be a name, a tokenizers, transformers or tiktoken object, or a callable, "
        f"not {type(tokenizer).__name__}"
    )


def _named_counter(name: str) -> Counter:
    if name.startswith("tiktoken:") or name in _TIKTOKEN_NAMES:
        require("tiktoken", "tiktoken")
        import tiktoken

        return as_counter(tiktoken.get_encoding(name.removeprefix("tiktoken:")))
    file = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    return _load_counter(name, file, file.stat().st_mtime_ns if file.is_file() else None)


@lru_cache(maxsize=8)
def _load_counter(name: str, file: Path, modified: int | None) -> Counter:
    try:
        if modified:
            tokenizer = Tokenizer.from_file(str(file))
        else:
            with downloads_only():
                tokenizer = Tokenizer.from_pretrained(name)
    except Exception as error:  # tokenizers raises nothing narrower.
        raise ValueError(
            f"cannot load the tokenizer {name!r} from a tokenizer.json or the Hugging Face Hub "
            f"(a tiktoken name is written 'tiktoken:cl100k_base'): {error}"
        ) from error
    return _TokenizersCounter(tokenizer, name)


_BUILT_IN = BuiltInCounter()
_CHARACTERS = _CallableCounter(len, "len")
