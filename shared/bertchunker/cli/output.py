"""Writing to a terminal, on which no text of the user's may act as a control code."""

import json
import re
import sys
from collections.abc import Mapping, Sequence

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False)


def escaped(text: str) -> str:
    """Write control characters, line separators and lone surrogates as JSON does."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def json_line(record: Mapping[str, object]) -> bytes:
    """Return one line of UTF-8 JSON, whatever the locale."""
    line = _ENCODER.encode(record)
    is_safe = line.isascii() and "\x7f" not in line
    return f"{line if is_safe else escaped(line)}\n".encode()


def write_table(rows: Sequence[Mapping[str, str]]) -> None:
    """Write a Markdown table."""
    lines = [list(rows[0]), *([escaped(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")


def report(error: Exception) -> None:
    """Name an error on standard error."""
    is_about_file = isinstance(error, OSError) and error.filename
    message = f"{error.filename}: {error.strerror}" if is_about_file else str(error)  # type: ignore[attr-defined]
    print("bertchunker:", escaped(" ".join(message.split())), file=sys.stderr)
