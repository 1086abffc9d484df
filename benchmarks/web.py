"""How much of what is read from a web page is its article, by runs of four words."""

import json
import lzma
import re
from collections import Counter

import numpy as np

from bertchunker.reading.web import read_html
from timing import parser_for, show


def runs(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)))


def scores(page):
    ours, true = runs(read_html(page["html"]).text), runs(page["article"])
    shared = (ours & true).total()
    return shared / ours.total(), shared / true.total()


if __name__ == "__main__":
    with lzma.open(parser_for(__doc__).parse_args().data / "web" / "articles.jsonl.xz") as file:
        results = np.array([scores(json.loads(line)) for line in file])
    rows = []
    # The rules were developed on the even pages.
    for name, part in ("even", results[::2]), ("odd", results[1::2]), ("all", results):
        precision, recall = part.mean(0)
        figures = {"precision": precision, "recall": recall, "least recall": part[:, 1].min()}
        figures["F1"] = 2 * precision * recall / (precision + recall)
        rows.append({"pages": name} | {key: f"{value:.3f}" for key, value in figures.items()})
    show("Articles", rows)
