"""Training a token classifier in the convention of bert-chunker-3.5."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
import torch

from bertchunker.networks.finetuning import input_vectors, open_classifier
from bertchunker.networks.hub import load_tokenizer, padded_logits
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.networks.windows import plan_windows
from bertchunker.scoring.checkpoints import logit_differences
from bertchunker.scoring.conventions import Convention
from bertchunker.scoring.token_scorer import TokenReader, TokenScorer
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.workers import in_slices
from bertchunker.training.architecture import known_loss
from bertchunker.training.examples import Example, blend

_WINDOWS_PER_BATCH = 4
_PRIOR_LOGIT = -5.5  # About one token in 250 starts a section.
_PARAGRAPH_TARGET = 0.1

_Batch = list[tuple[Ints, Floats]]


class TokenModel:
    """The `Architecture` of the published models."""

    learning_rate = 2e-4
    validation_length = 200_000

    def __init__(self, base: str | None) -> None:
        self._tokenizer = load_tokenizer(base or MINILM)
        self._reader = TokenReader(self._tokenizer, Convention())
        self.network, is_new = open_classifier(base or MINILM, 2, Convention().window)
        if is_new:
            self.network.classifier.bias.data[1] = _PRIOR_LOGIT

    def word_vectors(self) -> tuple[Mapping[str, int], Floats]:
        """Return the encoder's vocabulary and input embeddings."""
        return self._tokenizer.get_vocab(), input_vectors(self.network)

    def optimisers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        """Return AdamW."""
        return [torch.optim.AdamW(self.network.parameters(), learning_rate, fused=True)]

    def batches(self, examples: Iterable[Example], random: Random) -> list[_Batch]:
        """Return batches of the windows that inference would read."""
        windows = []
        for example in examples:
            ids, tokens = self._reader.read(example.document.text, example.document.starts)
            # Sections are too rare to learn from quickly, and they start where paragraphs do.
            truth = np.maximum(
                example.sections, _PARAGRAPH_TARGET * np.nan_to_num(example.paragraphs)
            )
            words = blend(truth, example.taught)
            if np.isnan(words).all():
                continue
            targets = np.full(len(ids), np.nan, np.float32)
            targets[tokens[0] : tokens[-1] + 1] = 0
            targets[tokens] = words
            targets[tokens[0]] = 1
            for window in plan_windows([len(ids)], self._reader.width, Convention().context):
                span = slice(window.start, window.stop)
                windows.append((ids[span], targets[span]))
        random.shuffle(windows)
        return list(in_slices(windows, _WINDOWS_PER_BATCH))

    def loss(self, batch: _Batch) -> torch.Tensor:
        """Return the loss on logit 1 minus logit 0."""
        windows = [self._reader.frame(ids) for ids, _ in batch]
        logits = padded_logits(self.network, windows)[:, self._reader.inner]
        targets = torch.tensor(np.array([targets for _, targets in batch]), device=logits.device)
        return known_loss(logits[..., 1] - logits[..., 0], targets).mean()

    def scorer(self) -> TokenScorer:
        """Return the scorer of the product, over the network as it is."""
        return TokenScorer(
            self._reader, partial(logit_differences, self.network), _WINDOWS_PER_BATCH
        )

    def save(self, folder: Path) -> None:
        """Write an ordinary Hugging Face folder."""
        self.network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
