"""Genre from 20 chunks a class, each of another document, beside a TF-IDF baseline."""

import json
import time
from collections import defaultdict
from random import Random

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from bertchunker import ChunkClassifier, Chunker
from bertchunker.evaluation import read_articles
from bertchunker.evaluation.rendering import MARKDOWN, render
from timing import parser_for, show

VARIANTS = {
    "default": {},
    "with augmentation": {"word_edits": 0.1},
    "ensemble of 3": {"members": 3},
    "both": {"word_edits": 0.1, "members": 3},
}


def draw(genres, random, count):
    """Take `count` documents out of each genre, and return a chunk of each with its genre."""
    pairs = []
    for genre, articles in genres.items():
        for article in (articles.pop(random.randrange(len(articles))) for _ in range(count)):
            chunks = Chunker(128).split(render(article, MARKDOWN).text)
            pairs.append((random.choice(chunks).text, genre))
    return map(list, zip(*pairs, strict=True))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--draws", type=int, nargs="+", default=[1, 2], help="0 chose the settings")
    parser.add_argument("--variants", type=json.loads, default=VARIANTS)
    options = parser.parse_args()
    english = [a for a in read_articles(options.data / "corpus") if a.lang == "en"]
    results = defaultdict(list)
    for seed in options.draws:
        random, genres = Random(seed), defaultdict(list)
        for article in english:
            genres[article.genre].append(article)
        training, (texts, truth) = list(draw(genres, random, 20)), draw(genres, random, 50)
        baseline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=10))
        classifiers = {name: ChunkClassifier(**each) for name, each in options.variants.items()}
        for name, classifier in ({"TF-IDF": baseline} | classifiers).items():
            start = time.process_time()
            classifier.fit(*training)
            seconds = time.process_time() - start
            results[name].append(
                (100 * np.mean(classifier.predict(texts) == np.array(truth)), seconds)
            )
    rows = [
        {"classifier": name, "accuracy": f"{accuracy:.1f}", "core-seconds to fit": f"{seconds:.0f}"}
        for name, runs in results.items()
        for accuracy, seconds in [np.mean(runs, axis=0)]
    ]
    show(f"{len(genres)} genres, {len(texts)} test chunks in each draw", rows)
