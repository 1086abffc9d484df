"""Torch modules as ONNX."""

import logging
import warnings
from collections.abc import Sequence

import onnx
import torch


def to_onnx(
    module: torch.nn.Module, inputs: dict[str, torch.Tensor], free_axes: Sequence[int]
) -> onnx.ModelProto:
    """Export a module whose inputs may have any size along `free_axes`."""
    axes = dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC)
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)  # It warns of each torchvision operator that it lacks.
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                module.eval(),
                tuple(inputs.values()),
                input_names=list(inputs),
                dynamic_shapes=(axes,) * len(inputs),
                dynamo=True,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter's notes hold stack traces, with the paths of this machine.
    graph = model.graph
    for part in graph, *graph.node, *graph.input, *graph.output, *graph.initializer:
        del part.metadata_props[:]
    del graph.value_info[:]
    return model
