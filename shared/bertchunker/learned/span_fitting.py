"""Fine-tuning encoders to label the spans of terms."""

from itertools import pairwise
from random import Random
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from bertchunker.learned.encoders import WINDOWS, Encoders
from bertchunker.learned.grammar import Grammar, Mention, Role
from bertchunker.learned.labels import Examples, normal
from bertchunker.learned.settings import SpanSettings
from bertchunker.learned.span_decoding import decode, read_words, word_logits
from bertchunker.networks.finetuning import fine_tune, open_classifier
from bertchunker.networks.hub import load_tokenizer, padded_logits
from bertchunker.support.arrays import Ints
from bertchunker.tagging.languages import document_language

_ENGLISH = "distilbert/distilbert-base-uncased"
_MULTILINGUAL = "google-bert/bert-base-multilingual-cased"
_UNLABELLED = -100
_EAGERNESS = 0.0, 0.5, -0.5, 1.0, -1.0, 1.5, 2.0, 2.5  # On a tie, the earlier wins.
_HELD_OUT_EVERY = 10
_LEAST_TEXTS_TO_HOLD_OUT = 20


def fit_spans(
    training: Examples, validation: Examples | None, settings: SpanSettings
) -> tuple[Encoders, list[Role], float]:
    """Return the encoders, their roles, and the eagerness with the best validation F1."""
    mentions = [mention for each in training.mentions for mention in each]
    roles = sorted({m.role for m in mentions if m.first < m.stop}, key=str)
    grammar = Grammar(roles, settings.grammar)
    for role in {m.role for m in mentions if m.first == m.stop} - grammar.empty_roles:
        raise ValueError(f"a span of the role {role!r} is empty; grammar= must say where it goes")
    if validation is None:
        training, validation = _hold_out(training, Random(settings.seed))
    task = _SpanTask(training, validation, roles, grammar, settings)
    encoders = Encoders(task.tokenizer, fine_tune(task, settings))
    return encoders, roles, task.judge(encoders)[1]


def _hold_out(examples: Examples, random: Random) -> tuple[Examples, Examples | None]:
    """Set a tenth of the texts aside, unless there are too few to spare any."""
    if sum(map(bool, examples.mentions)) < _LEAST_TEXTS_TO_HOLD_OUT:
        return examples, None
    pairs = list(zip(examples.passages, examples.mentions, strict=True))
    random.shuffle(pairs)
    pairs.sort(key=lambda pair: not pair[1])  # Both parts get their share of the labelled ones.
    held_out = pairs[::_HELD_OUT_EVERY]
    del pairs[::_HELD_OUT_EVERY]
    training, validation = (
        Examples([p for p, _ in part], [m for _, m in part], examples.glossary)
        for part in (pairs, held_out)
    )
    return training, validation


class _SpanTask:
    def __init__(
        self,
        training: Examples,
        validation: Examples | None,
        roles: list[Role],
        grammar: Grammar,
        settings: SpanSettings,
    ) -> None:
        language = document_language([passage.text for passage in training.passages])
        self._name = settings.model or (_ENGLISH if language == "en" else _MULTILINGUAL)
        self.tokenizer = load_tokenizer(self._name)
        self._validation, self._grammar, self._device = validation, grammar, settings.device
        self._label_count = 1 + 2 * len(roles)
        encoders = Encoders(self.tokenizer)
        self._reader = encoders.reader
        self._sequences = []
        for passage, mentions in zip(training.passages, training.mentions, strict=True):
            ids, words = read_words(encoders, passage)
            targets = np.full(len(ids), _UNLABELLED)
            targets[words] = 0
            for first, stop, role, _ in mentions:
                if first < stop:
                    targets[words[first:stop]] = 2 * roles.index(role) + 2
                    targets[words[first]] -= 1
            self._sequences.append((ids, targets))

    def open_network(self) -> Any:
        return open_classifier(self._name, self._label_count, WINDOWS.window, self._device)[0]

    def items(self, random: Random) -> list[tuple[int, tuple[Ints, Ints]]]:
        items, width = [], self._reader.width
        for ids, targets in self._sequences:
            # Each epoch cuts a long text at other places.
            offset = random.randint(1, width) if len(ids) > width else width
            for start, stop in pairwise([0, *range(offset, len(ids), width), len(ids)]):
                if (targets[start:stop] != _UNLABELLED).any():
                    items.append((stop - start, (ids[start:stop], targets[start:stop])))
        return items

    def loss(self, network: Any, batch: list[tuple[Ints, Ints]]) -> torch.Tensor:
        logits = padded_logits(network, [self._reader.frame(ids) for ids, _ in batch])
        targets = pad_sequence([torch.tensor(t) for _, t in batch], True, _UNLABELLED)
        inner = logits[:, self._reader.inner].flatten(0, 1)
        return functional.cross_entropy(inner, targets.flatten().to(logits.device))

    def validate(self, network: Any) -> float:
        return self.judge(Encoders(self.tokenizer, [network]))[0]

    def judge(self, encoders: Encoders) -> tuple[float, float]:
        """Return the best F1 over the distinct terms of the validation texts, and its eagerness."""
        if self._validation is None:
            return 0.0, 0.0
        passages, truth, _ = self._validation

        def distinct(found: list[list[Mention]]) -> set[tuple[str, Role]]:
            return {
                (normal(passage.spell(first, stop)), role)
                for passage, mentions in zip(passages, found, strict=True)
                for first, stop, role, _ in mentions
                if first < stop
            }

        logits, expected, scores = list(word_logits(encoders, passages)), distinct(truth), []
        for eagerness in _EAGERNESS:
            found = distinct([decode(self._grammar, rows, eagerness) for rows in logits])
            scores.append(
                (2 * len(found & expected) / max(1, len(found) + len(expected)), eagerness)
            )
        return max(scores, key=lambda score: score[0])
