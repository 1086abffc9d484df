"""Any splitter's chunks as spans of their texts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bertchunker.chunking.chunker import Chunker
from bertchunker.contextual import split_with_context
from bertchunker.retrieval import Blend, Hit
from bertchunker.support.arrays import Ints
from bertchunker.text.counters import as_counter

# A `Chunker`, a wrapper below, an object with `split_text`, or a function from a text to chunks.
type Splitter = Any


class WithContext(NamedTuple):
    """A chunker whose chunks are indexed with their context. Budgets count the chunks alone.

    Attributes:
        chunker: Its limit holds for a chunk and its context together.
    """

    chunker: Chunker


class Blended(NamedTuple):
    """A chunker whose chunks an `Embedder` indexes with the vectors of `embed_chunks`.

    Attributes:
        chunker: What cuts. Other retrievers index its chunks as they are.
    """

    chunker: Chunker


class Grown(Blended):
    """The whole recipe: as `Blended`, and the hits of any retriever grow into passages."""


class Index(NamedTuple):
    """All the chunks of a set of texts. Sizes are by the built-in counter, whatever cut them."""

    texts: list[str]
    documents: Ints
    starts: Ints
    ends: Ints
    sizes: Ints
    blend: Blend | None = None
    hits: list[Hit] | None = None


def build_index(splitter: Splitter, texts: Sequence[str]) -> Index:
    """Split the texts. Chunks may be strings, `(start, end)` pairs or have `start` and `end`."""
    if isinstance(splitter, WithContext):
        results = list(split_with_context(splitter.chunker, texts))
        index = _index_of(([each.chunk for each in found] for found in results), texts)
        return index._replace(texts=[each.embedded_text for found in results for each in found])
    if isinstance(splitter, Blended):
        documents = list(splitter.chunker.split_many(texts))
        index = _index_of(documents, texts)._replace(blend=Blend(documents))
        hits = (Hit.of(chunk, number) for number, own in enumerate(documents) for chunk in own)
        return index._replace(hits=list(hits)) if isinstance(splitter, Grown) else index
    if isinstance(splitter, Chunker):
        return _index_of(splitter.split_many(texts), texts)
    split = splitter.split_text if hasattr(splitter, "split_text") else splitter
    return _index_of(map(split, texts), texts)


def _index_of(results: Iterable[Iterable[Any]], texts: Sequence[str]) -> Index:
    chunks, spans = [], []
    for document, (text, pieces) in enumerate(zip(texts, results, strict=True)):
        for start, end in _spans(text, pieces):
            if body := text[start:end].strip():
                start = text.find(body[0], start)
                chunks.append(body)
                spans.append((document, start, start + len(body)))
    if not chunks:
        raise ValueError("the splitter gave no chunks")
    documents, starts, ends = np.array(spans).T
    return Index(chunks, documents, starts, ends, as_counter(None).count(chunks))


def _spans(text: str, pieces: Iterable[Any]) -> Iterator[tuple[int, int]]:
    start, end = -1, 0
    for piece in pieces:
        if isinstance(piece, tuple | list):
            start, end = piece
        elif hasattr(piece, "start"):
            start, end = piece.start, piece.end
        elif body := getattr(piece, "text", piece).strip():
            start, end = _find(text, body, start, end)
        else:
            continue
        yield start, end


def _find(text: str, chunk: str, last_start: int, last_end: int) -> tuple[int, int]:
    """Find a chunk: right after the last one if it is there, else overlapping it, else later."""
    following = text.find(chunk, last_end, last_end + len(chunk) + 4096)
    if following < 0 or text[last_end:following].strip():
        following = text.find(chunk, max(last_start + 1, last_end - len(chunk) + 1))
    if following < 0:
        following = text.find(chunk, max(last_start, 0))
    if following >= 0:
        return following, following + len(chunk)
    # Some splitters change white space.
    pattern = re.compile(r"\s*".join(map(re.escape, chunk.split())))
    if found := pattern.search(text, max(last_start, 0)):
        return found.span()
    raise ValueError(f"the splitter gave a chunk that is not in its text: {chunk[:60]!r}")
