"""Term extraction on ACTER with named entities, learned from the other domains' term lists."""

import json
import logging
import time

from bertchunker import TermExtractor
from bertchunker.learned.evolution import auc, evolve
from bertchunker.learned.labels import read_labels
from bertchunker.learned.ngrams import MEASURES
from bertchunker.learned.roger import Roger
from bertchunker.learned.settings import RogerSettings
from bertchunker.reading.decoding import read_records
from bertchunker.tagging.analysis import Analysis
from timing import parser_for, show


def domains(data, *names):
    """Return the texts of some domains, and their terms."""
    texts, gold = (
        [row for row in read_records(data / "terms" / file, dict) if row["domain"] in names]
        for file in ("acter_en.jsonl.xz", "acter_en_gold.jsonl.xz")
    )
    return [row["text"] for row in texts], sorted({t for row in gold for t in row["terms_nes"]})


def extraction(training, validation, test, settings):
    start = time.perf_counter()
    extractor = TermExtractor(**settings).fit(*training, validation=validation)
    minutes = (time.perf_counter() - start) / 60
    texts, gold = test
    found = {term.text.lower() for terms in extractor.predict(texts) for term in terms}
    hits = 100 * len(found & set(gold))
    row = {"precision": hits / len(found), "recall": hits / len(gold)}
    row |= {"F1": 2 * hits / (len(found) + len(gold)), "minutes to fit": minutes}
    show(f"Distinct terms, with {settings}", [{k: f"{v:.1f}" for k, v in row.items()}])


def ranking(training, test):
    training, test = (
        read_labels([Analysis(text, "en") for text in texts], terms)
        for texts, terms in (training, test)
    )
    roger = Roger(RogerSettings())
    roger.fit(training, None)
    seen, unseen = roger.tabulate(training), roger.tabulate(test)
    measures = seen.features[seen.is_phrase, : len(MEASURES)]
    alone = evolve(measures, seen.is_term[seen.is_phrase], RogerSettings())
    scores = {
        "roger": roger.score(unseen.features, unseen.is_phrase),
        "roger on the measures alone": alone.score(unseen.features[:, : len(MEASURES)]),
        **dict(zip(MEASURES, unseen.features.T, strict=False)),
    }
    subsets = {
        "all": unseen.is_phrase,
        "no stop word at an edge": unseen.is_phrase & unseen.is_trim,
    }
    rows = [
        {"ranking": name}
        | {
            subset: f"{auc(values[rows & unseen.is_term], values[rows & ~unseen.is_term]):.3f}"
            for subset, rows in subsets.items()
        }
        for name, values in scores.items()
    ]
    show("ROC AUC over the distinct n-grams of several words", rows)


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument(
        "--settings", type=json.loads, default={}, help="for TermExtractor, as JSON"
    )
    parser.add_argument("--test", default="htfl", help="another domain, to choose settings")
    parser.add_argument(
        "--validate", action="store_true", help="validate on equi, in place of learning from it"
    )
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("bertchunker").setLevel(logging.INFO)
    names = {"corp", "wind", "equi"} - {options.test} - ({"equi"} if options.validate else set())
    training, test = domains(options.data, *names), domains(options.data, options.test)
    validation = domains(options.data, "equi") if options.validate else None
    extraction(training, validation, test, options.settings)
    if options.settings.get("method") == "roger":
        ranking(training, test)
