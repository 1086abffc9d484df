"""The documents that a command reads: files, folders, globs, standard input and JSONL."""

import argparse
import glob
import lzma
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO

from bertchunker.integration.rows import Source
from bertchunker.reading.decoding import files_under, is_jsonl, open_bytes, read_rows, read_text

STANDARD_INPUT = "-"


def find_inputs(names: list[str]) -> list[str]:
    """Expand folders and globs. A name that matches nothing stays, to be reported in its turn."""
    if not names and sys.stdin.isatty():
        raise ValueError("name a file or a folder, or pipe text in")
    found = []
    for name in names or [STANDARD_INPUT]:
        is_plain = name == STANDARD_INPUT or os.path.lexists(name)
        matches = [] if is_plain else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
        files = []
        for match in matches or [name]:
            is_folder = match != STANDARD_INPUT and os.path.isdir(match)  # noqa: PTH112
            files += list(map(str, files_under(Path(match)))) if is_folder else [match]
        found += list(dict.fromkeys(files)) or [name]
    return found


def check_output(output: Path, inputs: list[str]) -> None:
    """Raise if the output is one of the inputs, under any name."""
    for name in inputs if output.is_file() else ():
        try:
            status = os.fstat(0) if name == STANDARD_INPUT else Path(name).stat()
        except OSError:
            continue  # It is reported when it is read.
        if os.path.samestat(status, output.stat()):
            raise ValueError(f"the output {output} is also an input; choose another name")


def read_sources(names: list[str], options: argparse.Namespace) -> Iterator[Source | Exception]:
    """Yield each document, or the error that names a bad file or row."""
    for name in names:
        try:
            if name == STANDARD_INPUT:
                yield from _read(sys.stdin.buffer, name, options)
            elif Path(name).is_dir() and os.access(name, os.R_OK):
                raise ValueError(f"{name} holds no files")
            else:
                with open_bytes(Path(name)) as stream:
                    yield from _read(stream, name, options)
        except (lzma.LZMAError, EOFError, UnicodeError) as error:
            yield ValueError(f"{name} is damaged: {error}")
        except MemoryError:
            yield ValueError(f"{name} is too large for this machine's memory")
        except (OSError, ValueError) as error:
            yield error


def _read(
    stream: IO[bytes], name: str, options: argparse.Namespace
) -> Iterator[Source | Exception]:
    if not (options.jsonl or is_jsonl(Path(name))):
        yield Source(name, read_text(stream, name, options.encoding))
        return
    convert = partial(Source.of, text_field=options.text_field, id_field=options.id_field)
    for number, row in read_rows(stream, name, convert, options.encoding):
        is_nameless = isinstance(row, Source) and row.name is None
        yield row._replace(name=f"{name}:{number}") if is_nameless else row  # type: ignore[union-attr]
