"""Sentence embeddings of candidates and of whole texts."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from sentence_transformers import SentenceTransformer

from bertchunker.networks.hub import LOCK
from bertchunker.networks.sentence_encoder import MINILM, load_sentence_encoder
from bertchunker.support.arrays import Floats
from bertchunker.tagging.neural.models import Reader
from bertchunker.tagging.shortlist import Candidate

_MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def encoder_name(model: str | None, language: str) -> str:
    """Return the given model, or the default for the language."""
    return model or (MINILM if language == "en" else _MULTILINGUAL)


@lru_cache(maxsize=2)
def _load(name: str) -> tuple[SentenceTransformer, Reader]:
    encoder = load_sentence_encoder(name)
    return encoder, Reader(encoder.tokenizer, encoder.max_seq_length or 512)


def _embed(name: str, groups: list[list[str]], batch_size: int) -> list[Floats]:
    distinct = list(dict.fromkeys(chain.from_iterable(groups)))
    with LOCK:
        vectors = _load(name)[0].encode(
            distinct, batch_size=batch_size, normalize_embeddings=True, show_progress_bar=False
        )
    known = dict(zip(distinct, vectors, strict=True))
    return [np.array([known[text] for text in group]) for group in groups]


def embed_candidates(
    candidates: Sequence[list[Candidate]], model: str | None, language: str
) -> list[Floats]:
    """Return a unit vector for each candidate of each text."""
    groups = [[candidate.text for candidate in each] for each in candidates]
    return _embed(encoder_name(model, language), groups, 128)


def embed_texts(texts: Sequence[str], model: str | None, language: str) -> list[Floats]:
    """Return a unit vector for each text: the mean of its parts, however many there are."""
    name = encoder_name(model, language)
    divided = _load(name)[1].parts(texts)
    vectors = _embed(name, [[part.text for part in parts] for parts in divided], 8)
    sums = [
        np.array([p.size for p in parts]) @ v for parts, v in zip(divided, vectors, strict=True)
    ]
    return [total / np.linalg.norm(total) for total in sums]
