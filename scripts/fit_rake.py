"""Fit the weights of the rake method, and print them.

    python scripts/fit_rake.py DATA

It learns from the train and dev rows of the keyword sets, and from the corpus's train split, where
the keywords of a section or article are taken to be the phrases of its headings.
"""

import sys
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from bertchunker import Chunker
from bertchunker.evaluation.corpus import read_articles
from bertchunker.evaluation.keywords import match_key, read_keyword_texts
from bertchunker.tagging.candidates import Batch, Candidates
from bertchunker.tagging.documents import Documents
from bertchunker.tagging.rake import describe

# The weight of each source. Inspec's phrases are long and used once, which few readers want.
SHARES = {"inspec": 1.0, "kdd": 0.5, "nus": 1.0, "ru_rt": 1.0, "sections": 0.5, "articles": 0.25}
# Added by choice, for tags that people filter by: what a chunk repeats, and what sets it apart.
PREFERENCES = {
    "words in a heading": 1.0,
    "only in code": -1.5,
    "share of other chunks with it": -0.7,
    "uses in other chunks": -0.6,
    "one word": 0.3,
    "uses of one word": 0.4,
    "uses of its words, if rare": 0.6,
}
UNFITTED = list(PREFERENCES)[:3]  # The sources cannot show these three.
ARTICLES_PER_KIND, BLOCKS_PER_ARTICLE = 40, 40


def phrases_of(candidates, language):
    """Return what each candidate must share with a keyword to be one."""
    uses, firsts = candidates.uses, candidates.counted.local.firsts[candidates.kept]
    spans = zip(uses.firsts[firsts], uses.firsts[firsts] + uses.lengths[firsts], strict=True)
    return [match_key(candidates.batch.analysis.spell(*span), language) for span in spans]


def tabulate(documents, truths, language):
    """Yield each candidate's features and label. `truths` has the keywords of each chunk."""
    for numbers, batch in Documents(documents, language).batches(lambda _: None):
        candidates = Candidates(batch)
        pairs = zip(candidates.chunks, phrases_of(candidates, language), strict=True)
        features = describe(candidates)
        for name in UNFITTED:
            features[name] = np.zeros(len(candidates.kept))
        yield features, [key in truths[numbers[chunk]] for chunk, key in pairs]


def keyword_rows(texts):
    truths = [{match_key(phrase, each.lang) for phrase in each.keyphrases} for each in texts]
    return list(tabulate([[each.text] for each in texts], truths, texts[0].lang))


def by_section(sections):
    """Return an article's chunks, each with its own heading."""
    return [(c.text, title) for title, text in sections.items() for c in Chunker().split(text)]


def as_one_text(sections):
    """Return an article as one long text, with all its headings."""
    return [("\n\n".join(sections.values()), "\n\n".join(sections))]


def heading_rows(articles, divide):
    kinds = defaultdict(list)
    for article in articles:
        if article.split == "train" and article.blocks[0].kind == "heading":
            kinds[article.lang, article.genre].append(article)
    rows = []
    for (language, genre), pool in sorted(kinds.items()):
        if genre in ("fiction", "transcript") or language in ("zh", "ja"):
            continue
        documents, labels = [], []
        for article in Random(0).sample(pool, min(len(pool), ARTICLES_PER_KIND)):
            sections = defaultdict(list)
            heading = ""
            for block in article.blocks[:BLOCKS_PER_ARTICLE]:
                if block.kind == "heading":
                    heading = block.text
                elif block.kind in ("paragraph", "list_item"):
                    sections[heading].append(block.text)
            # The headings themselves are left out, or they would give the answer away.
            pairs = divide({title: "\n\n".join(blocks) for title, blocks in sections.items()})
            documents.append([text for text, _ in pairs])
            labels += [title for _, title in pairs]
        named = Candidates(Batch.of_texts(labels, language, None))
        truths = [set() for _ in labels]
        for chunk, key in zip(named.chunks, phrases_of(named, language), strict=True):
            truths[chunk].add(key)
        rows += tabulate(documents, truths, language)
    return rows


def read_sources(data, splits=("train", "dev")):
    sets = {
        name: [
            t
            for t in read_keyword_texts(data / "keywords" / f"{name}.jsonl.xz")
            if t.split in splits
        ]
        for name in ("inspec", "kdd", "nus", "ru_rt")
    }
    articles = read_articles(data / "corpus")
    return {name: keyword_rows(texts) for name, texts in sets.items()} | {
        "sections": heading_rows(articles, by_section),
        "articles": heading_rows(articles, as_one_text),
    }


def fit(sources, shares=SHARES):
    """Fit one logistic regression, in which each source has an intercept of its own."""
    tables, labels, weights = [], [], []
    for number, (name, parts) in enumerate(sources.items()):
        table = np.vstack([np.column_stack(list(features.values())) for features, _ in parts])
        tables.append(np.hstack((table, np.eye(len(sources))[[number] * len(table)])))
        labels.append(np.concatenate([part for _, part in parts]))
        weights.append(np.full(len(table), 3000 * shares[name] / labels[-1].sum()))
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(np.vstack(tables), np.concatenate(labels), np.concatenate(weights))
    fitted = dict(zip(parts[0][0], model.coef_[0].tolist(), strict=False))
    return {name: round(fitted[name] + PREFERENCES.get(name, 0), 2) for name in fitted}


if __name__ == "__main__":
    print("WEIGHTS =", fit(read_sources(Path(sys.argv[1]))))
