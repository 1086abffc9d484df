"""How near cuts fall to section starts on the corpus's dev split, with and without the model."""

import numpy as np

from bertchunker import Chunker, Document, ZeroScorer
from bertchunker.evaluation import read_articles
from bertchunker.evaluation.rendering import ONE_LINE, UNPUNCTUATED, render
from timing import parser_for, show

NEAR = 10  # words


def hits(rendering, cuts):
    """Tell for each section start whether a cut lies within `NEAR` words."""
    starts = Document(rendering.text).starts
    distances = starts.searchsorted(rendering.sections)[:, None] - starts.searchsorted(cuts)
    return (abs(distances) <= NEAR).any(axis=1)


def evenly(text, count):
    """Cut a text into `count` chunks of equally many tokens."""
    pieces = Document(text).pieces
    totals = pieces.totals
    return pieces.starts[totals.searchsorted(np.arange(1, count) * totals[-1] / count)]


def compare(articles, style, model):
    found = {"model": [], "no model": [], "fixed size": []}
    for article in articles:
        rendering = render(article, style)
        chunks = Chunker(model=model).split(rendering.text)
        # Without the model, take the limit whose number of chunks is nearest to the model's.
        plain = (
            Chunker(size, model=ZeroScorer()).split(rendering.text) for size in range(112, 272, 16)
        )
        nearest = min(plain, key=lambda others: abs(len(others) - len(chunks)))
        found["model"] += [hits(rendering, [chunk.start for chunk in chunks[1:]])]
        found["no model"] += [hits(rendering, [chunk.start for chunk in nearest[1:]])]
        found["fixed size"] += [hits(rendering, evenly(rendering.text, len(chunks)))]
    shares = {name: f"{100 * np.concatenate(flags).mean():.1f}" for name, flags in found.items()}
    return {"sections": sum(map(len, found["model"])), **shares}


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--model")
    options = parser.parse_args()
    dev = [a for a in read_articles(options.data / "corpus") if a.split == "dev" and a.has_sections]
    rows = [{"text": "all, no punctuation or case", **compare(dev, UNPUNCTUATED, options.model)}]
    for lang in sorted({article.lang for article in dev}):
        articles = [article for article in dev if article.lang == lang]
        rows.append({"text": f"{lang}, one line", **compare(articles, ONE_LINE, options.model)})
    show(f"Section starts with a cut within {NEAR} words (%)", rows)
