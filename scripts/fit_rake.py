"""Fit the weights of the rake method on the train split of a keyword set, and print them."""

import sys

from sklearn.linear_model import LogisticRegression

from bertchunker.evaluation.keywords import match_key, read_keyword_texts
from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.rake import describe


def fit(texts):
    rows, labels = [], []
    for text in texts:
        passage = Passage(text.text, text.lang)
        truth = {match_key(phrase, text.lang) for phrase in text.keyphrases}
        rows += describe(passage)
        labels += [match_key(each.text, text.lang) in truth for each in passage.candidates]
    model = LogisticRegression(fit_intercept=False, max_iter=1000)
    model.fit([list(row.values()) for row in rows], labels)
    return dict(zip(rows[0], model.coef_[0].round(2).tolist(), strict=True))


if __name__ == "__main__":
    print("WEIGHTS =", fit(read_keyword_texts(sys.argv[1], "train")))
