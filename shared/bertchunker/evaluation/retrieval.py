"""How much evidence a splitter's chunks retrieve. Every share counts characters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bertchunker.evaluation.questions import Question, QuestionSet
from bertchunker.evaluation.retrievers import BM25, Embedder, Retriever
from bertchunker.evaluation.splitters import Index, Splitter, build_index
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import check_count

BUDGETS = 250, 500, 1000, 2000
METRICS = "budget_recall", "recall", "precision", "precision_omega", "iou", "split_evidence"


@dataclass(frozen=True)
class RetrievalScores:
    """The mean size of the chunks, and for each other figure a share from 0 to 1 per question.

    Attributes:
        mean_size: In tokens of the built-in counter.
        budget_recall: The evidence within the first 250, 500, 1,000 and 2,000 tokens, averaged.
        recall: The evidence within the first `k` chunks.
        precision: The part of those chunks that is evidence.
        precision_omega: The precision if exactly the chunks that hold evidence were retrieved.
        iou: The intersection of the first `k` chunks and the evidence, over their union.
        split_evidence: The evidence spans that a cut splits.
    """

    mean_size: float
    budget_recall: Floats
    recall: Floats
    precision: Floats
    precision_omega: Floats
    iou: Floats
    split_evidence: Floats


def evaluate_retrieval(
    data: QuestionSet, splitter: Splitter, retriever: Retriever | None = None, k: int = 5
) -> RetrievalScores:
    """Split the texts, ask each question, and score what is retrieved.

    Args:
        data: The texts and questions.
        splitter: A `Chunker`, `WithContext`, `Blended`, an object with `split_text`, or a function
            from a text to strings or `(start, end)` spans.
        retriever: What ranks the chunks; by default `BM25()`.
        k: How many chunks `recall`, `precision` and `iou` are of.

    Returns:
        The figures for each question.

    Raises:
        ValueError: The splitter gives no chunks, or one that is not in its text.
    """
    return score_index(data, build_index(splitter, data.texts), retriever or BM25(), k)


def score_index(
    data: QuestionSet, index: Index, retriever: Retriever, k: int = 5
) -> RetrievalScores:
    """Score chunks that are already cut."""
    check_count("k", k, 1)
    depth = max(k, max(BUDGETS) // int(index.sizes.min()) + 1)
    questions = [question.text for question in data.questions]
    if isinstance(retriever, Embedder):
        rankings = retriever.score(index.texts, questions, index.blend)
    else:
        rankings = retriever.score(index.texts, questions)
    rows = []
    for question, scores in zip(data.questions, rankings, strict=True):
        own = np.flatnonzero(index.documents == question.document)
        pool = own if data.within_document else np.arange(len(scores))
        ranked = pool[np.argsort(-scores[pool], kind="stable")[:depth]]
        rows.append(_score_question(question, index, own, ranked, k))
    return RetrievalScores(float(index.sizes.mean()), *np.array(rows).T)


def paired_difference(ours: Floats, theirs: Floats) -> tuple[float, float]:
    """Compare one figure of two trials on the same questions.

    Args:
        ours: A value per question, such as `RetrievalScores.budget_recall`.
        theirs: The other trial's.

    Returns:
        The mean of `ours - theirs`, and its standard error, which is NaN for one question.
    """
    gains = ours - theirs
    error = gains.std(ddof=1) / len(gains) ** 0.5 if len(gains) > 1 else np.nan
    return float(gains.mean()), float(error)


def _score_question(
    question: Question, index: Index, own: Ints, ranked: Ints, k: int
) -> Sequence[float]:
    evidence = np.unique(np.concatenate([np.arange(*span) for span in question.evidence]))
    lows, highs = evidence.searchsorted(index.starts[own]), evidence.searchsorted(index.ends[own])
    holds = lows < highs
    holders = own[holds]
    shares = dict(zip(holders.tolist(), map(slice, lows[holds], highs[holds]), strict=True))

    # The evidence found with each further chunk, counted once however many chunks hold it.
    seen = np.zeros(len(evidence), bool)
    gains = np.zeros(len(ranked) + 1)
    for rank in np.flatnonzero(np.isin(ranked, holders)).tolist():
        share = shares[ranked[rank]]
        gains[rank + 1], seen[share] = np.sum(~seen[share]), True
    found = gains.cumsum()
    spent = np.append(0, index.sizes[ranked].cumsum())
    top = ranked[:k]
    hit, length = found[len(top)], int((index.ends[top] - index.starts[top]).sum())

    starts, ends = index.starts[holders], index.ends[holders]
    held = np.unique(np.concatenate([evidence[:0], *map(np.arange, starts, ends)]))
    covered = len(np.intersect1d(held, evidence, assume_unique=True))
    is_split = []
    for start, end in question.evidence:
        inside = held[held.searchsorted(start) : held.searchsorted(end)]
        is_split.append(not len(inside) or not np.any((starts <= inside[0]) & (ends > inside[-1])))
    return (
        float(np.interp(BUDGETS, spent, found).mean()) / len(evidence),
        hit / len(evidence),
        hit / max(length, 1),
        covered / (len(held) + len(evidence) - covered),
        hit / (length + len(evidence) - hit),
        float(np.mean(is_split)),
    )
