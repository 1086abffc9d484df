"""Loading and running Hugging Face networks in torch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from transformers import AutoTokenizer

from bertchunker.support.arrays import Floats, Ints

# One call fills the processor or GPU, and neither MPS nor a transformers tokenizer is thread-safe.
LOCK = threading.RLock()


def choose_device(name: str | None = None) -> torch.device:
    """Return the named device, or else CUDA or MPS where present, or else the CPU."""
    name = name or ("cuda" if torch.cuda.is_available() else None)
    name = name or ("mps" if torch.backends.mps.is_available() else "cpu")
    try:
        torch.empty(0, device=name)
    except (RuntimeError, AssertionError) as error:
        raise ValueError(f"the device {name!r} is not available: {str(error)[:200]}") from None
    return torch.device(name)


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


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    """Return a model's transformers tokenizer, which must give offsets."""
    with hub_errors(name):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    # Where its files are missing, transformers makes up a tokenizer of special tokens alone.
    is_made_up = len(tokenizer) <= len(tokenizer.all_special_ids)
    if is_made_up or not hasattr(tokenizer, "backend_tokenizer"):
        raise ValueError(f"{name} has no usable tokenizer: it needs a tokenizer.json")
    return tokenizer


def load_network(kind: Any, name: str, **settings: Any) -> tuple[Any, list[str]]:
    """Return a network of the `Auto` class `kind`, and the weights that its files lacked."""
    with hub_errors(name):
        network, report = kind.from_pretrained(
            name,
            use_safetensors=True,
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
            **settings,
        )
    return network.eval(), sorted(report["missing_keys"])


def padded_logits(network: Any, windows: Sequence[Ints]) -> torch.Tensor:
    """Run a token classifier on windows of any lengths, padded at their ends."""
    lengths = np.array(list(map(len, windows)))
    present = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(present.shape, network.config.pad_token_id or 0, np.int64)
    ids[present] = np.concatenate(windows)
    mask = None if present.all() else torch.from_numpy(present).to(network.device)
    outputs = network(input_ids=torch.from_numpy(ids).to(network.device), attention_mask=mask)
    logits: torch.Tensor = outputs.logits.float()
    return logits


def token_logits(network: Any, windows: Sequence[Ints]) -> list[Floats]:
    """Return each window's logits, a row per token."""
    with LOCK, torch.inference_mode():
        logits = padded_logits(network, windows).cpu().numpy()
    return [rows[: len(window)] for rows, window in zip(logits, windows, strict=True)]
