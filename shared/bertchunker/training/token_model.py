"""Training a token classifier in the convention of bert-chunker-3.5."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random

import numpy as np
import torch
from transformers import AutoModelForTokenClassification

from bertchunker.arrays import Floats, Ints
from bertchunker.scoring.checkpoints import TorchClassifier, best_device, hub_errors, open_reader
from bertchunker.scoring.conventions import Checkpoint, Convention
from bertchunker.scoring.tokens import TokenScorer
from bertchunker.scoring.windows import plan_windows
from bertchunker.training.architecture import MINILM, known_loss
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
        checkpoint = Checkpoint(base or MINILM, convention=Convention())
        with hub_errors(checkpoint.name):
            self._tokenizer, self._reader = open_reader(checkpoint)
            self.network, report = AutoModelForTokenClassification.from_pretrained(
                checkpoint.name,
                num_labels=2,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
        if "classifier.bias" in report["missing_keys"]:
            self.network.classifier.bias.data = torch.tensor([0, _PRIOR_LOGIT])
        for name, module in self.network.named_modules():
            # On the CPU, dropout over attention weights takes a third of the time.
            if isinstance(module, torch.nn.Dropout) and name.endswith(
                ("self.dropout", "attention.dropout")
            ):
                module.p = 0.0
        self.network.to(best_device())

    def word_vectors(self) -> tuple[Mapping[str, int], Floats]:
        """Return the encoder's vocabulary and input embeddings."""
        vectors = self.network.get_input_embeddings().weight
        return self._tokenizer.get_vocab(), vectors.detach().cpu().numpy()

    def optimisers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        """Return AdamW."""
        return [torch.optim.AdamW(self.network.parameters(), learning_rate, fused=True)]

    def batches(self, examples: Iterable[Example], random: Random) -> list[_Batch]:
        """Return batches of the windows that inference would read."""
        windows = []
        for example in examples:
            ids, tokens = self._reader.read(example.document)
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
        starts = range(0, len(windows), _WINDOWS_PER_BATCH)
        return [windows[start : start + _WINDOWS_PER_BATCH] for start in starts]

    def loss(self, batch: _Batch) -> torch.Tensor:
        """Return the loss on logit 1 minus logit 0."""
        device = self.network.device
        ids = torch.tensor(np.array([self._reader.frame(ids) for ids, _ in batch]), device=device)
        targets = torch.tensor(np.array([targets for _, targets in batch]), device=device)
        logits = self.network(input_ids=ids).logits[:, self._reader.inner]
        return known_loss(logits[..., 1] - logits[..., 0], targets).mean()

    def scorer(self) -> TokenScorer:
        """Return the scorer of the product, over the network as it is."""
        return TokenScorer(self._reader, TorchClassifier(self.network), _WINDOWS_PER_BATCH)

    def save(self, folder: Path) -> None:
        """Write an ordinary Hugging Face folder."""
        self.network.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)
