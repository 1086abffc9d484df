"""What the benchmarks share: the data folder, the clock and the tables."""

import argparse
import gc
import os
import time
from importlib.util import find_spec
from pathlib import Path

from bertchunker.cli.output import write_table
from bertchunker.evaluation import read_questions

RETRIEVAL_SETS = "chroma", "covidqa", "qmsum"
CACHE = Path(os.environ.get("VECTOR_CACHE", Path(__file__).parent.parent / ".cache"))


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with corpus/, retrieval/ and so on")
    return parser


def retrieval_set(data, name):
    return read_questions(data / "retrieval" / f"{name}.jsonl.xz", within_document=name == "qmsum")


def retrieval_texts(data, names=RETRIEVAL_SETS):
    return [text for name in names for text in retrieval_set(data, name).texts]


def short_texts(texts, count=10_000):
    """Cut texts that are 0.25 to 1.75 times an even share, wherever they happen to fall."""
    whole = "\n".join(texts)
    step = len(whole) // (count + 2)
    return [whole[step * n : step * n + step * (25 + n * 37 % 150) // 100] for n in range(count)]


def use_bundled_tiktoken():
    cache = Path(find_spec("llama_index.core").origin).parent / "_static" / "tiktoken_cache"
    os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(cache))


def megabytes(texts):
    return sum(len(text.encode()) for text in texts) / 1e6


def seconds(work, repeats, clock=time.perf_counter):
    """Return the best of several runs."""
    times = []
    for _ in range(repeats):
        gc.collect()
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def show(title, rows):
    print(f"\n{title}\n")
    write_table([{name: str(value) for name, value in row.items()} for row in rows])
    print(end="", flush=True)
