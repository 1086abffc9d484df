"""The documents that a command reads: files, folders, globs, standard input and JSONL."""

import argparse
import glob
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from bertchunker.cli.output import json_members
from bertchunker.integration.rows import passed_names, read_row
from bertchunker.reading.decoding import NoDocumentError, format_of, is_jsonl, open_bytes, read_rows
from bertchunker.reading.reader import CONVERTED_FORMATS, named_errors, read_file, read_stream
from bertchunker.reading.walking import EVERYTHING, Selection, files_under, is_regular
from bertchunker.records import Source

STANDARD_INPUT = "-"


class InputFile(NamedTuple):
    """A file to read. The user named it, or else a folder or a glob holds it."""

    name: str
    is_named: bool
    status: os.stat_result | None
    """As it was before anything was written."""


class Input(NamedTuple):
    """A document, with the members that each of its lines of JSON opens and closes with."""

    name: str
    content: Source | Callable[[], Source] | Exception
    """Its text, a call that reads it in a worker, or the error that names it."""
    size: int = 0
    is_named: bool = True
    opening: bytes = b""
    closing: bytes = b""


def find_inputs(names: list[str], selection: Selection = EVERYTHING) -> list[InputFile]:
    """Expand folders and globs. A name that matches nothing stays, to be reported in its turn."""
    if not names and sys.stdin.isatty():
        raise ValueError("name a file or a folder, or pipe text in")
    found = []
    for name in names or [STANDARD_INPUT]:
        is_plain = name == STANDARD_INPUT or os.path.lexists(name)
        matches = [] if is_plain else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
        files: list[str] = []
        for match in matches or [name]:
            if match != STANDARD_INPUT and os.path.isdir(match):  # noqa: PTH112
                files += map(str, files_under(Path(match), selection))
            elif match == STANDARD_INPUT or selection.takes(Path(match)):
                files.append(match)
        if files or not any(selection):
            found += [InputFile(f, f == name, _status(f)) for f in dict.fromkeys(files or [name])]
    if not found:
        raise ValueError("--include and --exclude leave no file to read")
    return found


def inputs_of(options: argparse.Namespace) -> list[InputFile]:
    """Return the files that a command's flags name."""
    files = find_inputs(options.files, Selection(options.include, options.exclude))
    return without_output(files, options.output)


def _status(name: str) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # It is reported when it is read.
        return os.fstat(0) if name == STANDARD_INPUT else Path(name).stat()
    return None


def without_output(files: list[InputFile], output: Path | None) -> list[InputFile]:
    """Leave out the file that standard output goes to.

    Raises:
        ValueError: The user named that file, or `output` would replace an input.
    """
    written = _status(str(output.absolute())) if output else None
    with suppress(OSError):
        written = written if output else os.fstat(sys.stdout.fileno())
    if not (written and stat.S_ISREG(written.st_mode)):
        return files
    own = [file for file in files if file.status and os.path.samestat(file.status, written)]
    for file in own:
        if output or file.is_named:
            raise ValueError(f"the output {output or file.name} is also an input; choose another")
    return [file for file in files if file not in own]


def read_inputs(files: list[InputFile], options: argparse.Namespace) -> Iterator[Input]:
    """Yield each document, be it a file or a row, good or bad."""
    for file in files:
        try:
            yield from _read(file, options)
        except MemoryError:
            yield Input(file.name, ValueError(f"{file.name}: it is too large for the memory"))
        except (OSError, ValueError, ImportError) as error:
            yield Input(file.name, error)


def _read(file: InputFile, options: argparse.Namespace) -> Iterator[Input]:
    name, path = file.name, Path(file.name)
    is_file = name != STANDARD_INPUT and path.is_file()
    has_rows = options.jsonl or is_jsonl(name)
    size = file.status.st_size if file.status else 0
    whole = partial(Input, name, is_named=file.is_named, opening=json_members({"source": name}))
    if name != STANDARD_INPUT and path.is_dir() and os.access(name, os.R_OK):
        raise ValueError(f"{name} holds no files")
    if not (file.is_named or is_regular(path)):
        yield whole(NoDocumentError(name))
    elif is_file and not (size or file.is_named or format_of(name) in CONVERTED_FORMATS):
        # It was empty, and whatever it holds by now may be our output, by way of `tee`.
        yield from [] if has_rows else [whole(Source(""))]
    elif is_file and not has_rows:
        yield whole(partial(read_file, name, options.encoding, options.raw), size)
    else:
        with (
            nullcontext(sys.stdin.buffer) if name == STANDARD_INPUT else open_bytes(path) as stream
        ):
            if has_rows:
                yield from _rows(stream, name, options)
            else:
                source = read_stream(stream, name, options.encoding, options.raw)
                yield whole(source, len(source.text))


def _rows(stream: IO[bytes], name: str, options: argparse.Namespace) -> Iterator[Input]:
    with named_errors(name):
        for number, row in read_rows(stream, name, partial(_row, options), options.encoding):
            if isinstance(row, Input):
                opening = row.opening or json_members({"source": f"{name}:{number}"})
                yield row._replace(name=f"{name}, line {number}{row.name}", opening=opening)
            else:
                yield Input(name, row)


def _row(options: argparse.Namespace, row: dict[str, Any]) -> Input:
    source, id_ = read_row(row, options.text_field), row.get(options.id_field)
    names = passed_names(list(row), options.text_field, options.fields)
    closing = json_members({new: row[old] for old, new in names.items()})
    name, opening = ("", b"") if id_ is None else (f" ({id_!s:.80})", json_members({"source": id_}))
    return Input(name, source, len(source.text) + len(closing), True, opening, closing)
