"""Bytes as text or as rows of JSON, however they were saved."""

import io
import json
import lzma
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any

from bertchunker.records import Source
from bertchunker.support.checks import MAX_TEXT_LENGTH

_LEAST_CONFIDENCE = 0.01
_TERMINAL_CODES = re.compile(rb"\x1b(?=[\[\]]|\(B\x1b)|[\a\b]")  # chardet takes them for binary.
# pandas writes a missing value as NaN, which is not JSON.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))


class NoDocumentError(ValueError):
    """A file is a picture, an archive or the like. In a folder, it is passed over."""


def format_of(name: str) -> str:
    """Return a file's suffix in small letters, without a further `.xz`."""
    return Path(name.lower().removesuffix(".xz")).suffix


def open_bytes(path: Path) -> IO[bytes]:
    """Open a file, which may be xz-compressed."""
    return lzma.open(path) if path.suffix.lower() == ".xz" else path.open("rb")


def decode(data: bytes, encoding: str | None = None) -> Source:
    """Return the text without its byte order mark, and with each line end as a line feed.

    Raises:
        NoDocumentError: The bytes are no text.
        ValueError: Their encoding is unclear, or is not the one given.
    """
    notes = []
    if not encoding:
        import chardet  # It would slow every cold start.

        found = chardet.detect(
            _TERMINAL_CODES.sub(b" ", data),
            max_bytes=len(data) + 1,
            exclude_encodings=["hz"],  # Any ASCII with "~{" passes for it.
            prefer_superset=True,
        )
        if not (encoding := found["encoding"]):
            raise NoDocumentError(found["mime_type"])
        if not (data.isascii() or encoding.lower().startswith("utf")):
            if found["confidence"] < _LEAST_CONFIDENCE:
                raise ValueError("it is damaged, or its encoding is unclear; give --encoding")
            notes.append(f"its encoding was guessed to be {encoding}; --encoding settles it")
    try:
        text = io.TextIOWrapper(io.BytesIO(data), encoding).read()
    except UnicodeDecodeError as error:
        raise ValueError(
            f"it is damaged at byte {error.start}, or its encoding is not {encoding}"
        ) from None
    return Source(text.removeprefix("\ufeff"), notes=tuple(notes))


def is_jsonl(name: str) -> bool:
    """Tell by its name whether a file holds JSON lines."""
    return format_of(name) in (".jsonl", ".ndjson")


def read_rows[Record](
    stream: IO[bytes], name: str, convert: Callable[[Any], Record], encoding: str | None = None
) -> Iterator[tuple[int, Record | ValueError]]:
    """Yield the number of each line, with its converted object or the error that names it.

    The text is UTF-8, unless it has a byte order mark or `encoding` is given.
    """
    buffered = io.BufferedReader(stream)  # type: ignore[type-var]
    encoding = encoding or json.detect_encoding(buffered.peek(4)[:4])
    lines = io.TextIOWrapper(buffered, encoding, "surrogateescape")
    for number, line in enumerate(iter(lambda: lines.readline(MAX_TEXT_LENGTH), ""), 1):
        try:
            if len(line) == MAX_TEXT_LENGTH:
                while line and not line.endswith("\n"):
                    line = lines.readline(1 << 20)
                raise ValueError(f"it is over the limit of {MAX_TEXT_LENGTH:,} characters")
            if line := line.removeprefix("\ufeff").strip():
                if not line.isascii():
                    line.encode()  # This refuses the bytes that were escaped.
                record = _DECODER.decode(line)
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
    return "it is nested too deeply" if isinstance(error, RecursionError) else str(error)


def read_records[Record](
    path: Path, convert: Callable[[dict[str, Any]], Record]
) -> Iterator[Record]:
    """Convert each line of a JSONL file, and stop at the first that is bad."""
    with open_bytes(path) as stream:
        for _, row in read_rows(stream, str(path), convert):
            if isinstance(row, ValueError):
                raise row
            yield row
