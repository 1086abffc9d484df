"""A cold start, shapeless text, and time and peak memory on huge inputs. For Linux."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

from bertchunker import Chunker
from timing import parser_for, retrieval_texts, seconds, show

# Started from a small process, since a child inherits its parent's peak.
MEASURE = """import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(status, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"""


def write(file, pieces, megabytes):
    with file.open("wb") as stream:
        while stream.tell() < megabytes * 1e6:
            stream.write(next(pieces).encode())


def measure(name, file, *flags, cap=resource.RLIM_INFINITY):
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "bertchunker", "split", file]
    start = time.perf_counter()
    output = subprocess.check_output(
        [*command, *flags], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    )
    elapsed, (status, peak) = time.perf_counter() - start, output.decode().split()
    return {"input": name, "seconds": f"{elapsed:.1f}", "peak MB": peak, "exit status": status}


def cold_start(texts):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "text.txt")
        file.write_text(texts[0][:30_000], encoding="utf-8")
        command = [sys.executable, "-m", "bertchunker", "split", file]
        offline = os.environ | {"HOME": folder, "HF_HUB_OFFLINE": "1"}
        # As after pip's install, the modules are compiled: here by the first run.
        offline |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": folder}
        run = partial(subprocess.run, command, env=offline, capture_output=True, check=True)
        print(f"\nbertchunker split on 30 kB, from a cold process: {seconds(run, 5):.2f} s")


def shapeless(texts):
    rows = []
    for piece in "a", " ", "\n", ".", "`", "rain ":
        row = {"text": repr(piece)}
        for size in 1, 10:
            text = piece * (size * 1_000_000 // len(piece))
            row[f"{size} MB"] = f"{seconds(partial(Chunker().split, text), 1):.2f} s"
        rows.append(row)
    show("One string, repeated", rows)


def huge(texts):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        text, corpus = Path(folder, "text.txt"), Path(folder, "corpus.jsonl")
        for size in 5, 50:
            write(text, cycle(texts), size)
            rows.append(measure(f"one document of {size} MB", text))
        for size in 50, 500:
            write(corpus, cycle([json.dumps({"text": each}) + "\n" for each in texts]), size)
            rows.append(measure(f"a corpus of {size} MB", corpus))
        write(corpus, cycle([json.dumps({"text": each}) + "\n" for each in texts]), 30)
        rows.append(measure("a corpus of 30 MB, with tags", corpus, "--tags"))
        os.truncate(text, 5 * 10**9)
        rows.append(measure("one document of 5 GB, under a 1 GB cap", text, cap=10**9))
    show("bertchunker split, with the peak of its largest process", rows)


PARTS = {"cold": cold_start, "shapeless": shapeless, "huge": huge}

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    for part in options.parts:
        PARTS[part](retrieval_texts(options.data))
