"""JSON as readable text: a paragraph for each record, under its key path as headings."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from bertchunker.reading.writing import heading, plain
from bertchunker.records import Source

_LONGEST_RECORD = 1000  # characters; a larger value's lists and objects become sections
_DEEPEST_HEADING = 6
_SPACE = re.compile(r"\s*")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Give a key that is repeated the list of its values."""
    values: dict[str, list[Any]] = {}
    for key, value in pairs:
        values.setdefault(key, []).append(value)
    return {key: own if len(own) > 1 else own[0] for key, own in values.items()}


# Figures stay as they are written: 1.50 is not 1.5.
_DECODER = json.JSONDecoder(
    parse_float=str, parse_int=str, parse_constant=str, strict=False, object_pairs_hook=_object
)


def read_json(text: str) -> Source:
    """Convert one value, or one on each line. What is no JSON, as with comments, stays as it is."""
    values, at = [], len(text) - len(text.lstrip())
    try:
        while at < len(text):
            value, at = _DECODER.raw_decode(text, at)
            values.append(value)
            at = _SPACE.match(text, at).end()  # type: ignore[union-attr]
        blocks = _blocks(values[0] if len(values) == 1 else values, 1)
        return Source("\n\n".join(filter(None, blocks)), format="records")
    except (ValueError, RecursionError) as error:
        return Source(text, notes=(f"it is read as plain text, since it is no JSON ({error})",))


def _blocks(value: Any, level: int, is_record: bool = False) -> Iterator[str]:
    if isinstance(value, list) and _is_nested(value):
        for item in value:
            yield from _blocks(item, level, True)
        return
    lines = _lines(value, "")
    if isinstance(value, dict) and level <= _DEEPEST_HEADING:
        sections = {key: inner for key, inner in value.items() if _is_nested(inner)}
        if sections and not (is_record and _is_short(value)):
            yield plain("\n".join(_lines({k: value[k] for k in value if k not in sections}, "")))
            for key, inner in sections.items():
                yield heading(" ".join(key.split()), level)
                yield from _blocks(inner, level + 1, isinstance(inner, dict) and level > 1)
            yield heading("", level) if is_record else ""  # The next record is under none of them.
            return
    yield plain("\n".join(lines))


def _is_nested(value: Any) -> bool:
    has_objects = isinstance(value, list) and any(isinstance(v, dict | list) for v in value)
    return has_objects or (isinstance(value, dict) and bool(value))


def _is_short(value: Any) -> bool:
    return all(total <= _LONGEST_RECORD for total in accumulate(map(len, _lines(value, ""))))


def _lines(value: Any, path: str) -> Iterator[str]:
    """Yield `path: value` for each plain value."""
    if _is_nested(value):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _lines(inner, f"{path}.{key}" if path else str(key))
    elif path or value not in ({}, []):
        items = value if isinstance(value, list) and value else [value]
        shown = ", ".join(each if isinstance(each, str) else json.dumps(each) for each in items)
        yield f"{path}: {shown}" if path else shown
