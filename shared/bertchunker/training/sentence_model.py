"""Training and saving the sentence-level BERT."""

import shutil
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from bertchunker.evaluation.corpus import Article
from bertchunker.evaluation.rendering import ONE_LINE, render
from bertchunker.networks.export import to_onnx
from bertchunker.networks.hub import hub_guard
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.scoring import model_folder, sentence
from bertchunker.scoring.features import (
    CUE_COUNT,
    MEASURE_COUNT,
    STEM_ROWS,
    FeatureReader,
)
from bertchunker.scoring.loading import BUILT_IN
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.saved_folders import blaming, write_json
from bertchunker.text.document import Document
from bertchunker.text.wordpiece import BUILT_IN_FOLDER, built_in_wordpiece
from bertchunker.training.architecture import known_loss
from bertchunker.training.examples import Example
from bertchunker.training.muon import Muon
from bertchunker.training.sentence_network import SentenceNetwork, Shape
from bertchunker.training.units import Units, describe

_WEIGHTS_FILE = "encoder.npz"  # Only further training reads it.
_FIRST_REAL_TOKEN = 1996  # Before it come unused entries and single characters.
_HALF_WEIGHT_FREQUENCY = 3e-4
_ARTICLES_FOR_RARITY = 3000
_UNITS_PER_BATCH = 2304
_PARAGRAPH_WEIGHT = 0.5
_TABLE_RATE = 7  # times that of the encoder: a row is seldom updated


class SentenceModel:
    """The `Architecture` of the built-in model."""

    validation_length = 20_000_000

    def __init__(self, network: SentenceNetwork, learning_rate: float = 3e-3) -> None:
        self.network, self.learning_rate = network, learning_rate
        self._rarities = network.rarities.cpu().numpy()

    def word_vectors(self) -> tuple[Mapping[str, int], Floats]:
        """Return the built-in vocabulary and the table."""
        return built_in_wordpiece().tokenizer.get_vocab(), self.network.table.detach().numpy()

    def optimisers(self, learning_rate: float) -> list[torch.optim.Optimizer]:
        """Return Muon for the hidden matrices and AdamW for the rest."""
        matrices: list[torch.Tensor] = []
        others: list[torch.Tensor] = []
        for name, weight in self.network.encoder.named_parameters():
            is_hidden = weight.ndim == 2 and not name.startswith(("kinds", "head", "by_"))
            (matrices if is_hidden else others).append(weight)
        table: dict[str, Any] = {"params": [self.network.table], "lr": _TABLE_RATE * learning_rate}
        return [
            Muon(matrices, learning_rate, weight_decay=0.05),
            torch.optim.AdamW(
                [{"params": others}, table], learning_rate, (0.9, 0.98), weight_decay=0, fused=True
            ),
        ]

    def batches(self, examples: Iterable[Example], random: Random) -> list[tuple[Units, Ints]]:
        """Return the epoch's units with each batch of windows among them."""
        units = Units(describe(example, self._rarities) for example in examples)
        batches = units.shuffle(self.network.shape.window, _UNITS_PER_BATCH, random)
        return [(units, windows) for windows in batches]

    def loss(self, batch: tuple[Units, Ints]) -> torch.Tensor:
        """Return the loss on sections and, as a lesser task, on paragraphs."""
        windows = Units.take(*batch)
        losses = known_loss(self.network(windows), windows.targets)
        return (losses[..., 0] + _PARAGRAPH_WEIGHT * losses[..., 1]).sum() / windows.present.sum()

    def scorer(self) -> sentence.SentenceScorer:
        """Return the scorer of the product, over the torch encoder."""

        def encode(inputs: dict[str, np.ndarray]) -> Floats:
            logits: Floats = self.network.encoder(*map(torch.from_numpy, inputs.values())).numpy()
            return logits

        table = self.network.table.detach().numpy()
        return sentence.SentenceScorer(asdict(self.network.shape), table, self._rarities, encode)

    def save(self, folder: Path) -> None:
        """Write the table in int8 and the encoder in ONNX."""
        shape, encoder = self.network.shape, self.network.encoder
        settings = {"format_version": model_folder.FORMAT_VERSION, "shape": asdict(shape)}
        write_json(folder / model_folder.SETTINGS_FILE, settings)
        table = self.network.table.detach().numpy()
        scales = np.abs(table).max(axis=1).clip(1e-9) / 127
        rows = (table / scales[:, None]).round().astype(np.int8)
        np.savez(
            folder / model_folder.TABLE_FILE, rows=rows, scales=scales, rarities=self._rarities
        )
        weights = {name: weight.numpy() for name, weight in encoder.state_dict().items()}
        np.savez(folder / _WEIGHTS_FILE, allow_pickle=False, **weights)
        samples = (
            torch.ones(2, 40, 1 + CUE_COUNT, shape.embedding),
            torch.ones(2, 40, MEASURE_COUNT),
            torch.ones(2, 40, dtype=torch.int64),
        )
        model = to_onnx(encoder, dict(zip(sentence.INPUT_NAMES, samples, strict=True)), (0, 1))
        (folder / model_folder.ENCODER_FILE).write_bytes(model.SerializeToString())
        shutil.copyfile(BUILT_IN_FOLDER / "tokenizer.json", folder / "tokenizer.json")


def open_sentence_model(base: str | None, articles: Sequence[Article]) -> SentenceModel:
    """Return a model to train further, or a new one that weighs rows by these articles."""
    if base != "scratch":
        folder = BUILT_IN_FOLDER if base in (None, BUILT_IN) else Path(str(base))
        return SentenceModel(load_network(folder), 1.5e-3)
    with hub_guard(MINILM):
        weights = load_file(hf_hub_download(MINILM, "model.safetensors"))
    table = new_table(weights["embeddings.word_embeddings.weight"], Shape.embedding)
    counts = np.zeros(len(table))
    for article in articles[:: len(articles) // _ARTICLES_FOR_RARITY + 1]:
        reader = FeatureReader(Document(render(article, ONE_LINE).text or "."))
        rows = reader.read(0, len(reader.units), np.zeros(len(table), np.uint8)).rows
        counts += np.bincount(rows, minlength=len(table))
    rarities = 255 / (1 + counts / counts.sum() / _HALF_WEIGHT_FREQUENCY)
    rounded = torch.tensor(rarities.round().clip(1).astype(np.uint8))
    return SentenceModel(SentenceNetwork(Shape(), table, rounded))


def new_table(vectors: torch.Tensor, width: int) -> torch.Tensor:
    """Return the principal components of word embeddings, then random rows for stems."""
    vectors = vectors - vectors[_FIRST_REAL_TOKEN:].mean(dim=0)
    axes = torch.linalg.svd(vectors[_FIRST_REAL_TOKEN:], full_matrices=False).Vh
    vectors = vectors @ axes[:width].T
    return torch.cat((vectors / vectors[_FIRST_REAL_TOKEN:].std(), torch.randn(STEM_ROWS, width)))


def load_network(folder: Path) -> SentenceNetwork:
    """Return the network of a model folder."""
    if not (folder / model_folder.SETTINGS_FILE).is_file():
        raise ValueError(f"base must be built-in, scratch or a sentence-level model, not {folder}")
    shape = Shape(**model_folder.read_shape(folder))
    network = SentenceNetwork(shape, *map(torch.tensor, model_folder.read_table(folder)))
    file = folder / _WEIGHTS_FILE
    with blaming(file), np.load(file, allow_pickle=False) as weights:
        network.encoder.load_state_dict({name: torch.tensor(weights[name]) for name in weights})
    return network
