"""ONNX Runtime, set up the same way for every model."""

from pathlib import Path
from typing import Any


def open_session(model: Path) -> Any:
    """Load a model that runs on the calling thread.

    The chunker's own threads then share the cores, and the session survives a fork.
    """
    import onnxruntime  # here, so that `--help` need not wait for it

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
