"""Embedding chunks and queries with a function or a sentence-transformers model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from bertchunker.chunking.embedders import OPENAI_MODELS, embedder_input, is_sentence_encoder
from bertchunker.networks.sentence_encoder import encode, load_sentence_encoder
from bertchunker.records import Chunk
from bertchunker.retrieval.blend import Blend, ChunkLike, unit_vectors
from bertchunker.support.arrays import Floats
from bertchunker.support.checks import check_texts
from bertchunker.support.workers import batched
from bertchunker.text.characters import encodable

# A function from a list of texts to their vectors, or a sentence-transformers name or object.
type Embed = Any

# Within what hosted embedders take in one request. No token is shorter than a byte.
_TEXTS_PER_CALL, _BYTES_PER_CALL = 512, 250_000


def embed_chunks(chunks: Iterable[ChunkLike], embed: Embed) -> Floats:
    """Embed one document's chunks, each blended with its neighbours and its heading path.

    Args:
        chunks: All the chunks of one document, in reading order.
        embed: A function from a list of texts to their vectors, or a sentence-transformers name
            or object, which is given its document prompt.

    Returns:
        A float32 array with a unit vector for each chunk.

    Raises:
        ValueError: The chunks are out of order, a sentence-transformers model would truncate one,
            or `embed` does not give one finite vector for each text.
    """
    [vectors] = embed_chunks_many([chunks], embed)
    return vectors


def embed_chunks_many(documents: Iterable[Iterable[ChunkLike]], embed: Embed) -> Iterator[Floats]:
    """Do as `embed_chunks` for many documents, lazily, with small ones sharing a call to `embed`.

    Args:
        documents: Each document's chunks, as `Chunker.split_many` yields them.
        embed: As for `embed_chunks`.

    Yields:
        Each document's vectors. None takes anything from another document.
    """
    embed = resolve_embedder(embed)
    for batch in batched(map(_checked, documents), len, _TEXTS_PER_CALL, _TEXTS_PER_CALL):
        check_fit([chunk.text for chunks in batch for chunk in chunks], embed)
        blend = Blend(batch)
        yield from blend.vectors(embed_texts(blend.texts, embed))


def embed_queries(queries: Sequence[str], embed: Embed) -> Floats:
    """Embed queries, to search the vectors of `embed_chunks` by their dot product.

    Args:
        queries: The texts.
        embed: As for `embed_chunks`. A sentence-transformers model is given its query prompt.

    Returns:
        A float32 array with a unit vector for each query.
    """
    return embed_texts(check_texts(queries), resolve_embedder(embed), as_queries=True)


def resolve_embedder(embed: Embed) -> Embed:
    """Load the model that a name stands for."""
    if isinstance(embed, str) and embed in OPENAI_MODELS:
        raise ValueError(f"{embed} is hosted; pass a function that calls it on a list of texts")
    if isinstance(embed, str | os.PathLike):
        return load_sentence_encoder(os.fspath(embed))
    if not callable(embed):
        raise TypeError(
            "embed must be a function from a list of texts to their vectors, or a "
            f"sentence-transformers name or object, not {type(embed).__name__}"
        )
    return embed


def check_fit(texts: Sequence[str], embed: Embed, advice: str = "") -> None:
    """Refuse texts that a sentence-transformers model, or a method of one, would truncate."""
    if is_sentence_encoder(model := getattr(embed, "__self__", embed)):
        embedder_input(model).check(texts, advice)


def embed_texts(texts: Sequence[str], embed: Embed, as_queries: bool = False) -> Floats:
    """Return a unit vector for each text as it is, with no blending."""
    texts = list(map(encodable, texts))
    if is_sentence_encoder(embed):
        reads = embedder_input(embed)
        prompt = reads.query_prompt if as_queries else reads.document_prompt
        return unit_vectors(encode(embed, texts, prompt, as_queries), len(texts))
    calls = batched(texts, lambda text: len(text.encode()), _BYTES_PER_CALL, _TEXTS_PER_CALL)
    return unit_vectors([row for each in calls for row in embed(each)], len(texts))


def _checked(chunks: Iterable[ChunkLike]) -> list[ChunkLike]:
    listed = list(chunks) if isinstance(chunks, Iterable) else None
    if listed is None or not all(hasattr(chunk, "headings") for chunk in listed):
        raise TypeError("a document must be a list of chunks, as Chunker.split returns them")
    starts = [chunk.start for chunk in listed if isinstance(chunk, Chunk)]
    if any(later < earlier for earlier, later in pairwise(starts)):
        raise ValueError(
            "the chunks must be one document's, in order; for several, call embed_chunks_many"
        )
    return listed
