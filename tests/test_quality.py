"""Floors for the built-in model and the priors, and proof that spoiling either breaks them."""

import numpy as np
import pytest

from bertchunker import Chunker, ZeroScorer
from bertchunker.chunking.gains import PRIORS
from bertchunker.evaluation import evaluate_boundaries, read_articles
from bertchunker.scoring.loading import load_scorer
from conftest import ROOT

FILES = [ROOT / "examples" / "lighthouse.md", *sorted((ROOT / "tests/documents").iterdir())]
LEAST_PRECISION = 0.42
LEAST_SHARE_AT_PARAGRAPHS = 0.8


class Spoiled:
    """The built-in model, with its scores changed."""

    def __init__(self, change):
        self.change = change

    def score(self, documents):
        scores = [logits.copy() for logits in load_scorer(None).score(documents)]
        for logits in scores:
            logits[~np.isnan(logits)] = self.change(logits[~np.isnan(logits)])
        return scores


def precision(model):
    """How well it finds section starts in the documents laid out as one line."""
    return evaluate_boundaries(read_articles(FILES), model).average_precision


def share_at_paragraphs():
    """How many cuts the layout alone puts between paragraphs."""
    hits = []
    for text in (file.read_text(encoding="utf-8") for file in FILES):
        if "\n\n" in text:
            chunks = Chunker(128, model=ZeroScorer(), sections=False).split(text)
            hits += [text[: chunk.start].rstrip(" ").endswith("\n\n") for chunk in chunks[1:]]
    return np.mean(hits)


def test_the_model_reaches_its_floor():
    assert precision(None) >= LEAST_PRECISION


@pytest.mark.parametrize(
    "change",
    [np.negative, np.zeros_like, lambda x: np.roll(x, 1), np.random.default_rng(0).permutation],
)
def test_a_spoiled_model_does_not(change):
    assert precision(Spoiled(change)) < LEAST_PRECISION


def test_the_priors_reach_their_floor():
    assert share_at_paragraphs() >= LEAST_SHARE_AT_PARAGRAPHS


@pytest.mark.parametrize("factor", [-1, 0])
def test_spoiled_priors_do_not(factor, monkeypatch):
    for kind, prior in PRIORS.items():
        monkeypatch.setitem(PRIORS, kind, factor * prior)
    assert share_at_paragraphs() < LEAST_SHARE_AT_PARAGRAPHS
