"""Loading Hugging Face token classifiers, and running them in torch."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForTokenClassification, AutoTokenizer
from transformers.utils.hub import cached_file

from bertchunker.arrays import Floats, Ints
from bertchunker.document import Document
from bertchunker.fingerprints import hash_files
from bertchunker.scoring.conventions import Checkpoint
from bertchunker.scoring.conversion import CALIBRATION_TEXT, load_converted
from bertchunker.scoring.tokens import TokenReader, TokenScorer

_GPU_WINDOWS_PER_BATCH = 64


def best_device() -> str:
    """Return CUDA or MPS where present, else the CPU."""
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


class TorchClassifier:
    """Runs a batch of windows on the network's device."""

    def __init__(self, network: Any) -> None:
        self._network = network
        self._lock = threading.Lock()  # One batch fills a GPU, and MPS is not thread-safe.

    def __call__(self, windows: list[Ints]) -> list[Floats]:
        """Return logit 1 minus logit 0 for each token."""
        lengths = np.array(list(map(len, windows)))
        present = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(present.shape, self._network.config.pad_token_id or 0, np.int64)
        ids[present] = np.concatenate(windows)
        with self._lock, torch.inference_mode():
            device = self._network.device
            mask = None if present.all() else torch.from_numpy(present).to(device)
            outputs = self._network(input_ids=torch.from_numpy(ids).to(device), attention_mask=mask)
            logits = outputs.logits.float().cpu().numpy()
        return [
            row[:length, 1] - row[:length, 0] for row, length in zip(logits, lengths, strict=True)
        ]


@contextmanager
def hub_errors(name: str) -> Iterator[None]:
    """Name the model in whatever transformers raises about finding it."""
    try:
        yield
    except OSError as error:
        raise OSError(f"cannot load the model {name!r}: {_diagnose(error)}") from error


def _diagnose(error: BaseException) -> str:
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    names = {type(cause).__name__ for cause in causes}
    if "RevisionNotFoundError" in names:
        return "the Hugging Face Hub has no such revision"
    if "GatedRepoError" in names:
        return "it is gated; ask for access on the Hugging Face Hub and log in"
    if names & {"RepositoryNotFoundError", "HFValidationError"}:
        return "it is neither a folder nor a model on the Hugging Face Hub"
    if "HfHubHTTPError" in names:
        return f"it is no folder, and the Hugging Face Hub refused it ({causes[-1]})"
    if "LocalEntryNotFoundError" in names:
        return (
            "it is neither a folder nor in the cache, and there is no network connection to the Hub"
        )
    return str(error)


def _source(checkpoint: Checkpoint) -> dict[str, Any]:
    return {"revision": checkpoint.revision, "trust_remote_code": False}


def open_reader(checkpoint: Checkpoint) -> tuple[Any, TokenReader]:
    """Return a checkpoint's transformers tokenizer, and the reader built on it."""
    config = AutoConfig.from_pretrained(checkpoint.name, **_source(checkpoint))
    convention = checkpoint.resolve_convention()
    if convention.window > getattr(config, "max_position_embeddings", convention.window):
        raise ValueError(
            f"{checkpoint.name} reads {config.max_position_embeddings} tokens at most, and its "
            f"convention has windows of {convention.window}; pass Checkpoint(convention=...)"
        )
    tokenizer = AutoTokenizer.from_pretrained(checkpoint.name, **_source(checkpoint))
    # Where its files are missing, transformers makes up a tokenizer of special tokens alone.
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(
        tokenizer.all_special_ids
    ):
        raise ValueError(f"{checkpoint.name} has no usable tokenizer: it needs a tokenizer.json")
    return tokenizer, TokenReader(
        tokenizer.backend_tokenizer, tokenizer.unk_token_id or 0, convention
    )


def _load_network(checkpoint: Checkpoint) -> Any:
    network, report = AutoModelForTokenClassification.from_pretrained(
        checkpoint.name,
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
        **_source(checkpoint),
    )
    if report["missing_keys"]:
        raise ValueError(
            f"{checkpoint.name} is not a trained token classifier: these weights would be random: "
            + ", ".join(sorted(report["missing_keys"])[:4])
        )
    return network.eval()


def _check_head(checkpoint: Checkpoint) -> None:
    if Path(checkpoint.name).is_dir() and not Path(checkpoint.name, "config.json").is_file():
        raise ValueError(f"{checkpoint.name} is not a token classifier: it has no config.json")
    config = AutoConfig.from_pretrained(checkpoint.name, **_source(checkpoint))
    # A sequence classifier's head has the same name and shape, and means something else.
    if not all("ForTokenClassification" in name for name in config.architectures or ()):
        raise ValueError(
            f"{checkpoint.name} is not a token classifier but a {config.architectures[0]}"
        )
    if config.num_labels != 2:
        raise ValueError(f"{checkpoint.name} has {config.num_labels} labels; a chunker needs two")


def _hash_weights(checkpoint: Checkpoint) -> str:
    config = Path(str(cached_file(checkpoint.name, "config.json", revision=checkpoint.revision)))
    if not Path(checkpoint.name).is_dir():
        return config.parent.name  # A Hub snapshot is named after its commit.
    return hash_files([*config.parent.glob("*.safetensors"), *config.parent.glob("*.json")])


def _check_device(name: str) -> torch.device:
    try:
        torch.empty(0, device=name)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"the device {name!r} is not available: {str(error)[:200]}") from None
    return torch.device(name)


def load_checkpoint(checkpoint: Checkpoint, device_name: str | None) -> TokenScorer:
    """Load a classifier: on the CPU into ONNX Runtime, elsewhere into torch."""
    wants_cpu = checkpoint.precision == "int8"
    device = _check_device(device_name or ("cpu" if wants_cpu else best_device()))
    on_cpu = device.type == "cpu"
    fast = "int8" if on_cpu else "fp16"
    precision = fast if checkpoint.precision == "auto" else checkpoint.precision
    if precision not in (fast, "fp32"):
        raise ValueError(f"precision {precision} does not run on {device}; use {fast} or fp32")
    with hub_errors(checkpoint.name):
        _check_head(checkpoint)
        _, reader = open_reader(checkpoint)
        weights = _hash_weights(checkpoint)
        fingerprint = f"{weights}-{precision}-{reader.convention}"
        if on_cpu:
            sample = reader.frame(reader.read(Document(CALIBRATION_TEXT))[0][: reader.width])
            load = partial(_load_network, checkpoint)
            classify = load_converted(weights, checkpoint.precision, load, sample)
            return TokenScorer(reader, classify, 1, fingerprint)
        network = _load_network(checkpoint)
    network.to(device, torch.float16 if precision == "fp16" else torch.float32)
    return TokenScorer(reader, TorchClassifier(network), _GPU_WINDOWS_PER_BATCH, fingerprint)
