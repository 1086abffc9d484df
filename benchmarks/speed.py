"""The core beside the published loop and the rule-based splitters, with one WordPiece for all."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from transformers import AutoModelForTokenClassification, AutoTokenizer

import published
from bertchunker import Chunker
from bertchunker.networks.sentence_encoder import MINILM
from peers import PEERS
from timing import RETRIEVAL_SETS, megabytes, parser_for, retrieval_texts, seconds, show

LIMIT = 256


def run_peer(factory, texts):
    splitter = factory(LIMIT)
    return list(map(getattr(splitter, "split_text", splitter), texts))


def run_ours(texts, **settings):
    return list(Chunker(LIMIT, **settings).split_many(texts))


def compare(data, repeats):
    texts = retrieval_texts(data)
    # The published loop would need minutes for all of them, and its cost per token is constant.
    sample = [retrieval_texts(data, [name])[0][:40_000] for name in RETRIEVAL_SETS]
    model = AutoModelForTokenClassification.from_pretrained(MINILM).eval()
    loop = partial(published.split, model, AutoTokenizer.from_pretrained(MINILM), limit=LIMIT - 2)
    contenders = {
        "bertchunker": (run_ours, texts),
        "bertchunker, all as one document": (run_ours, ["\n\n".join(texts)]),
        "bertchunker, one thread": (partial(run_ours, threads=1), texts),
        "published loop": (lambda texts: list(map(loop, texts)), sample),
        **{name: (partial(run_peer, factory), texts) for name, factory in PEERS.items()},
    }
    speeds = {}
    for name, (run, inputs) in contenders.items():
        run(["A warm-up. " * 200])
        speeds[name] = megabytes(inputs) / seconds(partial(run, inputs), repeats)
    rows = [
        {
            "splitter": name,
            "MB/s": f"{speed:.3f}",
            "ours is": f"{speeds['bertchunker'] / speed:.1f}x",
        }
        for name, speed in speeds.items()
    ]
    show(f"{megabytes(texts):.1f} MB at chunk_size={LIMIT}", rows)


def cold_start(data, repeats):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text.txt")
        file.write_text(retrieval_texts(data)[0][:30_000], encoding="utf-8")
        command = [sys.executable, "-m", "bertchunker", "split", file]
        environment = {"HOME": folder, "HF_HUB_OFFLINE": "1"}
        run = partial(subprocess.run, command, env=environment, capture_output=True, check=True)
        print(f"\nbertchunker split on 30 kB, from a cold process: {seconds(run, repeats):.2f} s")


def growth():
    rows = []
    for piece in "a", " ", "\n", ".", "`", "rain ":
        row = {"text": repr(piece)}
        for size in 1, 10:
            text = piece * (size * 1_000_000 // len(piece))
            row[f"{size} MB"] = f"{seconds(partial(run_ours, [text]), 1):.2f} s"
        rows.append(row)
    show("One string, repeated", rows)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    compare(options.data, options.repeats)
    cold_start(options.data, options.repeats)
    growth()
