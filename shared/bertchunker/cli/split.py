"""`bertchunker split`."""

import argparse
from dataclasses import asdict

from bertchunker.chunker import Chunker
from bertchunker.cli.inputs import Inputs, add_input_flags
from bertchunker.cli.options import (
    Commands,
    add_chunker_flags,
    add_command,
    add_tagger_flags,
    chunker_settings,
    make_tagger,
)
from bertchunker.cli.output import write_json

_FIELDS = "text", "start", "end", "size", "score", "headings"


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "split",
        "print one JSON object per chunk",
        """bertchunker split README.md docs/*.md --tags
        bertchunker split report.txt --tokenizer len --chunk-size 1000 --chunk-overlap 100""",
    )
    add_input_flags(parser)
    add = parser.add_argument
    add(
        "--chunk-size",
        type=size,
        default=256,
        metavar="N",
        help="the limit, or none (default: 256)",
    )
    add_chunker_flags(parser)
    add("--tags", action="store_true", help="add each chunk's keywords and context")
    add_tagger_flags(parser, "--tag-model")
    parser.set_defaults(run=_run)


def size(value: str) -> int | None:
    """Read `--chunk-size`."""
    return None if value.lower() == "none" else int(value)


def _run(options: argparse.Namespace) -> int:
    inputs, tagger = Inputs(options), make_tagger(options)
    for chunks in Chunker(**chunker_settings(options)).split_many(inputs):
        source = {"source": inputs.sources.popleft()}
        tags = map(asdict, tagger.tag(chunks)) if options.tags else [{}] * len(chunks)
        for chunk, own_tags in zip(chunks, tags, strict=True):
            write_json(source | {name: getattr(chunk, name) for name in _FIELDS} | own_tags)
    return inputs.status
