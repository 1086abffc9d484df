"""Fine-tuning a Hugging Face network on a user's examples, through the one training loop."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Any, Protocol

import torch
from transformers import AutoModelForTokenClassification

from bertchunker.networks.hub import check_window, choose_device, load_network
from bertchunker.networks.loop import Loop, Member, fit_members
from bertchunker.networks.tuning import Tuning
from bertchunker.support.arrays import Floats

_TOKENS_PER_BATCH = 512
_LEAST_STEPS = 20  # per epoch: few examples are read several times
_RATE_TIMES_WIDTH = 0.04
_HEAD_RATE = 10  # times that of the encoder


class Task[Item](Protocol):
    """What to learn."""

    def open_network(self) -> Any:
        """Return a fresh network on its device."""

    def items(self, random: Random) -> list[tuple[int, Item]]:
        """Return an epoch's examples, each with its number of tokens."""

    def loss(self, network: Any, batch: list[Item]) -> torch.Tensor:
        """Return the loss on some of `items`."""

    def validate(self, network: Any) -> float:
        """Return a score, the higher the better. If it is constant, the last epoch is kept."""


def open_classifier(
    name: str, labels: int, window: int, device: str | None = None
) -> tuple[Any, bool]:
    """Return an encoder with a head of `labels` on each token, and whether that head is new.

    The encoder must be able to read `window` tokens at once.
    """
    network, missing = load_network(
        AutoModelForTokenClassification, name, num_labels=labels, ignore_mismatched_sizes=True
    )
    check_window(name, network.config, window, "choose another model")
    for path, module in network.named_modules():
        # On the CPU, dropout over attention weights takes a third of the time.
        if path.endswith(("self.dropout", "attention.dropout", "attn.dropout")):
            module.p = 0.0
    return network.to(choose_device(device)), "classifier.bias" in missing


def input_vectors(network: Any) -> Floats:
    """Return a network's word embeddings."""
    vectors: Floats = network.get_input_embeddings().weight.detach().cpu().numpy()
    return vectors


def fine_tune[Item](task: Task[Item], settings: Tuning) -> list[Any]:
    """Return the trained networks of an ensemble, each at its best epoch."""
    return fit_members(settings, partial(_fit_member, task, settings))


def _fit_member[Item](task: Task[Item], settings: Tuning, member: Member) -> Any:
    network = task.open_network()
    # Few examples touch few rows, which would drift away from all the others.
    network.get_input_embeddings().requires_grad_(False)
    rate = settings.learning_rate or _RATE_TIMES_WIDTH / network.config.hidden_size
    rate *= member.rate_factor
    groups = [
        {"params": [weight], "lr": rate * (_HEAD_RATE if name.startswith("classifier") else 1)}
        for name, weight in network.named_parameters()
        if weight.requires_grad
    ]
    device = network.device.type
    cpu_has: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # Old ones lack it.
    has_bf16 = (
        torch.cuda.is_bf16_supported()
        if device == "cuda"
        else device == "cpu" and bool(cpu_has.get("avx512_bf16"))
    )

    def batches(epoch: int, share: float) -> Sequence[list[Item]]:
        return _batches(task.items, share, Random(f"{settings.seed}/{member.number}/{epoch}"))

    def loss(batch: list[Item]) -> torch.Tensor:
        with torch.autocast(device, torch.bfloat16, enabled=has_bf16):
            return task.loss(network, batch)

    optimisers = [torch.optim.AdamW(groups, fused=True)]
    loop = Loop(network, optimisers, batches, loss, lambda: task.validate(network))
    loop.run(member.epochs, settings.patience)
    network.zero_grad()
    return network


def _batches[Item](
    items: Callable[[Random], list[tuple[int, Item]]], share: float, random: Random
) -> list[list[Item]]:
    batches: list[list[Item]] = []
    while len(batches) < _LEAST_STEPS:
        epoch = items(random)
        random.shuffle(epoch)
        epoch.sort(key=lambda entry: entry[0] // 8)  # Like lengths need little padding.
        room = 0
        for tokens, item in epoch:
            if room <= 0:
                batches.append([])
                room = _TOKENS_PER_BATCH
            batches[-1].append(item)
            room -= tokens
    random.shuffle(batches)
    return batches[: max(1, round(share * len(batches)))]
