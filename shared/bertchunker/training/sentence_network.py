"""The sentence-level BERT: its positions are sentences, not tokens."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import BertConfig
from transformers.models.bert.modeling_bert import BertLayer

from bertchunker.scoring.features import CUE_COUNT, MEASURE_COUNT
from bertchunker.text.blocks import Kind
from bertchunker.training.units import Batch

_BAND = 12  # Each unit is told its cosine with this many units on either side.
_FARTHEST_OFFSET = 16
_HEAD_WIDTH = 32


@dataclass(frozen=True)
class Shape:
    """The size of a network, and of the windows it reads."""

    embedding: int = 128
    width: int = 128
    layers: int = 3
    window: int = 96
    context: int = 12


class Encoder(nn.Module):
    """The part that is exported to ONNX: from each unit's vectors to its logits."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        heads = -(-shape.width // _HEAD_WIDTH)
        config = BertConfig(
            hidden_size=shape.width,
            num_attention_heads=heads,
            intermediate_size=2 * shape.width,
            attention_probs_dropout_prob=0.0,
            hidden_dropout_prob=0.0,
        )
        config._attn_implementation = "eager"
        self.meaning = nn.Linear((1 + CUE_COUNT) * shape.embedding, shape.width)
        self.cohesion = nn.Linear(MEASURE_COUNT + 2 * _BAND, shape.width)
        self.kinds = nn.Embedding(Kind.HEADING + 1, shape.width)
        self.dropout = nn.Dropout(0.1)
        self.neighbours = nn.Linear(3 * shape.width, shape.width)
        self.norm = nn.LayerNorm(shape.width)
        self.layers = nn.ModuleList(BertLayer(config) for _ in range(shape.layers))
        self.head = nn.Linear(shape.width, 2)
        # Attention is steered by distance and by likeness, in place of absolute positions.
        offsets = torch.arange(-_FARTHEST_OFFSET, _FARTHEST_OFFSET + 1)
        slopes = 2.0 ** -torch.arange(heads).remainder(4)[:, None]
        sides = torch.tensor([1, -1]).repeat(heads)[:heads, None]
        self.by_distance = nn.Parameter(-slopes * offsets.abs() / 2 - (sides * offsets > 0) * 2.0)
        self.by_likeness = nn.Parameter(torch.ones(heads, 1, 1))
        nn.init.normal_(self.kinds.weight, std=0.1)
        nn.init.constant_(self.head.bias, -2.0)

    def forward(
        self, vectors: Tensor, measures: Tensor, kinds: Tensor, present: Tensor | None = None
    ) -> Tensor:
        """Return, for each unit, the logits that a section and that a paragraph starts there.

        `vectors` is the sum of a unit's rows, followed by its cue rows.
        """
        count = vectors.shape[1]
        sums = functional.normalize(vectors[:, :, 0], dim=-1, eps=1e-6)
        likeness = sums @ sums.transpose(1, 2)
        units = torch.arange(count, device=vectors.device)
        steps = torch.arange(1, _BAND + 1, device=vectors.device)
        columns = units[:, None] + torch.cat((-steps, steps)) + _BAND
        padded = functional.pad(likeness, (_BAND, _BAND))
        band = padded.gather(2, columns.expand(vectors.shape[0], -1, -1))

        meaning = torch.cat((sums * 8, vectors[:, :, 1:].flatten(2)), dim=-1)
        states = self.dropout(self.meaning(meaning)) + self.kinds(kinds)
        states = states + self.cohesion(torch.cat((measures, band * 4), dim=-1))
        if present is not None:
            states = states * present[..., None]
        padded = functional.pad(states, (0, 0, 1, 1))
        around = torch.cat((padded[:, :-2], states, padded[:, 2:]), dim=-1)
        states = self.norm(states + functional.gelu(self.neighbours(around)))

        offsets = (units - units[:, None]).clamp(-_FARTHEST_OFFSET, _FARTHEST_OFFSET)
        bias = self.by_distance[:, offsets + _FARTHEST_OFFSET]
        # torch 2.8 and 2.9 cannot export a number times a parameter.
        bias = bias + self.by_likeness * (4 * likeness[:, None])
        if present is not None:
            bias = bias - 1e4 * ~present[:, None, None, :]
        for layer in self.layers:
            output = layer(states, attention_mask=bias)
            states = output[0] if isinstance(output, tuple) else output  # transformers 4 or 5
        logits: Tensor = self.head(states)
        return logits


class SentenceNetwork(nn.Module):
    """The encoder with its embedding table, which inference keeps outside ONNX."""

    rarities: Tensor

    def __init__(self, shape: Shape, table: Tensor, rarities: Tensor) -> None:
        super().__init__()
        self.shape = shape
        self.table = nn.Parameter(table)
        self.register_buffer("rarities", rarities)
        self.encoder = Encoder(shape)

    def vectors(self, batch: Batch) -> Tensor:
        """Return each unit's weighted sum of rows, followed by its cue rows."""
        table, counts = self.table, batch.row_counts.flatten()
        weights = self.rarities[batch.rows].to(table.dtype) / 256
        sums = functional.embedding_bag(
            batch.rows, table, counts.cumsum(0) - counts, mode="sum", per_sample_weights=weights
        ).view(*batch.kinds.shape, 1, -1)
        return torch.cat((sums, functional.embedding(batch.cues, table)), dim=2)

    def forward(self, batch: Batch) -> Tensor:
        """Return the encoder's logits."""
        vectors = self.vectors(batch)
        logits: Tensor = self.encoder(vectors, batch.measures, batch.kinds, batch.present)
        return logits
