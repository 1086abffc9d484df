"""Train the networks that tell the parts of speech, and print their accuracy on the dev rows.

python scripts/label_parts_of_speech.py DATA FOLDER
python scripts/train_parts_of_speech.py DATA FOLDER [LANGUAGE ...]
"""

import sys
from bisect import bisect_left, bisect_right
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from bertchunker.reading.decoding import read_records
from bertchunker.tagging import parts_of_speech as pos
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.hashing import DATA_FOLDER, KeyIndex, short_keys

WIDTH, HIDDEN, EPOCHS, BATCH = 16, 64, 8, 512
MOST_FEATURES = {"en": 30_000, "ru": 24_000}
STEP = 0.125  # The table keeps multiples of this, which compress to about three bits each.
UNLABELLED = -100
PARTS = {"NOUN": pos.NOUN, "PROPN": pos.NAME, "ADJ": pos.ADJECTIVE, "VERB": pos.VERB}
PARTS |= {"NUM": pos.NUMBER, "X": pos.FOREIGN}
HEAD_LAST = "en", "de", "nl"


def labels_of(row, analysis, first, stop, offset):
    """Yield each word's part of speech and whether it is its own lemma, from a row's words."""
    words, language = row["words"], analysis.language
    starts, ends = [word[0] + offset for word in words], [word[1] + offset for word in words]
    for index in range(first, stop):
        start, end = analysis.tokens.starts[index], analysis.tokens.ends[index]
        low, high = bisect_right(ends, start), bisect_left(starts, end)
        if low >= high:
            yield UNLABELLED, UNLABELLED
            continue
        left, right, tag, lemma = words[high - 1 if language in HEAD_LAST else low]
        form = row["text"][left:right].lower()
        part = PARTS.get(tag, pos.OTHER)
        following = words[high][2] if high < len(words) else ""
        before = words[low - 1][2] if low else ""
        if left + offset < start and analysis.text[start - 1] in "'’" and language in HEAD_LAST:
            part = pos.OTHER  # the s of "auto's"
        elif high - low > 2 and part not in (pos.NOUN, pos.NAME):
            if language in HEAD_LAST and following in ("NOUN", "ADJ", "PROPN"):
                part = pos.ADJECTIVE  # "web-based"
            elif words[low][2] in ("NOUN", "PROPN"):
                part = PARTS[words[low][2]]  # "GPT-4"
        elif (language, tag, following) == ("en", "VERB", "NOUN") and before in ("DET", "ADJ"):
            part = pos.ADJECTIVE  # "a distributed system"
        has_lemma = lemma is not None and part in (pos.NOUN, pos.NAME)
        yield part, form == lemma.lower() if has_lemma else UNLABELLED


def recased(row, language, random):
    """Now and then write a short English sentence as a heading, or any other in capitals."""
    text, chance = row["text"], random.random()
    if language == "en" and chance < 0.12 and len(text) < 90:
        text = " ".join(w[0].upper() + w[1:] if len(w) > 3 else w for w in text.split(" "))
    elif chance > 0.99:
        text = text.upper()
    return row | {"text": text} if len(text) == len(row["text"]) else row


def read(rows, language):
    """Return the features of the distinct words, and each word's window and labels."""
    random = Random(0)
    texts = [
        row["text"] + (" " if row["text"][-1] in ".!?" and random.random() < 0.6 else "\n\n")
        for row in rows
    ]
    analysis = Analysis("".join(texts), language)
    offsets = np.cumsum([0, *map(len, texts)])
    edges = analysis.tokens.starts.searchsorted(offsets)
    labels = [
        label
        for number, row in enumerate(rows)
        for label in labels_of(row, analysis, *edges[number : number + 2], offsets[number])
    ]
    sequence, places = pos.sequence_of(analysis.tokens)
    windows = sequence[places[:, None] + np.arange(-pos.REACH, pos.REACH + 1)]
    return pos.word_features(analysis.words, analysis.shapes), windows, np.array(labels, np.int64)


def choose_keys(features, windows, most):
    uses = np.bincount(windows[:, pos.REACH] - pos.SYMBOLS, minlength=features.shape[1])
    # An ending is worth as much as the number of words that share it.
    weights = np.concatenate((uses, np.tile(uses.clip(max=1), len(features) - 1)))
    keys, inverse = np.unique(short_keys(features).ravel(), return_inverse=True)
    counts = np.bincount(inverse, weights)
    counts[inverse[: len(uses)]] += 1.5
    best = np.argsort(-counts, kind="stable")[:most]
    return np.sort(keys[best[counts[best] >= 2]])


