"""The `bertchunker` command."""

import argparse
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bertchunker.cli import evaluate, split, tag, train, view, vocabulary
from bertchunker.cli.output import message_of, report

_STOPS = "SIGINT", "SIGTERM", "SIGHUP"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command.

    Args:
        arguments: The command and its flags. By default, those of the process.

    Returns:
        The exit status.
    """
    parser = argparse.ArgumentParser(
        prog="bertchunker",
        description="Cut documents into chunks where the topic changes.",
        epilog="examples:\n  bertchunker split docs/ -o chunks.jsonl\n  bertchunker view report.md",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in split, view, tag, vocabulary, evaluate, train:
        command.register(commands)
    options = parser.parse_args(arguments)
    try:
        with _stopping_once():
            status: int = options.run(options)
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (ImportError, OSError, ValueError) as error:
        report(message_of(error))
        return 2
    return status


@contextmanager
def _stopping_once() -> Iterator[None]:
    """Treat each request to stop as Ctrl-C, and let no second one break off the tidying up."""
    stops = [getattr(signal, name) for name in _STOPS if hasattr(signal, name)]
    # `nohup` and background jobs ignore some on purpose.
    before = {stop: signal.getsignal(stop) for stop in stops}
    before = {stop: handler for stop, handler in before.items() if handler != signal.SIG_IGN}
    parent = os.getpid()

    def interrupt(*_: object) -> None:
        if os.getpid() != parent:  # A forked worker has nothing to tidy up.
            os._exit(1)
        for stop in before:
            signal.signal(stop, signal.SIG_IGN)
        raise KeyboardInterrupt

    for stop in before:
        signal.signal(stop, interrupt)
    try:
        yield
    finally:
        for stop, handler in before.items():
            if signal.getsignal(stop) != signal.SIG_IGN:
                signal.signal(stop, handler)
