"""The flags that several commands share."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.embedders import fit_settings
from bertchunker.cli.output import report
from bertchunker.learned.base import LearnedTagger
from bertchunker.learned.folders import load_tagger
from bertchunker.reading.reader import read_file
from bertchunker.tagging.tagger import METHODS, RANKERS, Tagger

type Commands = "argparse._SubParsersAction[argparse.ArgumentParser]"
type AnyTagger = Tagger | LearnedTagger


def add_command(
    commands: Commands, name: str, summary: str, examples: str
) -> argparse.ArgumentParser:
    """Add a command whose help ends with examples."""
    return commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:" + "".join(f"\n  {line.strip()}" for line in examples.splitlines()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that say how to read a file."""
    add = parser.add_argument
    add("--encoding", type=_encoding, help="default: detected for each file")
    add("--raw", action="store_true", help="convert no text file, such as HTML, mail, JSON or CSV")
    add("--jsonl", action="store_true", help="read JSON lines, whatever a file's name")
    add("--text-field", default="text", metavar="NAME", help="a row's text (default: text)")
    add("--id-field", default="id", metavar="NAME", help="a row's id (default: id)")


def add_corpus_flags(parser: argparse.ArgumentParser) -> None:
    """Add the inputs and the output of a command that streams."""
    add = parser.add_argument
    add("files", nargs="*", metavar="INPUT", help="files, folders or globs; default: stdin")
    add("-o", "--output", type=Path, metavar="PATH", help="default: stdout")
    for flag, verb in ("--include", "read only"), ("--exclude", "leave out"):
        hint = f"{verb} the files or folders that match, such as '*.pdf'; repeatable"
        add(flag, action="append", default=[], metavar="PATTERN", help=hint)
    hint = "the fields of a row that pass through, or '' for none (default: all)"
    add("--fields", type=_names, metavar="NAME,NAME", help=hint)
    add_reading_flags(parser)


def _names(names: str) -> list[str]:
    return [name.strip() for name in names.split(",") if name.strip()]


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return name


def add_size_flag(parser: argparse.ArgumentParser) -> None:
    """Add `--chunk-size`."""

    def size(value: str) -> int | None:
        return None if value.lower() == "none" else int(value)

    hint = "the limit, or none (default: 256)"
    parser.add_argument(
        "--chunk-size", type=size, default=argparse.SUPPRESS, metavar="N", help=hint
    )


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that choose a model."""
    add = parser.add_argument
    add("--model", action="append", help="a folder or a Hub id; repeat it for an ensemble")
    add("--device", help="where a token-level model runs: cpu, cuda or mps")


def add_chunker_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each setting but the size."""
    add = parser.add_argument
    add("--chunk-overlap", type=int, default=0, metavar="N", help="the most that neighbours share")
    add(
        "--sections",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="start a chunk at each heading and clear change of topic (default: on)",
    )
    add("--min-size", type=int, metavar="N", help="the least size, where the text allows")
    add("--tokenizer", help="what counts size: a Hub id, tiktoken:NAME, or len for characters")
    add("--embedder", metavar="MODEL", help="fit the chunks to this embedding model's limit")
    add("--threshold", type=float, metavar="P", help="also cut where a new topic is this probable")
    add("--selection", choices=("optimal", "greedy"), default="optimal")
    add("--threads", type=int, metavar="N", help="how many cores to use (default: all)")
    add_model_flags(parser)


def chunker_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments of `Chunker` that the flags gave."""
    names = {field.name for field in fields(Chunker)}
    settings = {name: value for name, value in vars(options).items() if name in names}
    return fit_settings(options.embedder, settings) if options.embedder else settings


def add_tagger_flags(parser: argparse.ArgumentParser, model_flag: str) -> None:
    """Add a flag for each setting of a `Tagger`, and one for a learned tagger."""
    add = parser.add_argument_group("tags").add_argument
    add("--method", choices=METHODS, help="how keywords are scored (default: rake)")
    add("--top-n", type=int, metavar="N", help="how many keywords")
    add("--language", metavar="CODE", help="default: detected for each document")
    add(model_flag, dest="tag_model", metavar="MODEL", help="in place of the method's default")
    add("--ranker", choices=RANKERS)
    add("--stop-phrase", action="append", metavar="PHRASE", help="ban it; repeatable")
    add(
        "--vocabulary", metavar="FILE", help="terms, one a line, that tag every chunk that has them"
    )
    add("--tagger", metavar="FOLDER", help="a saved TermExtractor or ChunkClassifier")


def tagger_flags(options: argparse.Namespace) -> list[str]:
    """Return the flags for a tagger that were given."""
    names = "method top_n language tag_model ranker stop_phrase vocabulary tagger".split()
    return [f"--{name.replace('_', '-')}" for name in names if getattr(options, name) is not None]


def make_tagger(options: argparse.Namespace) -> AnyTagger:
    """Return the tagger that the flags describe."""
    flags = {name: getattr(options, name) for name in ("method", "top_n", "language", "ranker")}
    flags |= {"model": options.tag_model, "stop_phrases": options.stop_phrase}
    if options.vocabulary is not None:
        flags["vocabulary"] = _terms(options.vocabulary)
    settings = {name: value for name, value in flags.items() if value is not None}
    if not options.tagger:
        return Tagger(**settings)
    if others := settings.keys() - {"top_n"}:
        raise ValueError(f"a saved --tagger has its own settings, and takes no {others.pop()}")
    return load_tagger(options.tagger, **settings)


def _terms(name: str) -> list[str]:
    source = read_file(name, None, raw=True)
    for note in source.notes:
        report(f"{name}: {note}")
    if not (terms := [line.strip() for line in source.text.splitlines() if line.strip()]):
        raise ValueError(f"the vocabulary {name} holds no terms")
    return terms


def is_light(tagger: object) -> bool:
    """Tell whether a tagger runs without torch, which would use all the cores itself."""
    if isinstance(tagger, Tagger):
        return not tagger.needs_torch
    return tagger is None or getattr(tagger, "method", None) == "roger"
