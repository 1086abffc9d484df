"""The files that a command reads."""

import argparse
import codecs
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from bertchunker.cli.output import report
from bertchunker.files import read_text


def add_input_flags(parser: argparse.ArgumentParser) -> None:
    """Add the arguments that `Inputs` reads."""
    parser.add_argument("files", nargs="+", metavar="FILE", help="text or Markdown")
    parser.add_argument("--encoding", type=_encoding, default="utf-8", help="default: UTF-8")


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


class Inputs:
    """Yields each file's text and queues its name in `sources`. A bad file is named and skipped."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.sources: deque[str] = deque()
        self.status = 0

    def __iter__(self) -> Iterator[str]:
        for name in self._options.files:
            try:
                text = read_text(Path(name), self._options.encoding)
            except (OSError, ValueError) as error:
                report(error)
                self.status = 1
            else:
                self.sources.append(name)
                yield text
