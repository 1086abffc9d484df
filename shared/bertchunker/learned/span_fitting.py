"""Fine-tuning encoders to label the spans of terms."""

from itertools import pairwise
from operator import itemgetter
from random import Random
from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from bertchunker.learned.encoders import WINDOWS, Encoders
from bertchunker.learned.grammar import Grammar, Role
from bertchunker.learned.labels import Examples
from bertchunker.learned.settings import SpanSettings
from bertchunker.learned.span_decoding import (
    Eagerness,
    count_words,
    decode,
    read_words,
    word_logits,
)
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
) -> tuple[Encoders, list[Role], Eagerness]:
    """Return the encoders, their roles, and how readily to find terms."""
    mentions = [mention for each in training.mentions for mention in each]
    roles = sorted({m.role for m in mentions if m.first < m.stop}, key=str)
    grammar = Grammar(roles, settings.grammar)
    for role in {m.role for m in mentions if m.first == m.stop} - grammar.empty_roles:
        raise ValueError(f"a span of the role {role!r} is empty; grammar= must say where it goes")
    uses_per_word = 0.0
    if validation is None:
        # Held-out texts are of the training texts' own field, and say nothing of others.
        if training.glossary.labels:
            uses_per_word = len(mentions) / count_words(training.analyses)
        training, validation = _hold_out(training, Random(settings.seed))
    task = _SpanTask(training, validation, roles, grammar, settings)
    encoders = Encoders(task.tokenizer, fine_tune(task, settings))
    # A lone member was judged after each epoch. Of equal epochs, the loop keeps the last.
    is_lone = settings.members == 1
    best = max(task.verdicts[::-1], key=itemgetter(0)) if is_lone else task.judge(encoders)
    return encoders, roles, Eagerness(best[1], uses_per_word)


def _hold_out(examples: Examples, random: Random) -> tuple[Examples, Examples | None]:
    """Set a tenth of the texts aside, unless there are too few to spare any."""
    if sum(map(bool, examples.mentions)) < _LEAST_TEXTS_TO_HOLD_OUT:
        return examples, None
    order = list(range(len(examples.analyses)))
    random.shuffle(order)
    order.sort(key=lambda index: not examples.mentions[index])  # Both parts get labelled texts.
    # One long text can be much of all there is to learn from.
    longest = count_words(examples.analyses) / _HELD_OUT_EVERY
    spare = [index for index in order if count_words([examples.analyses[index]]) <= longest]
    held_out = set(spare[::_HELD_OUT_EVERY])

    def part(is_held_out: bool) -> Examples:
        kept = [index for index in order if (index in held_out) == is_held_out]
        analyses = [examples.analyses[index] for index in kept]
        return Examples(analyses, [examples.mentions[index] for index in kept], examples.glossary)

    return part(False), part(True)


class _SpanTask:
    def __init__(
        self,
        training: Examples,
        validation: Examples | None,
        roles: list[Role],
        grammar: Grammar,
        settings: SpanSettings,
    ) -> None:
        language = document_language([analysis.text for analysis in training.analyses])
        self._name = settings.model or (_ENGLISH if language == "en" else _MULTILINGUAL)
        self.tokenizer = load_tokenizer(self._name)
        self._validation, self._grammar, self._device = validation, grammar, settings.device
        self.verdicts: list[tuple[float, float]] = []  # what `judge` said after each epoch
        self._label_count = 1 + 2 * len(roles)
        encoders = Encoders(self.tokenizer)
        self._reader = encoders.reader
        self._sequences = []
        for analysis, mentions in zip(training.analyses, training.mentions, strict=True):
            ids, words = read_words(encoders, analysis)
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
        self.verdicts.append(self.judge(Encoders(self.tokenizer, [network])))
        return self.verdicts[-1][0]

    def judge(self, encoders: Encoders) -> tuple[float, float]:
        """Return the best F1 over the distinct terms of the validation texts, and its eagerness."""
        if self._validation is None:
            return 0.0, 0.0
        logits = list(word_logits(encoders, self._validation.analyses))
        expected, verdicts = self._validation.terms_with_roles(), []
        for eagerness in _EAGERNESS:
            mentions = [decode(self._grammar, rows, eagerness) for rows in logits]
            found = self._validation._replace(mentions=mentions).terms_with_roles()
            f1 = 2 * len(found & expected) / max(1, len(found) + len(expected))
            verdicts.append((f1, eagerness))
        return max(verdicts, key=itemgetter(0))
