"""The `bertchunker` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from bertchunker.cli import evaluate, split, tag, train
from bertchunker.cli.output import report


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="bertchunker", description="Cut documents into chunks where the topic changes."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in split, tag, evaluate, train:
        command.register(commands)
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ImportError, OSError, ValueError) as error:
        report(error)
        return 2
    return status
