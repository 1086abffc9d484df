"""Fine-tuning the generative tagger on texts with their tags."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random
from typing import Any

import torch

from bertchunker.networks.finetuning import fine_tune
from bertchunker.networks.tuning import Tuning
from bertchunker.support.checks import check_texts
from bertchunker.support.files import StrPath, check_vacant
from bertchunker.support.saved_folders import saved_folder
from bertchunker.tagging.neural.generative import DEFAULT_MODEL, PROMPT, TUNED_MARK
from bertchunker.tagging.neural.models import open_writer

_LEARNING_RATE = 5e-4
_SPARE_TOKENS = 8

_Tagged = tuple[Iterable[str], Iterable[Sequence[str]]]


def train_tagger(
    texts: Iterable[str],
    tags: Iterable[Sequence[str]],
    output: StrPath,
    validation: _Tagged | None = None,
    **settings: Any,
) -> Path:
    """Fine-tune a T5 model to write each text's tags.

    Args:
        texts: The training texts.
        tags: A list of tags for each text, best first. No tag may hold a semicolon.
        output: The new folder. It appears only when it is complete.
        validation: Other texts and their tags. The epoch with the least loss on them is kept.
        settings: `model`, `epochs`, `learning_rate`, `patience`, `seed` and `device`.

    Returns:
        The folder, for `Tagger("generative", model=...)`.

    Raises:
        FileExistsError: `output` exists.
        ValueError: The texts and tags do not pair up, or no text has a tag.
    """
    tuning, output = Tuning.of({"learning_rate": _LEARNING_RATE} | settings), Path(output)
    if tuning.members > 1:
        raise ValueError("a generative tagger is one model, so members must be 1")
    check_vacant(output)
    task = _WriterTask((texts, tags), validation, tuning)
    [network] = fine_tune(task, tuning)
    setattr(network.config, TUNED_MARK, task.longest_answer + _SPARE_TOKENS)
    with saved_folder(output) as folder:
        network.save_pretrained(folder)
        task.writer.tokenizer.save_pretrained(folder)
    return output


class _WriterTask:
    def __init__(self, training: _Tagged, validation: _Tagged | None, settings: Tuning) -> None:
        self.writer = open_writer(settings.model or DEFAULT_MODEL, settings.device)
        self._training = self._pairs(*training)
        self._validation = self._pairs(*validation) if validation else []
        answers = self.writer.tokenizer(text_target=[answer for _, (_, answer) in self._training])
        self.longest_answer = max(map(len, answers["input_ids"]))

    def _pairs(
        self, texts: Iterable[str], tags: Iterable[Sequence[str]]
    ) -> list[tuple[int, tuple[str, str]]]:
        """Give each part of a long text the tags of the whole."""
        texts, lists = check_texts(texts), list(tags)
        if len(texts) != len(lists) or any(isinstance(each, str) for each in lists):
            raise ValueError(f"each of the {len(texts)} texts needs a list of tags")
        if any(";" in tag for each in lists for tag in each):
            raise ValueError("a tag cannot hold a semicolon, which parts the tags")
        pairs = [
            (part.size, (PROMPT.format(part.text), "; ".join(each)))
            for parts, each in zip(self.writer.reader.parts(texts), lists, strict=True)
            for part in parts
        ]
        if not any(answer for _, (_, answer) in pairs):
            raise ValueError("there is no text with a tag")
        return pairs

    def open_network(self) -> Any:
        return self.writer.network

    def items(self, random: Random) -> list[tuple[int, tuple[str, str]]]:
        return list(self._training)

    def loss(self, network: Any, batch: list[tuple[str, str]]) -> torch.Tensor:
        prompts, answers = map(list, zip(*batch, strict=True))
        tokenizer = self.writer.tokenizer
        inputs = tokenizer(prompts, text_target=answers, padding=True, return_tensors="pt")
        inputs["labels"][inputs["labels"] == tokenizer.pad_token_id] = -100
        loss: torch.Tensor = network(**inputs.to(network.device)).loss
        return loss

    def validate(self, network: Any) -> float:
        return -sum(float(self.loss(network, [pair])) for _, pair in self._validation)
