"""Training: boundary models on the structure of documents, and taggers on examples."""

from bertchunker.support.checks import require

require("torch", "torch", "transformers", "onnxscript")

from bertchunker.training.recipe import Recipe  # noqa: E402
from bertchunker.training.run import train  # noqa: E402
from bertchunker.training.writer import train_tagger  # noqa: E402

__all__ = ["Recipe", "train", "train_tagger"]
