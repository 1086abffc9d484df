"""`bertchunker evaluate retrieval`: from its flags to the rows of its table."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bertchunker import evaluation
from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.embedders import OPENAI_MODELS, fit_settings
from bertchunker.cli.options import add_chunker_flags, chunker_settings
from bertchunker.evaluation.retrieval import METRICS
from bertchunker.evaluation.retrievers import Retriever
from bertchunker.evaluation.sweeps import SplitterFactory
from bertchunker.networks.sentence_encoder import MINILM
from bertchunker.retrieval.blend import BEST_SIZE
from bertchunker.scoring.protocol import ZeroScorer
from bertchunker.support.checks import require

_OURS = "bertchunker"
_ABLATIONS: dict[str, dict[str, Any]] = {
    "no-model": {"model": ZeroScorer()},
    "greedy": {"selection": "greedy"},
}
_WRAPPERS = {
    "context": evaluation.WithContext,
    "blend": evaluation.Blended,
    "recipe": evaluation.Grown,
}
_BLENDING = {"blend", "recipe"}
_SPLITTERS = f"{', '.join([*_WRAPPERS, *_ABLATIONS])} or MODULE:FUNCTION"


def add_retrieval_flags(parser: argparse.ArgumentParser) -> None:
    """Add the task's arguments."""
    add = parser.add_argument
    add("documents", nargs="*", type=Path, metavar="DOCUMENTS", help="files or folders")
    add(
        "questions",
        type=Path,
        metavar="QUESTIONS",
        help="CSV or JSONL of questions and quotations; alone, JSONL of texts with evidence spans",
    )
    add(
        "--sizes",
        "--chunk-size",
        type=int,
        nargs="+",
        metavar="N",
        help=f"limits (default: 256 or what --embedder reads, and {BEST_SIZE} if blended)",
    )
    add(
        "--retriever",
        nargs="+",
        metavar="NAME",
        help="bm25 or sentence-transformers models (default: --embedder, or else bm25, but "
        "all-MiniLM-L6-v2 for blend and recipe)",
    )
    add(
        "--compare",
        nargs="+",
        default=[],
        metavar="SPLITTER",
        help=f"{_SPLITTERS}, which makes a splitter from a limit",
    )
    add("-k", type=int, default=5, help="how many chunks are retrieved (default: 5)")
    add("--within-document", action="store_true", help="search only a question's own text")
    add("--truncate", action="store_true", help="let a retriever truncate chunks over its limit")
    add("--plot", type=Path, metavar="IMAGE", help="draw recall against mean size")
    add_chunker_flags(parser)


def read_data(options: argparse.Namespace) -> evaluation.QuotedQuestions:
    """Read the questions, in either form."""
    questions, documents, within = options.questions, options.documents, options.within_document
    if questions.is_dir() and len(documents) == 1:  # They were given the other way round.
        questions, documents = documents[0], [questions]
    if documents:
        return evaluation.read_quoted_questions(questions, documents, within)
    if questions.is_dir() or questions.suffix.lower() in (".csv", ".tsv"):
        raise ValueError("give both the documents and the file of questions: docs/ questions.csv")
    return evaluation.QuotedQuestions(evaluation.read_questions(questions, within), [])


def compare(data: evaluation.QuestionSet, options: argparse.Namespace) -> list[dict[str, Any]]:
    """Run the trials that the flags ask for, and return a row for each."""
    if options.plot:  # Fail before the work, not after it.
        require("torch", "matplotlib")
    settings = chunker_settings(options)
    usual = settings.pop("chunk_size", Chunker.chunk_size)
    sizes = options.sizes or ([usual, BEST_SIZE] if _BLENDING & set(options.compare) else [usual])
    if options.embedder and not options.truncate:
        fit_settings(options.embedder, {"chunk_size": max(sizes)})
    splitters: dict[str, SplitterFactory] = {_OURS: partial(Chunker, **settings)}
    splitters |= {name: _factory(name, settings) for name in options.compare}
    trials = evaluation.sweep(
        data, splitters, sizes, _retrievers(options), options.k, same_limit=True
    )
    if options.plot:
        evaluation.plot_sweep(trials, options.plot)
    return _rows(trials)


def _factory(name: str, settings: dict[str, Any]) -> SplitterFactory:
    if name in _ABLATIONS:
        return partial(Chunker, **settings | _ABLATIONS[name])
    if name in _WRAPPERS:
        return lambda limit: _WRAPPERS[name](Chunker(limit, **settings))
    if ":" not in name:
        raise ValueError(f"--compare takes {_SPLITTERS}, not {name!r}")
    sys.path.append("")  # The user's module is likely in the working folder.
    try:
        factory: SplitterFactory = resolve_name(name)
    except AttributeError as error:
        raise ValueError(f"--compare {name}: {error}") from None
    return factory


def _retrievers(options: argparse.Namespace) -> dict[str, Retriever]:
    blends = _BLENDING & set(options.compare)
    names = options.retriever or [options.embedder or (MINILM if blends else "bm25")]
    if hosted := [name for name in names if name in OPENAI_MODELS]:
        raise ValueError(f"{hosted[0]} is hosted; give --retriever bm25 or a local model")
    if "blend" in blends and all(name.lower() == "bm25" for name in names):
        raise ValueError("--compare blend needs vectors; give --retriever an embedder")
    embedder = partial(evaluation.Embedder, truncate=options.truncate)
    return {name: evaluation.BM25() if name.lower() == "bm25" else embedder(name) for name in names}


def _rows(trials: Sequence[evaluation.Trial]) -> list[dict[str, Any]]:
    ours = {(t.size, t.retriever): t.scores for t in trials if t.splitter == _OURS}
    sizes = {trial.size for trial in trials}
    rows = []
    for splitter, retriever, size, limit, scores, at_same_limit in trials:
        row: dict[str, Any] = {"splitter": splitter, "retriever": retriever, "limit": limit}
        row["mean_size"] = round(scores.mean_size)
        row |= {name: float(getattr(scores, name).mean()) for name in METRICS}
        if len(ours) < len(trials):
            row |= _gain("", scores, ours[size, retriever])
            row |= _gain("_same_limit", at_same_limit or scores, ours[size, retriever])
            if len(sizes) > 1:
                row |= _gain("_over_largest", scores, ours[max(sizes), retriever])
        rows.append(row)
    return rows


def _gain(
    suffix: str, scores: evaluation.RetrievalScores, base: evaluation.RetrievalScores
) -> dict[str, float]:
    gain, error = evaluation.paired_difference(scores.budget_recall, base.budget_recall)
    return {f"gain{suffix}": gain, f"{'error' if suffix else 'standard_error'}{suffix}": error}
