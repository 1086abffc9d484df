"""Gapping resolution in Russian: ordered spans of several roles, decoded through a grammar.

In "Anna drinks tea, and Tom milk", a verb is missing (V) between the remnants Tom (R1) and milk
(R2). It repeats drinks (cV), which stands with their correlates Anna (cR1) and tea (cR2).

    python examples/gapping.py agrr2019.jsonl.xz my-gapping-model
"""

import argparse
import json
import lzma
from pathlib import Path

from bertchunker import TermExtractor

ROLES = "cV", "V", "cR1", "cR2", "R1", "R2"


def grammar_of(sentences):
    """Allow each order of roles that the sentences show, with the gapped clause repeating."""
    orders = [[]]
    for spans in (sentence["spans"] for sentence in sentences if sentence["class"]):
        full_clause = sorted(filter(spans.get, ("cV", "cR1", "cR2")), key=spans.get)
        order = [*full_clause, ["R1", "V@R2"] if spans["cR2"] else ["V@R1"]]
        orders += [order] * (order not in orders)
    return orders


def predict(extractor, sentences):
    for terms in extractor.predict([sentence["text"] for sentence in sentences]):
        spans = {role: [s for t in terms if t.role == role for s in t.spans] for role in ROLES}
        # Without a grammar, nothing places the gap.
        spans["V"] = spans["V"] or [(start, start) for start, _ in spans["R2"] or spans["R1"]]
        yield spans


def overlap(true_spans, found_spans):
    true, found = (
        {at for start, end in spans for at in range(start, max(end, start + 1))}
        for spans in (true_spans, found_spans)
    )
    return 2 * len(true & found) / (len(true) + len(found)) if true or found else 1


def official_scores(sentences, predictions):
    rows, hits = [], 0
    for sentence, spans in zip(sentences, predictions, strict=True):
        has_gap = any(spans.values())
        hits += (agree := sentence["class"] and has_gap)
        if sentence["class"] or has_gap:
            rows.append([agree and overlap(sentence["spans"][r], spans[r]) for r in ROLES])
    scores = {
        "binary": 2 * hits / (len(rows) + hits),
        "resolution": sum(sum(row[:2]) for row in rows) / 2 / len(rows),
        "full": sum(map(sum, rows)) / len(ROLES) / len(rows),
    }
    return {name: round(score, 3) for name, score in scores.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", help="AGRR-2019 as JSON lines of text, split, class and spans")
    parser.add_argument("folder", type=Path, help="where the model is saved, or found again")
    options = parser.parse_args()
    with lzma.open(options.data) as lines:
        everything = list(map(json.loads, lines))
    dev, test = ([s for s in everything if s["split"] == split] for split in ("dev", "test"))

    if not options.folder.exists():
        extractor = TermExtractor(language="ru", keep_stop_words=True, grammar=grammar_of(dev))
        extractor.fit([s["text"] for s in dev], [s["spans"] for s in dev]).save(options.folder)
    constrained = list(predict(TermExtractor.load(options.folder), test))
    free = list(predict(TermExtractor.load(options.folder, grammar=None), test))
    filtered = [spans if spans["cV"] and spans["R1"] else {} for spans in free]
    print("with the grammar:", official_scores(test, constrained))
    print("without:", official_scores(test, free))
    print("without, but dropping sentences that lack cV or R1:", official_scores(test, filtered))
