"""Fine-tuning encoders to classify whole texts, by the mean of their tokens' logits."""

from random import Random
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from bertchunker.learned.encoders import WINDOWS, Encoders
from bertchunker.learned.settings import ClassifierSettings
from bertchunker.networks.finetuning import fine_tune, input_vectors, open_classifier
from bertchunker.networks.hub import load_tokenizer, padded_logits
from bertchunker.networks.word_edits import edit_words, find_synonyms
from bertchunker.support.arrays import Ints
from bertchunker.tagging.languages import document_language
from bertchunker.tagging.neural.encoder import encoder_name

_Labelled = list[tuple[str, int]]

_EXCERPT_TOKENS = 96
_FIRST_MARGIN = 4.0  # by which the starting head puts a class's centre above the mean of all


def fit_categories(
    training: _Labelled, validation: _Labelled, settings: ClassifierSettings
) -> Encoders:
    """Return encoders whose labels are the numbers of the classes."""
    task = _CategoryTask(training, validation, settings)
    return Encoders(task.tokenizer, fine_tune(task, settings))


class _CategoryTask:
    def __init__(
        self, training: _Labelled, validation: _Labelled, settings: ClassifierSettings
    ) -> None:
        self._training, self._validation, self._settings = training, validation, settings
        self._name = encoder_name(settings.model, document_language([t for t, _ in training]))
        self.tokenizer = load_tokenizer(self._name)
        self._encoders = Encoders(self.tokenizer)
        self._synonyms: dict[str, list[str]] = {}

    def open_network(self) -> Any:
        """Start the head as the nearest-centre rule: a random one would spoil the encoder."""
        labels = np.array([label for _, label in self._training])
        count = int(labels.max()) + 1
        network = open_classifier(self._name, count, WINDOWS.window, self._settings.device)[0]
        head, network.classifier = network.classifier, torch.nn.Identity()
        states = Encoders(self.tokenizer, [network]).mean_logits([t for t, _ in self._training])
        centres = np.array([states[labels == n].mean(axis=0) for n in range(count)])
        middle = centres.mean(axis=0)
        axes = centres - middle
        scale = _FIRST_MARGIN / max((axes**2).sum(axis=1).mean(), 1e-6)
        head.weight.data[:] = torch.tensor(scale * axes)
        head.bias.data[:] = torch.tensor(-scale * (axes * (middle + axes / 2)).sum(axis=1))
        network.classifier = head
        if self._settings.word_edits and not self._synonyms:
            self._synonyms = find_synonyms(self.tokenizer.get_vocab(), input_vectors(network))
        return network

    def items(self, random: Random) -> list[tuple[int, tuple[Ints, int]]]:
        """Return excerpts that cover each text, cut at other places in each epoch."""
        items = []
        for text, label in self._training:
            if rate := self._settings.word_edits:
                text = edit_words(text, self._synonyms, rate, random)
            ids = self._encoders.ids(text)
            for start in range(0, len(ids), _EXCERPT_TOKENS):
                shifted = start + random.randint(-_EXCERPT_TOKENS // 2, _EXCERPT_TOKENS // 2)
                excerpt = ids[max(0, min(shifted, len(ids) - _EXCERPT_TOKENS)) :][:_EXCERPT_TOKENS]
                items.append((len(excerpt), (excerpt, label)))
        return items

    def loss(self, network: Any, batch: list[tuple[Ints, int]]) -> torch.Tensor:
        reader = self._encoders.reader
        logits = padded_logits(network, [reader.frame(ids) for ids, _ in batch])[:, reader.inner]
        means = [rows[: len(ids)].mean(dim=0) for rows, (ids, _) in zip(logits, batch, strict=True)]
        labels = torch.tensor([label for _, label in batch], device=logits.device)
        return functional.cross_entropy(torch.stack(means), labels, label_smoothing=0.1)

    def validate(self, network: Any) -> float:
        if not self._validation:
            return 0.0
        texts, labels = zip(*self._validation, strict=True)
        found = Encoders(self.tokenizer, [network]).mean_logits(texts).argmax(axis=1)
        return float(np.mean(found == labels))
