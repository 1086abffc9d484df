"""The one training loop: ensembles, schedule, early stopping, progress and resumption."""

import json
import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from tqdm import tqdm

from bertchunker.networks.tuning import Training
from bertchunker.support.files import draft_of

_SECONDS_PER_CHECKPOINT = 60
_WARM_UP, _DECAY = 0.04, 0.7  # shares of the run
_VARIATIONS = (1.0, 1.0), (0.7, 1.0), (1.4, 2 / 3)  # multiples of the learning rate and the epochs

logger = logging.getLogger(__name__)


class Member(NamedTuple):
    """How one network of an ensemble differs from the others."""

    number: int
    seed: int
    epochs: float
    rate_factor: float


def fit_members[Fitted](settings: Training, fit: Callable[[Member], Fitted]) -> list[Fitted]:
    """Call `fit` for each member, under its own seed. The caller's random state is kept."""
    fitted = []
    for number in range(settings.members):
        rate_factor, epoch_factor = _VARIATIONS[number % len(_VARIATIONS)]
        member = Member(number, settings.seed + number, settings.epochs * epoch_factor, rate_factor)
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(member.seed)
            fitted.append(fit(member))
    return fitted


@dataclass
class _Progress:
    epoch: int = 0
    step: int = 0
    scores: list[float] = field(default_factory=list)


@dataclass
class Loop[Batch]:
    """Fits a network, and leaves it with the weights of its best epoch.

    `batches(epoch, share)` must give the same batches again, since a resumed run skips into them.
    `validate` returns a score, the higher the better.
    """

    network: torch.nn.Module
    optimisers: Sequence[torch.optim.Optimizer]
    batches: Callable[[int, float], Sequence[Batch]]
    loss: Callable[[Batch], torch.Tensor]
    validate: Callable[[], float]
    checkpoint: Path | None = None

    def run(self, epochs: float, patience: int) -> list[float]:
        """Train, from the checkpoint if there is one. Returns the score after each epoch."""
        self._peaks = [(g, g["lr"]) for each in self.optimisers for g in each.param_groups]
        self._best: dict[str, torch.Tensor] = {}
        saved = self.checkpoint
        progress = self._restore(saved) if saved and saved.exists() else _Progress()
        scores = progress.scores
        while progress.epoch < epochs and max(scores[-patience:] or [0]) >= max(scores or [0]):
            self._run_epoch(progress, epochs)
            self.network.eval()
            with torch.no_grad():
                scores.append(self.validate())
            logger.info("epoch %d: validation score %.4f", progress.epoch + 1, scores[-1])
            if scores[-1] == max(scores):
                self._best = {name: v.clone() for name, v in self.network.state_dict().items()}
            progress.epoch, progress.step = progress.epoch + 1, 0
            self._save(progress)
        self.network.load_state_dict(self._best)
        self.network.eval()
        return scores

    def _run_epoch(self, progress: _Progress, epochs: float) -> None:
        share = min(1, epochs - progress.epoch)
        batches = self.batches(progress.epoch, share)
        self.network.train()
        saved = time.monotonic()
        for step in tqdm(
            range(progress.step, len(batches)),
            f"epoch {progress.epoch + 1}/{math.ceil(epochs)}",
            total=len(batches),
            initial=progress.step,
            disable=None,
        ):
            done = (progress.epoch + share * (step + 0.5) / len(batches)) / epochs
            for group, peak in self._peaks:
                group["lr"] = peak * min(done / _WARM_UP, (1 - done) / _DECAY, 1)
            self.network.zero_grad()
            loss = self.loss(batches[step])
            if not loss.isfinite():
                raise ValueError("training diverged; lower the learning rate")
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
            for optimiser in self.optimisers:
                optimiser.step()
            progress.step = step + 1
            if time.monotonic() - saved >= _SECONDS_PER_CHECKPOINT:
                self._save(progress)
                saved = time.monotonic()

    def _save(self, progress: _Progress) -> None:
        if self.checkpoint is None:
            return
        parts = {"now": self.network.state_dict(), "best": self._best}
        parts["random"] = {"state": torch.get_rng_state()}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                parts[f"{number}.{index}"] = state
        tensors = {
            f"{part}/{name}": tensor.contiguous()
            for part, named in parts.items()
            for name, tensor in named.items()
        }
        with draft_of(self.checkpoint) as draft:
            save_file(tensors, draft, {"progress": json.dumps(asdict(progress))})

    def _restore(self, checkpoint: Path) -> _Progress:
        parts: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, tensor in load_file(checkpoint).items():
            part, name = key.split("/", 1)
            parts[part][name] = tensor.clone()
        self.network.load_state_dict(parts["now"])
        self._best = parts["best"]
        torch.set_rng_state(parts["random"]["state"])
        for number, optimiser in enumerate(self.optimisers):
            weights = [weight for group in optimiser.param_groups for weight in group["params"]]
            for index, weight in enumerate(weights):
                optimiser.state[weight] = {
                    name: tensor.to(weight.device)
                    for name, tensor in parts[f"{number}.{index}"].items()
                }
        with safe_open(checkpoint, "pt") as file:
            progress = _Progress(**json.loads(file.metadata()["progress"]))
        logger.info("resuming at epoch %d, step %d", progress.epoch + 1, progress.step)
        return progress
