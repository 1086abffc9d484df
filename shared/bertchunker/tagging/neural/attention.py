"""Candidates that a transformer attends to, and pairs of words that it ties together."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from bertchunker.networks.hub import LOCK, choose_device, load_network, load_tokenizer
from bertchunker.records import Chunk
from bertchunker.support.arrays import Floats
from bertchunker.tagging import rake
from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.neural.encoder import encoder_name
from bertchunker.tagging.neural.models import Reader
from bertchunker.tagging.parts_of_speech import NOUN

_WEIGHT = 1.0
_LINK_WEIGHT = 0.3
_STRONG_LINK = 1.6  # times the usual link between neighbours
_PART_SIZE = 256
_PARTS_PER_BATCH = 8


@lru_cache(maxsize=2)
def _load(name: str) -> tuple[Any, Any, Reader]:
    network = load_network(AutoModel, name, attn_implementation="eager")[0].to(choose_device())
    tokenizer = load_tokenizer(name)
    return network, tokenizer, Reader(tokenizer, min(tokenizer.model_max_length, _PART_SIZE))


def rescore(passages: list[Passage], model: str | None) -> None:
    """Add the attention that each candidate's words receive, and pay one another."""
    network, tokenizer, reader = _load(encoder_name(model, passages[0].language))
    divided = reader.parts([passage.text for passage in passages])
    jobs = [(index, part) for index, parts in enumerate(divided) for part in parts]
    jobs.sort(key=lambda job: job[1].size)
    measures = [np.zeros((2, len(passage.tokens.starts))) for passage in passages]
    for start in range(0, len(jobs), _PARTS_PER_BATCH):
        batch = jobs[start : start + _PARTS_PER_BATCH]
        with LOCK, torch.inference_mode():
            texts = [part.text for _, part in batch]
            inputs = tokenizer(
                texts, padding=True, return_offsets_mapping=True, return_tensors="pt"
            )
            offsets = inputs.pop("offset_mapping").numpy()
            layers = network(**inputs.to(network.device), output_attentions=True).attentions
            maps = torch.stack([layer.mean(dim=1) for layer in layers]).mean(dim=0).cpu().numpy()
        for (index, part), spans, attention in zip(batch, offsets, maps, strict=True):
            _merge_subwords(passages[index], part, spans, attention, measures[index])
    for passage, (received, links) in zip(passages, measures, strict=True):
        _score(passage, _relative(received), _relative(links))


def _merge_subwords(
    passage: Passage, part: Chunk, spans: Any, attention: Floats, into: Floats
) -> None:
    """Record what each word of the part receives, and its link with the word before."""
    ends, starts = passage.tokens.ends, passage.tokens.starts
    low, high = bisect_right(ends, part.start), bisect_left(starts, part.end)
    word_starts, word_ends = np.array([starts[low:high], ends[low:high]]) - part.start
    belongs = (
        (spans[:, :1] < word_ends) & (spans[:, 1:] > word_starts) & (spans[:, 1:] > spans[:, :1])
    )
    # A word receives the sum over its sub-words, and pays their mean.
    between = (belongs / belongs.sum(axis=0).clip(1)).T @ attention @ belongs
    into[0, low:high] = between.sum(axis=0)
    into[1, low + 1 : high] = between.diagonal(1) + between.diagonal(-1)


def _relative(values: Floats) -> Floats:
    return (values / (values.mean() or 1)).clip(0.01)


def _score(passage: Passage, received: Floats, links: Floats) -> None:
    known = {candidate.stems for candidate in passage.candidates}
    pairs = [
        (start, start + 2)
        for candidate in passage.candidates
        if len(candidate.stems) > 2
        for place in candidate.places
        for start in range(place, place + len(candidate.stems) - 1)
        if links[start + 1] > _STRONG_LINK and passage.roles[start + 1] == NOUN
    ]
    passage.candidates += [pair for pair in passage.merge(pairs) if pair.stems not in known]
    rake.score_candidates(passage)
    for candidate in passage.candidates:
        words = np.add.outer(candidate.places, np.arange(len(candidate.stems)))
        candidate.score += _WEIGHT * float(np.log(received[words].mean()))
        if len(candidate.stems) > 1:
            candidate.score += _LINK_WEIGHT * float(np.log(links[words[:, 1:]].mean()))
