"""Stemmed F1@10 and speed of each tagging method, beside YAKE and KeyBERT."""

import time

import yake
from keybert import KeyBERT

from bertchunker import Tagger
from bertchunker.evaluation import evaluate_keywords, read_keyword_texts
from bertchunker.tagging.tagger import METHODS
from timing import MINILM, megabytes, parser_for, show

SETS = "inspec", "semeval2017", "kpcrowd", "ru_ng"


def extractor(name, language):
    if name == "YAKE":
        extract = yake.KeywordExtractor(lan=language, n=3, top=15).extract_keywords
        return lambda texts: [[phrase for phrase, _ in extract(text)] for text in texts]
    if name == "KeyBERT":
        extract = KeyBERT(MINILM).extract_keywords
        settings = {"keyphrase_ngram_range": (1, 3), "top_n": 15}
        return lambda texts: [
            [phrase for phrase, _ in found] for found in extract(texts, **settings)
        ]
    return lambda texts: list(Tagger(name, top_n=10).extract_many(texts))


def measure(name, examples):
    texts = [example.text for example in examples]
    extract = extractor(name, examples[0].lang)
    extract([text[:200] for text in texts[:2]])  # Loading is not timed.
    start = time.perf_counter()
    found = extract(texts)
    speed = 1000 * megabytes(texts) / (time.perf_counter() - start)
    return f"{100 * evaluate_keywords(examples, found).f1:.1f} ({speed:.3g} kB/s)"


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    parser.add_argument("--methods", nargs="+", choices=[*METHODS, "YAKE", "KeyBERT"])
    parser.add_argument("--first", type=int, help="use only this many texts of each set")
    options = parser.parse_args()
    sets = {
        name: read_keyword_texts(options.data / "keywords" / f"{name}.jsonl.xz", "test")[
            : options.first
        ]
        for name in options.sets
    }
    rows = [
        {"method": method} | {name: measure(method, examples) for name, examples in sets.items()}
        for method in options.methods or ["rake", "YAKE"]
    ]
    show("F1@10 (and speed)", rows)
