"""Fetching files from the Hugging Face Hub, without the other calls that its libraries make."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SWITCHES = {
    # For a model without safetensors, transformers would have a hosted service open a pull request
    # on its repository, and load the weights from there.
    "DISABLE_SAFETENSORS_CONVERSION": "1",
    # Some layers would fetch compiled code from the Hub, and run it.
    "USE_HUB_KERNELS": "0",
}
_LOCK = threading.RLock()


@contextmanager
def downloads_only() -> Iterator[None]:
    """Turn off conversion, kernels and usage reports while the block runs.

    The libraries offer only switches for the whole process, so each is put back afterwards.
    """
    from huggingface_hub import constants

    with _LOCK:
        given = {name: os.environ[name] for name in _SWITCHES if name in os.environ}
        was_quiet = constants.HF_HUB_DISABLE_TELEMETRY
        os.environ.update(_SWITCHES)
        constants.HF_HUB_DISABLE_TELEMETRY = True  # Its variable is read only on import.
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_TELEMETRY = was_quiet
            for name in _SWITCHES:
                os.environ.pop(name, None)
            os.environ.update(given)
