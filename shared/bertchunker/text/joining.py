"""A document put together again from other splitters' chunks, which have no origin."""

import re
from collections.abc import Sequence

from bertchunker.records import Chunk
from bertchunker.text.tables import is_delimiter_row

_ROW = re.compile(r"[|\t]|[,;](?![\d]{3}\b[^,;]*$)\S")
_OVERLAP_PROBE = 24
_LINE_REACH = 2000
_DEEPEST_INDENT = 40


def _may_start_with_row(text: str) -> bool:
    """Tell at a glance whether a chunk could start inside a table."""
    first = text[:_LINE_REACH].lstrip().partition("\n")[0]
    return first[:3].lower() in ("<tr", "<td", "<th") or bool(_ROW.search(first))


def rejoin(chunks: Sequence[Chunk | str]) -> tuple[str, list[tuple[int, int]]]:
    """Return a text that has these chunks in order, and the span of each."""
    parts: list[str] = []
    spans, length = [], 0
    before: Chunk | str = ""
    for chunk in chunks:
        text = _text(chunk)
        gap = _gap(before, chunk) if parts else 0
        joint = _joint(_text(before), text, gap) if gap is None or gap > 0 else ""
        shared = max(0, -(gap or 0))
        parts += joint, text[shared:]
        start = length + len(joint) - shared
        length, before = start + len(text), chunk
        spans.append((start, length))
    return "".join(parts), spans


def _text(chunk: Chunk | str) -> str:
    return chunk.text if isinstance(chunk, Chunk) else chunk


def _gap(before: Chunk | str, chunk: Chunk | str) -> int | None:
    """Return the characters between two chunks, if known: less than none if they overlap."""
    earlier, text = _text(before), _text(chunk)
    if isinstance(before, Chunk) and isinstance(chunk, Chunk) and before.start < chunk.start:
        shared = before.end - chunk.start
        if shared <= 0 or (shared <= len(text) and earlier.endswith(text[:shared])):
            return -shared
    at = earlier.find(text[:_OVERLAP_PROBE], 1) if len(text) > _OVERLAP_PROBE else -1
    return at - len(earlier) if at > 0 and text.startswith(earlier[at:]) else None


def _joint(earlier: str, text: str, gap: int | None) -> str:
    """Guess the white space that trimming took."""
    second = [*text[:_LINE_REACH].splitlines(), "", ""][1].strip()
    last = earlier[-_LINE_REACH:].rstrip().rpartition("\n")[2]
    if _ROW.search(last) and _may_start_with_row(text) and not is_delimiter_row(second):
        return "\n"
    if gap == 1 and earlier[-1:].isalnum() and text[:1].isalnum():
        return " "
    return "\n\n" + " " * (gap - 2 if gap and 6 <= gap <= _DEEPEST_INDENT else 0)
