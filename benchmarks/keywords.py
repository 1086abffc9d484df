"""Stemmed F1@10 and speed of each tagging method, beside YAKE and KeyBERT."""

import time
from unittest.mock import patch

import numpy as np
import yake

from bertchunker import Tagger
from bertchunker.evaluation import evaluate_keywords, read_keyword_texts
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.tagging.tagger import METHODS
from timing import megabytes, parser_for, show

SETS = "inspec", "semeval2017", "kpcrowd", "ru_ng"


def extractor(name, language):
    if name == "YAKE":
        extract = yake.KeywordExtractor(lan=language, n=3, top=15).extract_keywords
        return lambda texts: [[phrase for phrase, _ in extract(text)] for text in texts]
    if name == "KeyBERT":
        from keybert import KeyBERT

        extract = KeyBERT(MINILM).extract_keywords
        settings = {"keyphrase_ngram_range": (1, 3), "top_n": 15}
        return lambda texts: [
            [phrase for phrase, _ in found] for found in extract(texts, **settings)
        ]
    return lambda texts: list(Tagger(name, top_n=10).extract_many(texts))


def measure(name, examples, alone):
    texts = [example.text for example in examples]
    extract = extractor(name, examples[0].lang)
    extract([text[:200] for text in texts[:2]])  # Loading is not timed.
    start = time.process_time()
    found = extract(texts)
    speed = 1000 * megabytes(texts) / (time.process_time() - start)
    result = f"{100 * evaluate_keywords(examples, found).f1:.1f} ({speed:.4g} kB/s)"
    if alone and name in METHODS:
        # Where a method has no evidence either, the candidates stay in the order of the text.
        with patch("bertchunker.tagging.rake.score", lambda each: np.zeros(len(each.kept))):
            result += f", alone {100 * evaluate_keywords(examples, extract(texts)).f1:.1f}"
    return result


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS, "YAKE", "KeyBERT"])
    parser.add_argument("--first", type=int, help="use only this many texts of each set")
    parser.add_argument("--alone", action="store_true", help="also score without rake's evidence")
    options = parser.parse_args()
    sets = {
        name: read_keyword_texts(options.data / "keywords" / f"{name}.jsonl.xz", "test")[
            : options.first
        ]
        for name in options.sets
    }
    rows = [
        {"method": method}
        | {name: measure(method, examples, options.alone) for name, examples in sets.items()}
        for method in options.methods or ["rake", "YAKE"]
    ]
    show("F1@10 (and speed by CPU time)", rows)
