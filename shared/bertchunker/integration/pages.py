"""A loader's one document per page, joined into one text per file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from bertchunker.reading.paging import join_texts
from bertchunker.records import Source

SOURCE_KEYS = "source", "file_path", "file_name"
PAGE_KEYS = "page", "page_number", "page_label"

_LABEL = re.compile(r"(?P<prefix>.*?)(?P<digits>\d{1,9})|(?P<roman>[ivxlc]+)", re.IGNORECASE)
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


class Joined(NamedTuple):
    """Documents of a batch that are cut as one text.

    Attributes:
        members: Their indices in the batch.
        source: Their text. A document that is no page keeps its own, unchanged.
        numbers: Each page's number as the loader counts, or nothing if the document is no page.
    """

    members: range
    source: Source
    numbers: tuple[Any, ...] = ()

    def locate(self, start: int, end: int) -> tuple[int, dict[str, Any]]:
        """Return the index in the batch of a chunk's first page, and its `last_page` metadata."""
        if not self.numbers:
            return self.members[0], {}
        found = self.source.locate(start, end)
        first, last = int(found["page"]) - 1, int(found["last_page"]) - 1
        return self.members[first], {"last_page": self.numbers[last]}


def join_pages(texts: Sequence[str], metadatas: Sequence[Mapping[str, Any]]) -> list[Joined]:
    """Join the neighbours that have one source, consecutive pages and otherwise equal metadata.

    Args:
        texts: The documents' texts, in the loader's order.
        metadatas: Their metadata.

    Returns:
        The texts to cut, in order. Each document is a member of exactly one.
    """
    joined = []
    for run in _runs(metadatas):
        numbers = tuple(_number(metadatas[index]) for index in run)
        if len(run) > 1:
            joined.append(Joined(run, join_texts([texts[index] for index in run]), numbers))
        else:
            own = () if numbers[0] is None else numbers
            joined.append(Joined(run, Source(texts[run[0]], pages=(0,) * len(own)), own))
    return joined


def _runs(metadatas: Sequence[Mapping[str, Any]]) -> Iterator[range]:
    start = 0
    for index in range(1, len(metadatas) + 1):
        if index == len(metadatas) or not _continues(
            metadatas[start], metadatas[index - 1], metadatas[index]
        ):
            yield range(start, index)
            start = index


def _number(metadata: Mapping[str, Any]) -> Any:
    return next((metadata[key] for key in PAGE_KEYS if metadata.get(key) is not None), None)


def _continues(first: Mapping[str, Any], last: Mapping[str, Any], page: Mapping[str, Any]) -> bool:
    if not any(str(page.get(key) or "").strip() for key in SOURCE_KEYS):
        return False
    if _number(last) is None or _number(page) in (None, _number(first)):  # It was loaded twice.
        return False
    (series, count), (next_series, next_count) = _counted(_number(last)), _counted(_number(page))
    # Labels start again after the front matter and in an appendix: ii, 1, 2, A-1.
    if next_count != (count + 1 if series == next_series else 1):
        return False
    try:
        return bool(_others(last) == _others(page))
    except ValueError:  # Arrays have no single answer.
        return False


def _others(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in PAGE_KEYS}


def _counted(number: object) -> tuple[str, int]:
    """Return the series that a page's label belongs to, and its place in that series."""
    label = _LABEL.fullmatch(str(number).strip())
    if not label:
        return str(number), 1  # "Cover"
    if label["digits"]:
        return label["prefix"], int(label["digits"])
    values = [_ROMAN[letter] for letter in label["roman"].lower()]
    signed = zip(values, [*values[1:], 0], strict=True)
    return "roman", sum(-value if value < after else value for value, after in signed)
