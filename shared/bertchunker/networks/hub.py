"""Loading and running Hugging Face networks in torch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from json import JSONDecodeError
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from transformers import AutoTokenizer

from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.downloads import downloads_only
from bertchunker.support.saved_folders import DamagedFileError, verify_checksums

# One call fills the processor or GPU, and neither MPS nor a transformers tokenizer is thread-safe.
LOCK = threading.RLock()

# For `from_pretrained`. A config could otherwise name an attention kernel: code to fetch and run.
WEIGHTS_ONLY = {"use_safetensors": True, "attn_implementation": None}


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
def hub_guard(name: str) -> Iterator[None]:
    """Surround every load of a model: only downloads are sent, and errors name the model."""
    try:
        with downloads_only():
            yield
    except OSError as error:
        raise OSError(f"cannot load the model {name!r}: {_diagnose(error)}") from error
    except SafetensorError as error:
        raise DamagedFileError(f"a .safetensors file of {name} is damaged: {error}") from error
    except JSONDecodeError as error:
        raise DamagedFileError(f"a .json file of {name} is damaged: {error}") from error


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
    if "cannot be loaded with `safetensors`" in str(error):
        return "it has no model.safetensors, and pickled weights are never loaded"
    return str(error)


def load_tokenizer(name: str, revision: str | None = None) -> Any:
    """Return a model's transformers tokenizer, which must give offsets."""
    with hub_guard(name):
        tokenizer = AutoTokenizer.from_pretrained(name, revision=revision, trust_remote_code=False)
    # Where its files are missing, transformers makes up a tokenizer of special tokens alone.
    is_made_up = len(tokenizer) <= len(tokenizer.all_special_ids)
    if is_made_up or not hasattr(tokenizer, "backend_tokenizer"):
        raise ValueError(f"{name} has no usable tokenizer: it needs a tokenizer.json")
    return tokenizer


def load_network(
    kind: Any, name: str, revision: str | None = None, **settings: Any
) -> tuple[Any, list[str]]:
    """Return a network of the `Auto` class `kind`, and the weights that its files lacked."""
    verify_checksums(Path(name))
    with hub_guard(name):
        network, report = kind.from_pretrained(
            name,
            revision=revision,  # Given its own default, transformers 4 would ask for a conversion.
            trust_remote_code=False,
            dtype=torch.float32,
            output_loading_info=True,
            **WEIGHTS_ONLY | settings,
        )
    if not all(weight.detach().sum().isfinite() for weight in network.parameters()):
        raise DamagedFileError(f"a .safetensors file of {name} is damaged: a weight is not finite")
    return network.eval(), sorted(report["missing_keys"])


def check_window(name: str, config: Any, window: int, advice: str) -> None:
    """Raise unless a model with this config reads `window` tokens at once."""
    longest = getattr(config, "max_position_embeddings", window)
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet"):
        longest -= 2  # Their positions start after the padding index.
    if window > longest:
        raise ValueError(
            f"{name} reads {longest} tokens at most, and the windows have {window}; {advice}"
        )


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