class Network(nn.Module):
    def __init__(self, keys):
        super().__init__()
        self.index, self.missing = KeyIndex(keys), len(keys)
        self.table = nn.Parameter(torch.zeros(len(keys) + 1 + pos.SYMBOLS, WIDTH))
        self.hidden = nn.Linear((2 * pos.REACH + 1) * WIDTH, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(pos.PARTS) + 1)

    def rows_of(self, features):
        """Return the rows of the table for each symbol and distinct word."""
        symbols = np.full((pos.SYMBOLS, len(features)), self.missing)
        symbols[:, -1] += np.arange(pos.SYMBOLS) + 1
        return torch.from_numpy(np.concatenate((symbols, self.index.rows(features).T)))

    def forward(self, rows):
        if self.training:  # Words that were never seen must be told by their endings.
            chances = torch.tensor([0.25, 0.3, 0.02, 0.05, 0.1, 0.2, 0.3, 0])
            rows = rows.masked_fill(torch.rand(rows.shape) < chances, self.missing)
        vectors = functional.embedding_bag(
            rows.flatten(0, 1), self.table, mode="sum", padding_idx=self.missing
        )
        inputs = functional.dropout(vectors.view(len(rows), -1), 0.1, self.training)
        return self.output(self.hidden(inputs).relu())


def train(network, features, windows, labels):
    rows, windows, labels = network.rows_of(features), *map(torch.from_numpy, (windows, labels))
    epochs = max(4, min(2 * EPOCHS, EPOCHS * 300_000 // len(labels)))
    steps = [part for _ in range(epochs) for part in torch.randperm(len(labels)).split(BATCH)]
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.015, len(steps), pct_start=0.05)
    for batch in steps:
        seen, (parts, is_lemma) = windows[batch], labels[batch].T
        # Code in a sentence stands where a name or a noun would.
        chances = torch.rand(len(batch))
        for column, part in enumerate(
            labels[(batch[:, None] + torch.arange(-1, 2)) % len(labels), 0].T
        ):
            is_word = (seen[:, column + 1] >= pos.SYMBOLS) & (part == pos.NAME)
            seen[is_word & (chances < 0.1), column + 1] = pos.SYMBOLS - 1
        logits = network(rows[seen])
        lemmas = functional.binary_cross_entropy_with_logits(
            logits[:, -1], is_lemma.clamp(0).float(), (is_lemma >= 0).float()
        )
        (functional.cross_entropy(logits[:, :-1], parts) + lemmas).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    network.eval().requires_grad_(False).table.copy_((network.table / STEP).round() * STEP)


def save(network, keys, language):
    table = (network.table / STEP).numpy().astype(np.int8)
    # On these grids every sum is exact in float32, so a word's batch cannot change its result.
    hidden = (network.hidden.weight.T * STEP * 512).round() / 512
    hidden_bias = (network.hidden.bias * 512).round() / 512
    output = (network.output.weight * 32).round() / 32
    np.savez_compressed(
        DATA_FOLDER / f"parts_of_speech.{language}.npz",
        steps=np.diff(keys, prepend=np.uint32(0)),
        table=table[: -pos.SYMBOLS],
        symbols=table[-pos.SYMBOLS :],
        hidden=hidden.numpy().copy(),
        hidden_bias=hidden_bias.numpy(),
        output=output.numpy(),
        output_bias=(network.output.bias + output @ hidden_bias).numpy(),
    )


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:3])
    for language in sys.argv[3:] or pos.MODELLED:
        torch.manual_seed(0)
        treebank = list(read_records(data / "grammar" / f"{language}.jsonl.xz", dict))
        rows = [row for row in treebank if row["split"] == "train"]
        if (labelled := folder / f"{language}.jsonl").exists():
            rows += read_records(labelled, dict)
        random = Random(0)
        random.shuffle(rows)
        features, windows, labels = read([recased(r, language, random) for r in rows], language)
        keys = choose_keys(features, windows, MOST_FEATURES.get(language, 18_000))
        network = Network(keys)
        train(network, features, windows, labels)
        save(network, keys, language)
        features, windows, labels = read([r for r in treebank if r["split"] == "dev"], language)
        found = network(network.rows_of(features)[windows])[:, :-1].argmax(dim=1).numpy()
        print(f"{language}: {100 * (found == labels[:, 0]).mean():.1f}% of words", flush=True)
