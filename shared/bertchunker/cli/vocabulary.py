"""`bertchunker vocabulary`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext

from bertchunker.cli.options import Commands, add_command, add_corpus_flags
from bertchunker.cli.output import one_line, report
from bertchunker.records import Source
from bertchunker.support.files import whole_file
from bertchunker.tagging.proposal import propose_vocabulary


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "vocabulary",
        "write a corpus's own terms, one a line, for --vocabulary",
        "bertchunker vocabulary docs/ -o terms.txt",
    )
    add_corpus_flags(parser)
    parser.add_argument("--size", type=int, default=200, metavar="N", help="default: 200 terms")
    parser.add_argument("--language", metavar="CODE", help="default: detected for each document")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from bertchunker.cli.inputs import inputs_of, read_inputs
    from bertchunker.cli.streaming import opened

    errors = []

    def sources() -> Iterator[Source]:
        for document in read_inputs(inputs_of(options), options):
            if isinstance(read := opened(document), Source):
                for note in read.notes:
                    report(f"{document.name}: {note}")
                yield read
            elif read.error:
                errors.append(read.error)
                report(read.error)

    if not (terms := propose_vocabulary(sources(), options.size, language=options.language)):
        raise ValueError("no term was found, so nothing was written")
    with whole_file(options.output) if options.output else nullcontext(sys.stdout.buffer) as output:
        output.writelines(f"{one_line(term)}\n".encode() for term in terms)
    return int(bool(errors))
