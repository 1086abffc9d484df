"""Loading a Hugging Face token classifier as a scorer."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForTokenClassification
from transformers.utils.hub import cached_file

from bertchunker.networks.hub import (
    check_window,
    choose_device,
    hub_guard,
    load_network,
    load_tokenizer,
    token_logits,
)
from bertchunker.scoring.conventions import Checkpoint
from bertchunker.scoring.conversion import CALIBRATION_TEXT, load_converted
from bertchunker.scoring.token_scorer import TokenReader, TokenScorer
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.fingerprints import hash_files

_GPU_WINDOWS_PER_BATCH = 64


def logit_differences(network: Any, windows: list[Ints]) -> list[Floats]:
    """Return logit 1 minus logit 0 for each token."""
    return [logits[:, 1] - logits[:, 0] for logits in token_logits(network, windows)]


def load_checkpoint(checkpoint: Checkpoint, device_name: str | None) -> TokenScorer:
    """Load a classifier: on the CPU into ONNX Runtime, elsewhere into torch."""
    device = choose_device(device_name or ("cpu" if checkpoint.precision == "int8" else None))
    on_cpu = device.type == "cpu"
    fast = "int8" if on_cpu else "fp16"
    precision = fast if checkpoint.precision == "auto" else checkpoint.precision
    if precision not in (fast, "fp32"):
        raise ValueError(f"precision {precision} does not run on {device}; use {fast} or fp32")
    with hub_guard(checkpoint.name):
        _check_config(checkpoint)
        weights = _hash_weights(checkpoint)
    tokenizer = load_tokenizer(checkpoint.name, checkpoint.revision)
    reader = TokenReader(tokenizer, checkpoint.resolve_convention())
    fingerprint = f"{weights}-{precision}-{reader.convention}"
    if on_cpu:
        sample = reader.frame(reader.read(CALIBRATION_TEXT, np.zeros(1, int))[0][: reader.width])
        load = partial(_load_trained, checkpoint)
        classify = load_converted(weights, checkpoint.precision, load, sample)
        return TokenScorer(reader, classify, 1, fingerprint)
    network = _load_trained(checkpoint)
    network.to(device, torch.float16 if precision == "fp16" else torch.float32)
    run = partial(logit_differences, network)
    return TokenScorer(reader, run, _GPU_WINDOWS_PER_BATCH, fingerprint)


def _check_config(checkpoint: Checkpoint) -> None:
    name, window = checkpoint.name, checkpoint.resolve_convention().window
    if Path(name).is_dir() and not Path(name, "config.json").is_file():
        raise ValueError(f"{name} is not a token classifier: it has no config.json")
    config = AutoConfig.from_pretrained(name, revision=checkpoint.revision, trust_remote_code=False)
    # A sequence classifier's head has the same name and shape, and means something else.
    if not all("ForTokenClassification" in kind for kind in config.architectures or ()):
        raise ValueError(f"{name} is not a token classifier but a {config.architectures[0]}")
    if config.num_labels != 2:
        raise ValueError(f"{name} has {config.num_labels} labels; a chunker needs two")
    check_window(name, config, window, "pass Checkpoint(convention=...)")


def _load_trained(checkpoint: Checkpoint) -> Any:
    kind = AutoModelForTokenClassification
    network, missing = load_network(kind, checkpoint.name, revision=checkpoint.revision)
    if missing:
        raise ValueError(
            f"{checkpoint.name} is not a trained token classifier: these weights would be random: "
            + ", ".join(missing[:4])
        )
    return network


def _hash_weights(checkpoint: Checkpoint) -> str:
    config = Path(str(cached_file(checkpoint.name, "config.json", revision=checkpoint.revision)))
    if not Path(checkpoint.name).is_dir():
        return config.parent.name  # A Hub snapshot is named after its commit.
    return hash_files([*config.parent.glob("*.safetensors"), *config.parent.glob("*.json")])
