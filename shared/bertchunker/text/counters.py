"""What a counter is, and every kind of `tokenizer=` as one."""

import json
import operator
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence, Sized
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from bertchunker.support.arrays import Ints, running_total
from bertchunker.support.checks import require
from bertchunker.support.downloads import downloads_only
from bertchunker.support.fingerprints import fingerprint_of, short_hash
from bertchunker.support.workers import in_slices
from bertchunker.text.characters import Remembered, encodable
from bertchunker.text.wordpiece import built_in_wordpiece

_DIVIDER = " ~"
_TEXTS_PER_CALL = 512
_PROBES = [
    "",
    "a",
    "Tokenisers differ: 1,024 naïve CamelCase_words!\n\n  Привет, 世界 🧪",
    "ab " * 99,
]
# A name, a path, a tokenizers, transformers or tiktoken object, or a callable.
type TokenizerLike = Any


_TIKTOKEN_NAMES = {"cl100k_base", "o200k_base", "o200k_harmony", "p50k_base", "r50k_base"}
_LOCAL_NORMALISERS = {"BertNormalizer", "Lowercase", "NFC", "NFD", "NFKC", "NFKD", "Precompiled"}
_SPACE_RUN = {"Regex": " {2,}"}
_SPACE_SPLITTERS = {"BertPreTokenizer", "ByteLevel", "Metaspace", "Whitespace", "WhitespaceSplit"}
_LONGEST_RUN = 32_768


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


class WordCounter(Counter):
    """A tokenizer whose ids can be had, so that many words can be counted in one call."""

    splits_at_spaces: bool
    """Whether it is sure never to join two words across a single space."""

    def __init__(self) -> None:
        self.count_words = Remembered(self._count_new)
        """Gives what each word adds to a text. A word starts with its space, or is empty."""
        self.count_heads = Remembered(self._count_first)
        """Gives the size of each word as the start of a text, special tokens included."""

    def _count_first(self, words: list[str]) -> dict[str, int]:
        return dict(zip(words, self.count(words).tolist(), strict=True))

    def _count_new(self, words: list[str]) -> dict[str, int]:
        divider = self._ids(_DIVIDER)
        plain = [word for word in words if _DIVIDER[-1] not in word]
        ids = self._ids(encodable(_DIVIDER.join([*plain, ""])))
        ends = np.flatnonzero(np.isin(ids, divider[-1:]))
        sizes = {}
        if len(ends) == len(plain):  # Else something else has the divider's token too.
            sizes = dict(
                zip(plain, (np.diff(ends, prepend=-1) - len(divider)).tolist(), strict=True)
            )
        return sizes | {w: len(self._ids(encodable(w))) for w in words if w not in sizes}

    @abstractmethod
    def _ids(self, text: str) -> Ints:
        """Return a text's tokens, without special ones."""


class BuiltInCounter(Counter):
    """Uncased BERT WordPiece, with unknown runs and long white space charged by length."""

    def _count(self, texts: list[str]) -> list[int]:
        edges = running_total(np.array([len(text) + 1 for text in texts]))
        pieces = built_in_wordpiece().read("\n".join(texts))
        sizes: list[int] = pieces.measure(edges[:-1], edges[1:] - 1)[0].tolist()
        return sizes


class _TokenizersCounter(WordCounter):
    def __init__(self, tokenizer: Tokenizer, name: str | None) -> None:
        super().__init__()
        self.name = name
        self._tokenizer = plain_copy(tokenizer)
        self.splits_at_spaces = _splits_at_spaces(self._tokenizer)

    def _count(self, texts: list[str]) -> list[int]:
        return list(map(len, self._tokenizer.encode_batch_fast(texts)))

    def _ids(self, text: str) -> Ints:
        [encoding] = self._tokenizer.encode_batch_fast([text], add_special_tokens=False)
        return np.array(encoding.ids, np.int64)

    def _identity(self) -> str:
        return str(self._tokenizer.to_str())

    @cached_property
    def fingerprint(self) -> str:
        return super().fingerprint  # This one cannot change, and is slow to describe.


def _splits_at_spaces(tokenizer: Tokenizer) -> bool:
    """Tell by its steps: all must be known to look no further than a word and its space."""

    def steps(part: Any) -> list[dict[str, Any]]:
        step = json.loads(part.__getstate__()) if part else {"normalizers": []}
        return list(step.get("normalizers", step.get("pretokenizers", [step])))

    normalisers, splitters = steps(tokenizer.normalizer), steps(tokenizer.pre_tokenizer)
    added = tokenizer.get_added_tokens_decoder().values()
    return (
        all(n["type"] in _LOCAL_NORMALISERS or n.get("pattern") == _SPACE_RUN for n in normalisers)
        and bool(splitters)
        and all(s["type"] in _SPACE_SPLITTERS for s in splitters)
        and all(s.get("split", True) and s.get("use_regex", True) for s in splitters)
        and all(s.get("prepend_scheme", "always") == "always" for s in splitters)
        and all(token.special for token in added)
    )


class _TiktokenCounter(WordCounter):
    def __init__(self, encoding: Any) -> None:
        super().__init__()
        self.name = f"tiktoken:{encoding.name}"
        self._encode = encoding.encode_ordinary
        self.splits_at_spaces = encoding.name in _TIKTOKEN_NAMES

    def _count(self, texts: list[str]) -> list[int]:
        return [
            len(self._encode(t)) if len(t) < _LONGEST_RUN else self._count_long(t) for t in texts
        ]

    def _count_long(self, text: str) -> int:
        """Count in parts, since tiktoken overflows its stack on a very long run of white space."""
        places = range(_LONGEST_RUN, len(text), _LONGEST_RUN)
        cuts = [at for at in places if text[at - _LONGEST_RUN : at].isspace()]
        return sum(len(self._encode(text[a:b])) for a, b in pairwise([0, *cuts, len(text)]))

    def _ids(self, text: str) -> Ints:
        return np.array(self._encode(text), np.int64)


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
        return _TiktokenCounter(tokenizer)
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
