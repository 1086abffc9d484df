"""`bertchunker tag`."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

from bertchunker.cli.options import (
    AnyTagger,
    Commands,
    add_command,
    add_corpus_flags,
    add_tagger_flags,
    is_light,
    make_tagger,
)
from bertchunker.records import Source
from bertchunker.support.workers import available_cores


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "tag",
        "write the keywords of each whole document as one JSON object",
        """bertchunker tag docs/ --top-n 10
        bertchunker tag report.txt --method embedding --stop-phrase "annual report"
        bertchunker tag tickets.jsonl --tagger my-terms/""",
    )
    add_corpus_flags(parser)
    add_tagger_flags(parser, "--model")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from bertchunker.cli.streaming import run_over_inputs

    tagger = make_tagger(options)
    return run_over_inputs(options, partial(_tag, tagger), available_cores(), is_light(tagger))


def _tag(tagger: AnyTagger, sources: list[Source], threads: int) -> Iterator[list[dict[str, Any]]]:
    for found in tagger.extract_many(sources):
        yield [{"keywords": list(map(asdict, found))}]
