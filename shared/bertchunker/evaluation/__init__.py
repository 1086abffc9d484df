"""Measuring splitters and models on your own data."""

from bertchunker.evaluation.boundaries import BoundaryScores, evaluate_boundaries
from bertchunker.evaluation.corpus import read_articles
from bertchunker.evaluation.keywords import (
    KeywordScores,
    KeywordText,
    evaluate_keywords,
    read_keyword_texts,
)
from bertchunker.evaluation.questions import Question, QuestionSet, read_questions
from bertchunker.evaluation.quotations import QuotedQuestions, read_quoted_questions
from bertchunker.evaluation.retrieval import RetrievalScores, evaluate_retrieval, paired_difference
from bertchunker.evaluation.retrievers import BM25, Embedder
from bertchunker.evaluation.splitters import Blended, Grown, WithContext
from bertchunker.evaluation.sweeps import Trial, match_mean_size, plot_sweep, sweep

__all__ = [
    "BM25",
    "Blended",
    "BoundaryScores",
    "Embedder",
    "Grown",
    "KeywordScores",
    "KeywordText",
    "Question",
    "QuestionSet",
    "QuotedQuestions",
    "RetrievalScores",
    "Trial",
    "WithContext",
    "evaluate_boundaries",
    "evaluate_keywords",
    "evaluate_retrieval",
    "match_mean_size",
    "paired_difference",
    "plot_sweep",
    "read_articles",
    "read_keyword_texts",
    "read_questions",
    "read_quoted_questions",
    "sweep",
]
