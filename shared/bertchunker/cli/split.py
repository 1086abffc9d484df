"""`bertchunker split`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.cli.options import (
    Commands,
    add_chunker_flags,
    add_command,
    add_corpus_flags,
    add_size_flag,
    add_tagger_flags,
    chunker_settings,
    is_light,
    make_tagger,
    tagger_flags,
)
from bertchunker.integration.rows import chunk_rows
from bertchunker.records import Source
from bertchunker.scoring.loading import needs_torch
from bertchunker.support.workers import available_cores
from bertchunker.tagging.tagger import TagsChunks


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "split",
        "write one JSON object per chunk",
        """bertchunker split report.pdf docs/ --exclude drafts --tags
        bertchunker split 'notes/**/*.txt' --tokenizer len --chunk-size 1000 --chunk-overlap 100
        bertchunker split corpus.jsonl --text-field body --id-field url -o chunks.jsonl
        bertchunker split corpus.parquet --ray -o chunks/""",
    )
    add_corpus_flags(parser)
    add = parser.add_argument
    add("--ray", action="store_true", help="run on Ray, with Parquet in and out, and with tags")
    add_size_flag(parser)
    add_chunker_flags(parser)
    add("--tags", action=argparse.BooleanOptionalAction, help="add keywords and context")
    add_tagger_flags(parser, "--tag-model")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    is_implied = options.ray or options.tagger or options.method or options.vocabulary
    has_tags = is_implied if options.tags is None else options.tags
    if not has_tags and (flags := tagger_flags(options)):
        raise ValueError(f"{' and '.join(flags)} would have no effect without --tags")
    chunker = Chunker(**chunker_settings(options))
    tagger = make_tagger(options) if has_tags else None
    if options.ray:
        from bertchunker.cli.on_ray import split_on_ray

        return split_on_ray(options, chunker, tagger)
    from bertchunker.cli.streaming import run_over_inputs

    in_pool = not needs_torch(options.model) and is_light(tagger)
    cores = options.threads or available_cores()
    return run_over_inputs(options, partial(_split, chunker, tagger), cores, in_pool)


def _split(
    chunker: Chunker, tagger: TagsChunks | None, sources: list[Source], threads: int
) -> Iterator[list[dict[str, Any]]]:
    return chunk_rows(sources, replace(chunker, threads=threads), tagger)
