"""The flags that stand for the settings of a `Chunker` and a `Tagger`."""

import argparse
from dataclasses import fields
from typing import Any, TypeAlias

from bertchunker.chunker import Chunker
from bertchunker.tagging.tagger import METHODS, RANKERS, Tagger

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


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


def add_model_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags that choose a model."""
    add = parser.add_argument
    add("--model", action="append", help="a folder or a Hub id; repeat it for an ensemble")
    add("--device", help="where a token-level model runs: cpu, cuda or mps")


def add_chunker_flags(parser: argparse.ArgumentParser) -> None:
    """Add a flag for each setting but the size."""
    add = parser.add_argument
    add("--chunk-overlap", type=int, default=0, metavar="N", help="the most that neighbours share")
    add("--min-size", type=int, metavar="N", help="the least size, where the text allows")
    add("--tokenizer", help="what counts size: a Hub id, tiktoken:NAME, or len for characters")
    add("--threshold", type=float, metavar="P", help="also cut where a new topic is this probable")
    add("--selection", choices=("optimal", "greedy"), default="optimal")
    add("--threads", type=int, metavar="N", help="default: one per core")
    add_model_flags(parser)


def chunker_settings(options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments of `Chunker` that the flags gave."""
    names = {field.name for field in fields(Chunker)}
    return {name: value for name, value in vars(options).items() if name in names}


def add_tagger_flags(parser: argparse.ArgumentParser, model_flag: str, top_n: int = 5) -> None:
    """Add a flag for each setting of a `Tagger`."""
    add = parser.add_argument
    add("--method", choices=METHODS, default="rake", help="how keywords are scored (default: rake)")
    add("--top-n", type=int, default=top_n, metavar="N", help=f"how many (default: {top_n})")
    add("--language", metavar="CODE", help="default: detected for each document")
    add(model_flag, dest="tag_model", metavar="MODEL", help="in place of the method's default")
    add("--ranker", choices=RANKERS, default="score")
    add("--stop-phrase", action="append", default=[], metavar="PHRASE", help="ban it; repeatable")


def make_tagger(options: argparse.Namespace) -> Tagger:
    """Return the tagger that the flags describe."""
    return Tagger(
        options.method,
        options.top_n,
        options.language,
        options.tag_model,
        options.ranker,
        options.stop_phrase,
    )
