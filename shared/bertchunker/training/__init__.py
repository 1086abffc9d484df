"""Training a boundary model on documents whose own structure is the label."""

from bertchunker.extras import require

require("torch", "torch", "transformers", "onnxscript")

from bertchunker.training.recipe import Recipe  # noqa: E402
from bertchunker.training.run import train  # noqa: E402

__all__ = ["Recipe", "train"]
