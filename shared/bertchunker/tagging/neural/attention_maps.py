"""The attention between the words of a text, as a transformer pays it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModel

from bertchunker.networks.hub import LOCK, choose_device, load_network, load_tokenizer
from bertchunker.support.arrays import Floats
from bertchunker.support.workers import in_slices
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.neural.encoder import encoder_name
from bertchunker.tagging.neural.models import Reader

_PART_SIZE = 256
_PARTS_PER_BATCH = 8


@lru_cache(maxsize=2)
def _load(name: str) -> tuple[Any, Any, Reader]:
    network = load_network(AutoModel, name, attn_implementation="eager")[0].to(choose_device())
    tokenizer = load_tokenizer(name)
    return network, tokenizer, Reader(tokenizer, min(tokenizer.model_max_length, _PART_SIZE))


def attention_maps(
    analyses: Sequence[Analysis], model: str | None
) -> Iterator[tuple[int, int, Floats]]:
    """Yield, for each part of each text, the text's number, the part's first word, and its map.

    A map has a row for each word that pays attention, and a column for each that receives it.
    """
    network, tokenizer, reader = _load(encoder_name(model, analyses[0].language))
    texts = [analysis.text for analysis in analyses]
    jobs = [(number, part) for number, parts in enumerate(reader.parts(texts)) for part in parts]
    jobs.sort(key=lambda job: job[1].size)
    for batch in in_slices(jobs, _PARTS_PER_BATCH):
        with LOCK, torch.inference_mode():
            parts = [part.text for _, part in batch]
            inputs = tokenizer(
                parts, padding=True, return_offsets_mapping=True, return_tensors="pt"
            )
            offsets = inputs.pop("offset_mapping").numpy()
            layers = network(**inputs.to(network.device), output_attentions=True).attentions
            maps = torch.stack([layer.mean(dim=1) for layer in layers]).mean(dim=0).cpu().numpy()
        for (number, part), spans, attention in zip(batch, offsets, maps, strict=True):
            tokens = analyses[number].tokens
            first, stop = analyses[number].words_within(part.start, part.end)
            starts, ends = (
                tokens.starts[first:stop] - part.start,
                tokens.ends[first:stop] - part.start,
            )
            belongs = (spans[:, :1] < ends) & (spans[:, 1:] > np.maximum(starts, spans[:, :1]))
            # A word receives the sum over its sub-words, and pays their mean.
            yield number, first, (belongs / belongs.sum(axis=0).clip(1)).T @ attention @ belongs
