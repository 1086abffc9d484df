"""Reading users' text and JSONL files, however they were saved."""

import io
import json
import lzma
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, TypeVar

import chardet

from bertchunker.support.checks import MAX_TEXT_LENGTH

Record = TypeVar("Record")

_SAMPLE_BYTES = 1 << 20
_LEAST_CONFIDENCE = 0.01
_ENCODINGS = [
    *"ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32".split(),
    *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259))),
    *("gb18030", "big5hkscs"),
]


def is_jsonl(path: Path) -> bool:
    """Tell by its name whether a file holds JSON lines."""
    return path.name.lower().removesuffix(".xz").endswith((".jsonl", ".ndjson"))


def files_under(folder: Path) -> Iterator[Path]:
    """Yield the files that are not hidden, in order, and any folder that cannot be listed."""
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
    yield from (Path(error.filename) for error in unreadable)


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, which may be xz-compressed."""
    return lzma.open(path) if path.suffix == ".xz" else path.open("rb")


def _encoding_of(data: bytes, name: str) -> str:
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise ValueError(f"{name} is binary ({found['mime_type']}); extract its text first")
    if found["encoding"].lower().startswith("utf"):
        return found["encoding"]
    # UTF-8 with a stray byte passes for a code page, which would garble it. It must fail instead.
    letters = "" if data.isascii() else re.sub("[\0-\x7f]+", "", data.decode(errors="replace"))
    if 2 * letters.count("\ufffd") <= len(letters):
        return "utf-8"
    if found["confidence"] < _LEAST_CONFIDENCE:
        raise ValueError(f"the encoding of {name} is unclear; name it with --encoding")
    return found["encoding"]


def read_text(stream: IO[bytes], name: str, encoding: str | None = None) -> str:
    """Read a whole text, without its byte order mark and with each line end as a line feed."""
    size = os.fstat(stream.fileno()).st_size if isinstance(stream, io.BufferedReader) else 0
    if size > MAX_TEXT_LENGTH or len(data := stream.read(MAX_TEXT_LENGTH + 1)) > MAX_TEXT_LENGTH:
        raise ValueError(f"{name} is over the limit of {MAX_TEXT_LENGTH // 10**6} MB for one text")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding or _encoding_of(data, name)).read()
    except UnicodeDecodeError as error:
        raise ValueError(
            f"{name} is damaged at byte {error.start}, or its encoding is not {error.encoding}"
        ) from None
    return text.removeprefix("\ufeff")


def read_rows(
    stream: IO[bytes], name: str, convert: Callable[[Any], Record], encoding: str | None = None
) -> Iterator[tuple[int, Record | ValueError]]:
    """Yield the number of each JSON line, with its converted object or the error that names it."""
    buffered = io.BufferedReader(stream, _SAMPLE_BYTES)  # type: ignore[type-var]
    encoding = encoding or _encoding_of(buffered.peek(), name)
    lines = io.TextIOWrapper(buffered, encoding, "surrogateescape")
    for number, line in enumerate(iter(lambda: lines.readline(MAX_TEXT_LENGTH), ""), 1):
        try:
            if len(line) == MAX_TEXT_LENGTH:
                while line and not line.endswith("\n"):
                    line = lines.readline(_SAMPLE_BYTES)
                raise ValueError(f"it is over the limit of {MAX_TEXT_LENGTH:,} characters")
            if line := line.removeprefix("\ufeff").strip():
                # Encoding it again refuses the bytes that were escaped.
                record = json.loads(line if line.isascii() else line.encode())
                if not isinstance(record, dict):
                    raise ValueError("it is not a JSON object")
                yield number, convert(record)
        except (KeyError, ValueError, TypeError, AttributeError, RecursionError) as error:
            yield number, ValueError(f"{name}, line {number}: {_reason(error, encoding)}")


def _reason(error: Exception, encoding: str) -> str:
    if isinstance(error, KeyError):
        return f"the field {error} is missing"
    if isinstance(error, UnicodeError):
        return f"it is not {encoding} text; name its encoding with --encoding"
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON ({error.msg}: column {error.colno})"
    return str(error)


def read_records(path: Path, convert: Callable[[dict[str, Any]], Record]) -> Iterator[Record]:
    """Convert each line of a JSONL file, and stop at the first that is bad."""
    with open_bytes(path) as stream:
        for _, row in read_rows(stream, str(path), convert):
            if isinstance(row, ValueError):
                raise row
            yield row
