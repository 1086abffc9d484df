"""Token classifiers converted for ONNX Runtime, and the cache of those conversions."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from transformers import AttentionInterface

from bertchunker.networks.export import to_onnx
from bertchunker.networks.runtime import load_runtime, open_session
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.files import draft_of

_CONVERSION_VERSION = 1
_LEAST_CORRELATION = 0.99
_FULL_ATTENTION_MODELS = {"bert", "distilbert", "electra", "roberta", "xlm-roberta"}

# Any prose will do: an encoder's outlying channels are much the same for every text.
CALIBRATION_TEXT = """The river rises in the northern hills and reaches the sea after 240 km. Barges
once carried coal, timber and grain along it; today (since 1987) it is a nature reserve.

To install the driver, open Settings > Devices and choose "Add". Why does it fail? Usually the cable
is loose! Dr. Novak's team measured a 12.5% fall in blood pressure among 310 patients, p < 0.01.

Section 4: Payment. The tenant shall pay $950 on the first day of each month. "I think not," she
said, and closed the door. Well, um, let's move on to the next item. 今天下雨了。 Это пример."""


class OnnxClassifier:
    """Runs one window per call: int8 scales each call as a whole, so batches would mix scores."""

    def __init__(self, file: Path) -> None:
        self._session = open_session(file)

    def __call__(self, windows: list[Ints]) -> list[Floats]:
        """Return logit 1 minus logit 0 for each token."""
        return [self._session.run(None, {"ids": ids[None]})[0][0] for ids in windows]


def load_converted(
    weights: str, precision: str, load: Callable[[], Any], sample: Ints
) -> OnnxClassifier:
    """Return the conversion of the network whose hash is `weights`, making it if need be."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("BERTCHUNKER_CACHE") or home / "bertchunker")
    file = folder / f"{weights}-{precision}-v{_CONVERSION_VERSION}.onnx"
    if not file.exists():
        network = load()
        with draft_of(file) as draft:
            _convert(network, precision, sample, draft.parent).rename(draft)
    try:
        return OnnxClassifier(file)
    except Exception as error:  # ONNX Runtime's errors share no narrower base.
        raise ValueError(f"the cached conversion {file} is damaged; delete it ({error})") from error


def _convert(network: Any, precision: str, sample: Ints, folder: Path) -> Path:
    exact, small = folder / "fp32.onnx", folder / "int8.onnx"
    ids = torch.tensor(sample)[None]
    network.set_attn_implementation("eager")
    if precision != "fp32":
        _level_channels(network, ids)
    if network.config.model_type in _FULL_ATTENTION_MODELS:
        AttentionInterface.register("bertchunker_fused", _fused_attention)
        network.set_attn_implementation("bertchunker_fused")
    model = to_onnx(_LogitDifference(network), {"ids": ids}, free_axes=(1,))
    quantisation = load_runtime("onnxruntime.quantization")
    quantisation.quant_utils.add_pre_process_metadata(model)  # Else it warns on the root logger.
    onnx.save(model, exact)
    if precision == "fp32":
        return exact
    # Without VNNI, products of full 8-bit weights overflow. The small head stays exact.
    head = [node.name for node in model.graph.node if node.op_type == "MatMul"][-1]
    quantisation.quantize_dynamic(
        exact,
        small,
        ["MatMul"],
        per_channel=True,
        reduce_range=True,
        nodes_to_exclude=[head],
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    scores = [OnnxClassifier(file)([sample])[0] for file in (exact, small)]
    with np.errstate(invalid="ignore"):
        is_faithful = np.min(np.corrcoef(scores)) >= _LEAST_CORRELATION
    return small if is_faithful or precision == "int8" else exact


class _LogitDifference(torch.nn.Module):
    def __init__(self, network: Any) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        logits: torch.Tensor = self.network(input_ids=ids).logits
        return logits[..., 1] - logits[..., 0]


def _fused_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    **unused: Any,
) -> tuple[torch.Tensor, None]:
    """Export attention as ONNX Runtime's own operator, which works within the cache."""
    batch, heads, length, width = query.shape
    output = torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        [part.transpose(1, 2).flatten(2) for part in (query, key, value)],
        {"num_heads": heads},
        dtype=query.dtype,
        shape=(batch, length, heads * width),
        version=1,
    )
    return output, None


def _level_channels(network: Any, ids: torch.Tensor) -> None:
    """Move each linear layer's outlying input channels into its weights, as SmoothQuant does.

    The function stays the same, but one int8 scale now suits all the channels.
    """
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Linear)]
    peaks: dict[Any, torch.Tensor] = {}

    def record(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        peaks[layer] = inputs[0].flatten(0, -2).abs().amax(dim=0)

    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.no_grad():
        network(input_ids=ids)
        for hook in hooks:
            hook.remove()
        for layer, peak in peaks.items():
            scales = (peak / peak.median().clamp(min=1e-6)).clamp(min=1).sqrt()
            layer.weight *= scales
            layer.register_buffer("levels", 1 / scales)
            layer.register_forward_pre_hook(lambda own, given: given[0] * own.get_buffer("levels"))
