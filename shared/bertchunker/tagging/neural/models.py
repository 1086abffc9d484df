"""Loading each model once, and reading texts that are longer than it takes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForSeq2SeqLM

from bertchunker.chunking.chunker import Chunker
from bertchunker.networks.hub import LOCK, choose_device, load_network, load_tokenizer
from bertchunker.records import Chunk
from bertchunker.scoring.protocol import ZeroScorer
from bertchunker.support.workers import in_slices
from bertchunker.text.characters import encodable

_TEXTS_PER_BATCH = 16


class Reader:
    """Cuts texts into parts that a model takes whole."""

    def __init__(self, tokenizer: Any, limit: int) -> None:
        self._chunker = Chunker(limit, tokenizer=tokenizer, model=ZeroScorer())

    def parts(self, texts: Sequence[str]) -> list[list[Chunk]]:
        """Return the parts of each text."""
        return list(self._chunker.split_many(map(encodable, texts)))


class Writer(NamedTuple):
    """A sequence-to-sequence model."""

    network: Any
    tokenizer: Any
    reader: Reader

    def write(self, texts: Sequence[str], prompt: str, **settings: Any) -> list[list[str]]:
        """Return what the model writes for every part of each text, put in `prompt`."""
        jobs = [
            (index, prompt.format(part.text))
            for index, parts in enumerate(self.reader.parts(texts))
            for part in parts
        ]
        jobs.sort(key=lambda job: len(job[1]))
        written: list[list[str]] = [[] for _ in texts]
        for batch in in_slices(jobs, _TEXTS_PER_BATCH):
            owners, prompts = zip(*batch, strict=True)
            with LOCK, torch.inference_mode():
                inputs = self.tokenizer(list(prompts), padding=True, return_tensors="pt")
                outputs = self.network.generate(**inputs.to(self.network.device), **settings)
                drafts = self.tokenizer.batch_decode(outputs, skip_special_tokens=True)
            for number, text in enumerate(drafts):
                written[owners[number * len(owners) // len(drafts)]].append(text)
        return written


def open_writer(name: str, device: str | None = None) -> Writer:
    """Load a sequence-to-sequence model."""
    network = load_network(AutoModelForSeq2SeqLM, name)[0].to(choose_device(device))
    tokenizer = load_tokenizer(name)
    # The lengths that a checkpoint suggests for its own task would clash with ours.
    network.generation_config.update(max_length=None, min_length=None)
    return Writer(network, tokenizer, Reader(tokenizer, min(tokenizer.model_max_length, 1024) - 32))


_load_writer = lru_cache(maxsize=2)(open_writer)


def load_writer(model: str | None, default: str, language: str) -> Writer:
    """Return the given model, or else the default, which knows only English."""
    if model is None and language != "en":
        raise ValueError(
            f"the text's language is {language!r}, and {default} knows only English; "
            "pass model= for that language, or use the rake or embedding method"
        )
    return _load_writer(model or default)
