"""`bertchunker view`."""

import argparse
import os
import sys
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from bertchunker.chunking.chunker import Chunker
from bertchunker.cli.options import (
    Commands,
    add_chunker_flags,
    add_command,
    add_reading_flags,
    add_size_flag,
    add_tagger_flags,
    chunker_settings,
    make_tagger,
)
from bertchunker.cli.page import render_page
from bertchunker.cli.terminal import terminal_lines
from bertchunker.integration.batches import title_of
from bertchunker.support.checks import check_text
from bertchunker.support.files import whole_file
from bertchunker.tagging.tagger import MAX_TAGGED_LENGTH


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "view",
        "show one document's chunks, in the terminal or as a web page",
        """bertchunker view report.md --chunk-size 128
        bertchunker view report.md --html report.html""",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="text or Markdown, or - for standard input")
    add("--html", nargs="?", const="-", metavar="PAGE", help="write a page, by default to stdout")
    add("--color", choices=("auto", "always", "never"), default="auto")
    add_reading_flags(parser)
    add_size_flag(parser)
    add_chunker_flags(parser)
    add_tagger_flags(parser, "--tag-model")
    parser.set_defaults(run=_run)


def _run(options: argparse.Namespace) -> int:
    from bertchunker.cli.inputs import check_output, read_sources

    chunker, tagger = Chunker(**chunker_settings(options)), make_tagger(options)
    page = Path(options.html) if options.html not in (None, "-") else None
    if page:
        check_output(page, [options.file])
    sources = list(islice(read_sources([options.file], options), 2))
    if len(sources) != 1:
        raise ValueError(f"view shows one document, and {options.file} holds none or several")
    if isinstance(source := sources[0], Exception):
        raise source
    chunks = chunker.split(check_text(source.text, MAX_TAGGED_LENGTH))
    tags = tagger.tag(chunks, title_of(source.fields))
    if options.html:
        name, boundaries = Path(options.file).name, chunker.boundaries(source.text)
        shown = render_page(name, len(source.text), chunks, tags, boundaries)
    else:
        is_welcome = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        colour = options.color == "always" or (options.color == "auto" and is_welcome)
        shown = "\n".join(terminal_lines(chunks, tags, colour))
    with whole_file(page) if page else nullcontext(sys.stdout.buffer) as output:
        output.write(shown.encode())
    return 0
