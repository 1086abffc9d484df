"""Which chunks their metadata shows to be of one document. Equal metadata alone shows nothing."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from bertchunker.integration.metadata import LAST_PAGE, METADATA_FIELDS, TAG_FIELDS
from bertchunker.integration.pages import PAGE_KEYS

_SOURCE_KEYS = "source", "file_path", "file_name", "url", "doc_id", "document_id", "id"
_CHUNK_KEYS = {*METADATA_FIELDS, *TAG_FIELDS, LAST_PAGE, "start_index"}
_LONGEST_GAP = 16  # the white space or separator that a splitter drops between two chunks


class _Span(NamedTuple):
    start: int
    text: str
    place: int


def identifier(value: object) -> str | None:
    """Return a metadata value as the name of a document, or `None` if it is empty."""
    name = "" if value is None or value != value else str(value)  # A table's empty cell is NaN.
    return name if name.strip() else None


def start_of(metadata: Mapping[str, Any]) -> int | None:
    """Return a chunk's `start_index`. Stock splitters give -1 where they lose their place."""
    start = metadata.get("start_index")
    return start if isinstance(start, int) and start >= 0 else None


def find_runs(texts: Sequence[str], metadatas: Sequence[Mapping[str, Any]]) -> list[int | None]:
    """Find the chunks whose offsets continue each other under one source that is not empty.

    Returns:
        For each chunk, the place in the batch of its run's first chunk, or `None` if it is in none.
    """
    sources = defaultdict(list)
    for place, (text, metadata) in enumerate(zip(texts, metadatas, strict=True)):
        if (start := start_of(metadata)) is not None and (source := source_of(metadata)):
            sources[source].append(_Span(start, text, place))
    firsts = {
        span.place: run[0].place
        for spans in sources.values()
        for run in _runs_of_source(spans)
        for span in run
    }
    return list(map(firsts.get, range(len(texts))))


def source_of(metadata: Mapping[str, Any]) -> Hashable:
    """Return what a chunk's offset counts in, or `None` if it names no source.

    That is all that it inherited, since offsets start again in each page, row or section.
    """
    if not any(identifier(metadata.get(key)) for key in _SOURCE_KEYS):
        return None
    return page_of(metadata), frozenset(
        (key, repr(value))
        for key, value in metadata.items()
        if key not in PAGE_KEYS and str(key).rpartition("input_")[2] not in _CHUNK_KEYS
    )


def page_of(metadata: Mapping[str, Any]) -> str | None:
    """Return the page that a chunk's offset counts in, unless its pages were joined."""
    return None if LAST_PAGE in metadata else repr(list(map(metadata.get, PAGE_KEYS)))


def _runs_of_source(spans: list[_Span]) -> list[list[_Span]]:
    ordered = sorted(spans)
    if all(_agree(*pair) for pair in pairwise(ordered)):
        return _runs(ordered)
    # Several documents bear this source. Only a splitter's own order can tell them apart.
    runs = _runs(spans)
    return runs if all(run[0].start <= _LONGEST_GAP for run in runs) else []


def _runs(spans: list[_Span]) -> list[list[_Span]]:
    runs = [spans[:1]]
    for before, after in pairwise(spans):
        gap = after.start - before.start - len(before.text)
        if gap > _LONGEST_GAP or not _agree(before, after):
            runs.append([])
        runs[-1].append(after)
    return runs


def _agree(before: _Span, after: _Span) -> bool:
    """Tell whether both can stand in one text, in this order."""
    shared = before.text[after.start - before.start :][: len(after.text)]
    return before.start < after.start and after.text.startswith(shared)
