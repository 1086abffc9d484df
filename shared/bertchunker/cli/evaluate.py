"""`bertchunker evaluate`."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bertchunker import evaluation
from bertchunker.chunking.chunker import Chunker
from bertchunker.cli.options import (
    Commands,
    add_chunker_flags,
    add_command,
    add_model_flags,
    add_tagger_flags,
    chunker_settings,
    make_tagger,
)
from bertchunker.cli.output import json_line, write_table
from bertchunker.evaluation.boundaries import DEFAULT_THRESHOLD
from bertchunker.evaluation.retrieval import METRICS
from bertchunker.evaluation.retrievers import Retriever
from bertchunker.evaluation.sweeps import SplitterFactory
from bertchunker.scoring.protocol import ZeroScorer
from bertchunker.support.extras import require

_ABLATIONS: dict[str, dict[str, Any]] = {
    "no-model": {"model": ZeroScorer()},
    "greedy": {"selection": "greedy"},
}


def register(commands: Commands) -> None:
    """Add the command and its tasks."""
    parser = commands.add_parser(
        "evaluate", help="measure retrieval, boundaries or keywords on your data"
    )
    tasks = parser.add_subparsers(required=True, metavar="TASK")

    retrieval = add_command(
        tasks,
        "retrieval",
        "measure how much evidence the chunks retrieve",
        """bertchunker evaluate retrieval questions.jsonl --sizes 128 256 512 --plot sweep.png
        bertchunker evaluate retrieval questions.jsonl --compare no-model mine:make_splitter""",
    )
    add = retrieval.add_argument
    add("data", metavar="FILE", help="JSONL of texts with questions and evidence spans")
    add("--sizes", "--chunk-size", type=int, nargs="+", default=[256], metavar="N", help="limits")
    add(
        "--retriever",
        nargs="+",
        default=["bm25"],
        metavar="NAME",
        help="bm25 (the default) or sentence-transformers models",
    )
    add(
        "--compare",
        nargs="+",
        default=[],
        metavar="SPLITTER",
        help="no-model, greedy, context, or MODULE:FUNCTION, which makes a splitter from a limit",
    )
    add("-k", type=int, default=5, help="how many chunks are retrieved (default: 5)")
    add("--within-document", action="store_true", help="search only a question's own text")
    add("--plot", type=Path, metavar="IMAGE", help="draw recall against mean size")
    add_chunker_flags(retrieval)
    retrieval.set_defaults(run=_run_retrieval)

    boundaries = add_command(
        tasks,
        "boundaries",
        "measure how well a model finds section starts once the layout is removed",
        """bertchunker evaluate boundaries docs/ --model my-model
        bertchunker evaluate boundaries corpus.jsonl --split dev --by genre""",
    )
    add = boundaries.add_argument
    add("data", nargs="+", metavar="DATA", help="Markdown, text or corpus JSONL, or their folders")
    add("--split", help="use only the documents of this split")
    add("--by", choices=("genre", "lang"), help="add a row for each")
    add("--threshold", type=float, default=DEFAULT_THRESHOLD, metavar="P", help="for F1 and Pk")
    add_model_flags(boundaries)
    boundaries.set_defaults(run=_run_boundaries)

    keywords = add_command(
        tasks,
        "keywords",
        "measure stemmed F1 against true keyphrases",
        "bertchunker evaluate keywords abstracts.jsonl --split test --method embedding",
    )
    keywords.add_argument("data", metavar="FILE", help="JSONL of texts with keyphrases")
    keywords.add_argument("--split", help="use only the texts of this split")
    add_tagger_flags(keywords, "--model")
    keywords.set_defaults(top_n=10)
    keywords.set_defaults(run=_run_keywords)

    for task in retrieval, boundaries, keywords:
        task.add_argument("--json", action="store_true", help="print JSON lines of plain shares")


def _factory(name: str, settings: dict[str, Any]) -> SplitterFactory:
    if name in _ABLATIONS:
        return partial(Chunker, **settings | _ABLATIONS[name])
    if name == "context":
        return lambda limit: evaluation.WithContext(Chunker(limit, **settings))
    if ":" not in name:
        raise ValueError(
            f"--compare takes no-model, greedy, context or MODULE:FUNCTION, not {name!r}"
        )
    sys.path.append("")  # The user's module is likely in the working folder.
    try:
        factory: SplitterFactory = resolve_name(name)
    except AttributeError as error:
        raise ValueError(f"--compare {name}: {error}") from None
    return factory


def _run_retrieval(options: argparse.Namespace) -> int:
    if options.plot:  # Fail before the work, not after it.
        require("torch", "matplotlib")
    data = evaluation.read_questions(options.data, options.within_document)
    settings = chunker_settings(options)
    splitters: dict[str, SplitterFactory] = {"bertchunker": partial(Chunker, **settings)}
    splitters |= {name: _factory(name, settings) for name in options.compare}
    retrievers: dict[str, Retriever] = {
        name: evaluation.BM25() if name.lower() == "bm25" else evaluation.Embedder(name)
        for name in options.retriever
    }
    trials = evaluation.sweep(data, splitters, options.sizes, retrievers, options.k)
    ours = {(t.size, t.retriever): t.scores for t in trials if t.splitter == "bertchunker"}
    rows = []
    for splitter, retriever, size, limit, scores in trials:
        row: dict[str, Any] = {"splitter": splitter, "retriever": retriever, "limit": limit}
        row["mean_size"] = round(scores.mean_size)
        row |= {name: float(getattr(scores, name).mean()) for name in METRICS}
        if options.compare:
            row["gain"], row["standard_error"] = evaluation.paired_difference(
                scores.budget_recall, ours[size, retriever].budget_recall
            )
        rows.append(row)
    _write(rows, options.json)
    if options.plot:
        evaluation.plot_sweep(trials, options.plot)
    return 0


def _run_boundaries(options: argparse.Namespace) -> int:
    articles = evaluation.read_articles(options.data)
    articles = [article for article in articles if options.split in (None, article.split)]
    groups = defaultdict(list)
    for article in articles if options.by else ():
        if article.has_sections:
            groups[getattr(article, options.by)].append(article)
    settings = options.model, options.threshold, options.device
    rows = [
        {options.by or "group": name} | asdict(evaluation.evaluate_boundaries(group, *settings))
        for name, group in [*sorted(groups.items()), ("all", articles)]
    ]
    _write(rows, options.json)
    return 0


def _run_keywords(options: argparse.Namespace) -> int:
    texts = evaluation.read_keyword_texts(options.data, options.split)
    found = make_tagger(options).extract_many(text.text for text in texts)
    _write([asdict(evaluation.evaluate_keywords(texts, found, options.top_n))], options.json)
    return 0


def _write(rows: Sequence[dict[str, Any]], as_json: bool) -> None:
    def cell(value: object) -> str:
        return f"{100 * value:.1f}" if isinstance(value, float) else str(value)

    if as_json:
        sys.stdout.buffer.writelines(map(json_line, rows))
    else:
        write_table([{name: cell(value) for name, value in row.items()} for row in rows])
