"""`bertchunker tag`."""

import argparse
from dataclasses import asdict

from bertchunker.cli.inputs import Inputs, add_input_flags
from bertchunker.cli.options import Commands, add_command, add_tagger_flags, make_tagger
from bertchunker.cli.output import write_json


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "tag",
        "print the keywords of each file as one JSON object",
        """bertchunker tag docs/*.md --top-n 10
        bertchunker tag report.txt --method embedding --stop-phrase "annual report\"""",
    )
    add_input_flags(parser)
    add_tagger_flags(parser, "--model")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    inputs = Inputs(options)
    for keywords in make_tagger(options).extract_many(inputs):
        write_json({"source": inputs.sources.popleft(), "keywords": list(map(asdict, keywords))})
    return inputs.status
