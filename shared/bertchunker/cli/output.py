"""Writing to a terminal, on which no text of the user's may act as a control code."""

import json
import re
import sys
from collections.abc import Mapping, Sequence

# These steer a terminal, or reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def escaped(text: str) -> str:
    """Write control characters and lone surrogates as JSON does. Tabs and line feeds stay."""
    return _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def one_line(text: str) -> str:
    """Return a text escaped, and on one line."""
    return escaped(" ".join(text.split()))


def json_members(record: Mapping[str, object]) -> bytes:
    """Return an object as UTF-8 JSON, without its braces.

    Raises:
        ValueError: It holds a number that JSON cannot.
    """
    members = _ENCODER.encode(record)[1:-1]
    return (members if members.isascii() and "\x7f" not in members else escaped(members)).encode()


def json_line(record: Mapping[str, object]) -> bytes:
    """Return one line of UTF-8 JSON, whatever the locale. A figure that is NaN becomes null."""
    known = {name: value if value == value else None for name, value in record.items()}
    return b"{%s}\n" % json_members(known)


def write_table(rows: Sequence[Mapping[str, str]]) -> None:
    """Write a Markdown table."""
    lines = [list(rows[0]), *([one_line(cell) for cell in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(map(str.ljust, line, widths)), "|")


def message_of(error: BaseException) -> str:
    """Say what went wrong, without an error number."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def report(message: str) -> None:
    """Write a line on standard error."""
    print("bertchunker:", one_line(message), file=sys.stderr)
