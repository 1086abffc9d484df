"""ONNX Runtime, set up the same way for every model."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


def load_runtime(module: str = "onnxruntime") -> Any:
    """Import ONNX Runtime or a part of it. Left alone, it sends usage reports to Microsoft."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_module(module)


def open_session(model: Path) -> Any:
    """Load a model that runs on the calling thread.

    The chunker's own threads then share the cores, and the session survives a fork.
    """
    runtime = load_runtime()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
    return runtime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
