"""`bertchunker evaluate`."""

import argparse
import sys
import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from bertchunker import evaluation
from bertchunker.cli.comparison import add_retrieval_flags, compare, read_data
from bertchunker.cli.options import (
    Commands,
    add_command,
    add_model_flags,
    add_tagger_flags,
    make_tagger,
)
from bertchunker.cli.output import json_line, report, write_table
from bertchunker.evaluation.boundaries import DEFAULT_THRESHOLD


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
        """bertchunker evaluate retrieval docs/ questions.csv --compare recipe
        bertchunker evaluate retrieval questions.jsonl --sizes 128 256 512 --plot sweep.png
        bertchunker evaluate retrieval questions.jsonl --compare no-model mine:make_splitter""",
    )
    add_retrieval_flags(retrieval)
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


def _run_retrieval(options: argparse.Namespace) -> int:
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as notes:
        data, problems = read_data(options)
    for note in notes:
        report(str(note.message))
    for problem in problems:
        report(f"left out: {problem}")
    _write(compare(data, options), options.json)
    return 1 if problems else 0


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
