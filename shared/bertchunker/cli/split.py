"""`bertchunker split`."""

import argparse
import codecs
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from bertchunker.chunker import Chunker
from bertchunker.cli.options import Commands, add_chunker_flags, add_command, chunker_settings
from bertchunker.cli.output import report, write_json
from bertchunker.files import read_text

_FIELDS = "text", "start", "end", "size", "score", "headings"


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "split",
        "print one JSON object per chunk",
        """bertchunker split README.md docs/*.md
        bertchunker split report.txt --tokenizer len --chunk-size 1000 --chunk-overlap 100""",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="text or Markdown")
    add("--encoding", type=encoding, default="utf-8-sig", help="of the files (default: UTF-8)")
    add(
        "--chunk-size",
        type=size,
        default=256,
        metavar="N",
        help="the limit, or none (default: 256)",
    )
    add_chunker_flags(parser)
    parser.set_defaults(run=_run)


def size(value: str) -> int | None:
    """Read `--chunk-size`."""
    return None if value.lower() == "none" else int(value)


def encoding(name: str) -> str:
    """Read `--encoding`."""
    try:
        "".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return "utf-8-sig" if codecs.lookup(name).name == "utf-8" else name


def _run(options: argparse.Namespace) -> int:
    chunker = Chunker(**chunker_settings(options))
    sources: deque[str] = deque()
    status = 0

    def texts() -> Iterator[str]:
        nonlocal status
        for name in options.files:
            try:
                text = read_text(Path(name), options.encoding)
            except (OSError, ValueError) as error:
                report(error)
                status = 1
            else:
                sources.append(name)
                yield text

    for chunks in chunker.split_many(texts()):
        source = sources.popleft()
        for chunk in chunks:
            write_json({"source": source} | {name: getattr(chunk, name) for name in _FIELDS})
    return status
