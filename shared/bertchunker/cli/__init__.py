"""The `bertchunker` command."""

import argparse
import os
import signal
import sys
from collections.abc import Sequence

from bertchunker.cli import evaluate, split, tag, train, view
from bertchunker.cli.output import report


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="bertchunker",
        description="Cut documents into chunks where the topic changes.",
        epilog="examples:\n  bertchunker split docs/ -o chunks.jsonl\n  bertchunker view report.md",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in split, view, tag, evaluate, train:
        command.register(commands)
    options = parser.parse_args(arguments)
    # A request to stop then tidies up as Ctrl-C does.
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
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
    finally:
        signal.signal(signal.SIGTERM, handler)
    return status
