"""Which chunks their metadata shows to be of one document. Equal metadata alone shows nothing."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from bertchunker.integration.batches import Piece
from bertchunker.integration.metadata import LAST_PAGE, METADATA_FIELDS, TAG_FIELDS
from bertchunker.integration.pages import FILE_KEYS, PAGE_KEYS
from bertchunker.integration.stamps import CHUNK_NUMBER, CHUNK_SCORE

_NAME_KEYS = *FILE_KEYS, "url", "doc_id", "document_id", "id"
_CHUNK_KEYS = {*METADATA_FIELDS, *TAG_FIELDS, LAST_PAGE, CHUNK_NUMBER, CHUNK_SCORE, "start_index"}
_CHUNK_KEYS |= {"_id", "pk", "relevance_score"}  # Stores and rerankers add these.
_LONGEST_GAP = 16  # the white space or separator that a splitter drops between two chunks


def identifier(value: object) -> str | None:
    """Return a metadata value as the name of a document, or `None` if it is empty."""
    name = "" if value is None or value != value else str(value)  # A table's empty cell is NaN.
    return name if name.strip() else None


def whole_number(metadata: Mapping[str, Any], key: str) -> int | None:
    """Return an offset or a count. Some stores give floats, and stock splitters -1 if lost."""
    value = metadata.get(key)
    return int(value) if isinstance(value, int | float) and value >= 0 and value % 1 == 0 else None


def find_runs(texts: Sequence[str], metadatas: Sequence[Mapping[str, Any]]) -> list[Hashable]:
    """Find the chunks whose offsets continue each other under one source that is not empty.

    Returns:
        For each chunk, the place in the batch of its run's first chunk, or `None` if it is in none.
    """
    sources = defaultdict(list)
    for place, (text, metadata) in enumerate(zip(texts, metadatas, strict=True)):
        start = whole_number(metadata, "start_index")
        if start is not None and (source := text_of(metadata)):
            sources[source].append(Piece(text, start, place, metadata))
    runs = (run for pieces in sources.values() for run in _runs_of_source(pieces))
    firsts = {piece.document: run[0].document for run in runs for piece in run}
    return list(map(firsts.get, range(len(texts))))


def text_of(metadata: Mapping[str, Any]) -> Hashable:
    """Return what a chunk's offset counts in, or `None` if it names no source.

    That is all that it inherited, since offsets start again in each page, row or section.
    """
    if not any(identifier(metadata.get(key)) for key in _NAME_KEYS):
        return None
    has_cues = str(metadata.get("source")).lower().endswith((".srt", ".vtt"))
    own = {*_CHUNK_KEYS, *PAGE_KEYS, "time" if has_cues else None}
    inherited = (
        item for item in metadata.items() if str(item[0]).rpartition("input_")[2] not in own
    )
    return page_of(metadata), frozenset(map(repr, inherited))


def page_of(metadata: Mapping[str, Any]) -> str | None:
    """Return the page that a chunk's offset counts in, unless its pages were joined."""
    return None if LAST_PAGE in metadata else repr(list(map(metadata.get, PAGE_KEYS)))


def _runs_of_source(spans: list[Piece]) -> list[list[Piece]]:
    ordered = sorted(spans, key=lambda span: span.start)
    if all(_agree(*pair) for pair in pairwise(ordered)):
        return _runs(ordered)
    # Several documents bear this source. Only a splitter's own order can tell them apart.
    runs = _runs(spans)
    return runs if all(run[0].start <= _LONGEST_GAP for run in runs) else []


def _runs(spans: list[Piece]) -> list[list[Piece]]:
    runs = [spans[:1]]
    for before, after in pairwise(spans):
        gap = after.start - before.start - len(before.text)
        if gap > _LONGEST_GAP or not _agree(before, after):
            runs.append([])
        runs[-1].append(after)
    return runs


def _agree(before: Piece, after: Piece) -> bool:
    """Tell whether both can stand in one text, in this order."""
    shared = before.text[after.start - before.start :][: len(after.text)]
    return before.start < after.start and after.text.startswith(shared)
