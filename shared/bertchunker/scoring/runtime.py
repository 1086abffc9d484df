"""ONNX Runtime, set up the same way for every model."""

from pathlib import Path

import onnxruntime


def open_session(model: Path) -> onnxruntime.InferenceSession:
    """Load a model that runs on the calling thread.

    The chunker's own threads then share the cores, and the session survives a fork.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It would keep a plan for each shape of input.
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
