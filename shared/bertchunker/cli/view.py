"""`bertchunker view`."""

import argparse
import os
import sys
from collections.abc import Sequence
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
from bertchunker.cli.output import report
from bertchunker.cli.page import render_page
from bertchunker.cli.terminal import terminal_lines
from bertchunker.records import Source
from bertchunker.scoring.loading import load_scorer
from bertchunker.scoring.protocol import Scorer
from bertchunker.scoring.sentence import SentenceScorer
from bertchunker.support.arrays import Floats
from bertchunker.support.checks import check_text
from bertchunker.support.files import whole_file
from bertchunker.tagging.tagger import MAX_TAGGED_LENGTH
from bertchunker.text.document import Document


def register(commands: Commands) -> None:
    """Add the command."""
    parser = add_command(
        commands,
        "view",
        "show one document's chunks, in the terminal or as a web page",
        """bertchunker view report.md --chunk-size 128
        bertchunker view report.pdf --html report.html""",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="any document, or - for standard input")
    add("--html", nargs="?", const="-", metavar="PAGE", help="write a page, by default to stdout")
    add("--color", choices=("auto", "always", "never"), default="auto")
    add_reading_flags(parser)
    add_size_flag(parser)
    add_chunker_flags(parser)
    add_tagger_flags(parser, "--tag-model")
    parser.set_defaults(run=_run, fields=[])


class _ScoredOnce:
    """Keeps a text's scores, which both the cuts and the plot need."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._scores: dict[str, Floats] = {}

    def score(self, documents: Sequence[Document]) -> list[Floats]:
        if new := [document for document in documents if document.text not in self._scores]:
            self._scores.update(zip((d.text for d in new), self._scorer.score(new), strict=True))
        return [self._scores[document.text] for document in documents]


def _run(options: argparse.Namespace) -> int:
    settings = chunker_settings(options)
    # A sentence-level model is quick, and the chunker must know it to skip what `split` skips.
    if not isinstance(scorer := load_scorer(options.model, options.device), SentenceScorer):
        settings["model"] = _ScoredOnce(scorer)
    chunker = Chunker(**settings)
    tagger = make_tagger(options)
    page = Path(options.html) if options.html not in (None, "-") else None
    source = _the_document(options, page)
    boundaries = chunker.boundaries(source) if options.html else []
    chunks = chunker.split(source)
    tags = tagger.tag(chunks, source.title)
    if options.html:
        shown = render_page(Path(options.file).name, source, chunks, tags, boundaries)
    else:
        is_welcome = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        colour = options.color == "always" or (options.color == "auto" and is_welcome)
        shown = "\n".join(terminal_lines(source, chunks, tags, colour))
    with whole_file(page) if page else nullcontext(sys.stdout.buffer) as output:
        output.write(shown.encode())
    return 0


def _the_document(options: argparse.Namespace, page: Path | None) -> Source:
    from bertchunker.cli.inputs import find_inputs, read_inputs, without_output

    if Path(options.file).is_dir():
        raise ValueError(f"view shows one document, and {options.file} is a folder")
    files = without_output(find_inputs([options.file]), page)
    documents = list(islice(read_inputs(files, options), 2))
    if len(documents) != 1:
        count = "several" if documents else "none"
        raise ValueError(f"view shows one document, and {options.file} holds {count}")
    if isinstance(content := documents[0].content, Exception):
        raise content
    source = content() if callable(content) else content
    for note in source.notes:
        report(f"{documents[0].name}: {note}")
    check_text(source.text, MAX_TAGGED_LENGTH)
    return source
