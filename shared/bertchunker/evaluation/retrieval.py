"""How much evidence a splitter's chunks retrieve. Every share counts characters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bertchunker.evaluation.questions import Question, QuestionSet
from bertchunker.evaluation.retrievers import BM25, Embedder, Retriever
from bertchunker.evaluation.splitters import Index, Splitter, build_index
from bertchunker.retrieval.passages import Hit, hits_for, join_hits, reaches_of
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.checks import check_count
from bertchunker.text.counters import as_counter

BUDGETS = 250, 500, 1000, 2000
METRICS = (
    "budget_recall",
    "complete_answers",
    "recall",
    "precision",
    "precision_omega",
    "iou",
    "split_evidence",
)

_COMPLETE = 0.9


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
        complete_answers: Whether 90% of it is within 500, 1,000 and 2,000 tokens, averaged.
    """

    mean_size: float
    budget_recall: Floats
    recall: Floats
    precision: Floats
    precision_omega: Floats
    iou: Floats
    split_evidence: Floats
    complete_answers: Floats


def evaluate_retrieval(
    data: QuestionSet, splitter: Splitter, retriever: Retriever | None = None, k: int = 5
) -> RetrievalScores:
    """Split the texts, ask each question, and score what is retrieved.

    Args:
        data: The texts and questions.
        splitter: A `Chunker`, `WithContext`, `Blended`, `Grown`, an object with `split_text`, or a
            function from a text to strings or `(start, end)` spans.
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
    depth = max(k, hits_for(max(BUDGETS)), max(BUDGETS) // int(index.sizes.min()) + 1)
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
        rows.append(_score_question(question, data.texts[question.document], index, own, ranked, k))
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
    question: Question, text: str, index: Index, own: Ints, ranked: Ints, k: int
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
    within = np.interp(BUDGETS, spent, found) / len(evidence)
    if index.hits:
        grown = (
            _in_passages(question, text, evidence, index.hits, ranked, each) for each in BUDGETS
        )
        within = np.array(list(grown))
    return (
        float(within.mean()),
        hit / len(evidence),
        hit / max(length, 1),
        covered / (len(held) + len(evidence) - covered),
        hit / (length + len(evidence) - hit),
        float(np.mean(is_split)),
        float(np.mean(within[1:] >= _COMPLETE)),
    )


def _in_passages(
    question: Question, text: str, evidence: Ints, chunks: list[Hit], ranked: Ints, budget: int
) -> float:
    """Return the share of the evidence in passages. What just misses the budget counts pro rata."""
    places = ranked[: hits_for(budget)].tolist()
    hits, spent, found = [chunks[place] for place in places], [], []
    reaches = zip(places, reaches_of(hits, budget, None), strict=True)
    near = {
        n for at, reach in reaches for n in range(len(chunks))[max(0, at - reach) : at + reach + 1]
    }
    count = as_counter(None).count
    for most in budget, budget + int(count([hit.text for hit in hits]).max()):
        passages = join_hits(hits, most, neighbours=[chunks[place] for place in near])
        seen = np.zeros(len(evidence), bool)
        for each in (passage for passage in passages if passage.source == question.document):
            header = text.rfind(each.table_header, 0, each.start)
            for span in (each.start, each.end), (header, header + len(each.table_header)):
                seen[slice(*evidence.searchsorted(span))] = True
        spent.append(count([passage.text for passage in passages]).sum())
        found.append(seen.mean())
    return float(np.interp(budget, spent, found))
