"""Cutting a framework's documents, each alone or with a file's pages joined."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, NamedTuple

from bertchunker.chunking.chunker import Chunker
from bertchunker.chunking.rules import UNLIMITED
from bertchunker.contextual import ContextChunk, split_with_context
from bertchunker.integration.metadata import restore_source, title_of
from bertchunker.reading.running import join_texts
from bertchunker.records import Chunk, Source
from bertchunker.text.patterns import roman_value

FILE_KEYS = "source", "file_path", "file_name"
PAGE_KEYS = "page", "page_number", "page_label"

_LABEL = re.compile(r"(?P<prefix>.*?)(?P<digits>\d{1,9})|(?P<roman>[ivxlc]+)", re.IGNORECASE)
_LONGEST_GAP = 4096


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

    def locate(self, chunk: Chunk) -> tuple[int, dict[str, Any]]:
        """Return the index in the batch of a chunk's first page, and where the chunk stands."""
        if chunk.page is None or chunk.last_page is None:
            return self.members[0], {} if chunk.time is None else {"time": chunk.time}
        if not self.numbers:
            return self.members[0], {"page": chunk.page, "last_page": chunk.last_page}
        return self.members[chunk.page - 1], {"last_page": self.numbers[chunk.last_page - 1]}

    def keys(self) -> list[str]:
        """Return the keys that `locate` gives."""
        if self.source.pages:
            return ["last_page"] if self.numbers else ["page", "last_page"]
        return ["time"] if self.source.times else []


def texts_to_cut(
    texts: Sequence[str], metadatas: Sequence[Mapping[str, Any]], join: bool
) -> list[Joined]:
    """Return each document as a text of its own or, with `join`, each file's pages as one.

    Pages are neighbours with one source, consecutive numbers and otherwise equal metadata.
    """
    joined = []
    for run in page_runs(metadatas, join):
        if not join or _number(metadatas[run[0]]) is None:
            joined.append(Joined(run, restore_source(texts[run[0]], metadatas[run[0]])))
        else:
            pages = texts[run.start : run.stop]
            source = join_texts(pages) if len(pages) > 1 else Source(pages[0], pages=(0,))
            joined.append(Joined(run, source, tuple(_number(metadatas[index]) for index in run)))
    return joined


def page_runs(metadatas: Sequence[Mapping[str, Any]], join: bool) -> Iterator[range]:
    """Yield the indices of the documents that make up each text."""
    start = 0
    for stop in range(1, len(metadatas) + 1):
        is_last = not join or stop == len(metadatas)
        if is_last or not _continues(metadatas[start], metadatas[stop - 1], metadatas[stop]):
            yield range(start, stop)
            start = stop


def _page_keys(metadata: Mapping[str, Any]) -> tuple[str, ...]:
    """LlamaIndex's `PyMuPDFReader` has a page's number as its `source`."""
    is_number = "file_path" in metadata and str(metadata.get("source")).isdigit()
    return (*PAGE_KEYS, "source") if is_number and "total_pages" in metadata else PAGE_KEYS


def _number(metadata: Mapping[str, Any]) -> Any:
    numbers = map(metadata.get, _page_keys(metadata))
    return next((number for number in numbers if number is not None), None)


def _continues(first: Mapping[str, Any], last: Mapping[str, Any], page: Mapping[str, Any]) -> bool:
    if not any(str(page.get(key) or "").strip() for key in FILE_KEYS):
        return False
    if _number(last) is None or _number(page) in (None, _number(first)):  # It was loaded twice.
        return False
    (series, count), (next_series, next_count) = _counted(_number(last)), _counted(_number(page))
    # Labels count on, or start again after the front matter and in an appendix: Cover, ii, 3, A-1.
    if next_count != count + 1 and (series == next_series or next_count != 1):
        return False
    try:
        return bool(_others(last) == _others(page))
    except ValueError:  # Arrays have no single answer.
        return False


def _others(metadata: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in metadata.items() if key not in _page_keys(metadata)}


def _counted(number: object) -> tuple[str, int]:
    """Return the series that a page's label belongs to, and its place in that series."""
    label = _LABEL.fullmatch(str(number).strip())
    if not label:
        return str(number), 1  # "Cover"
    if label["digits"]:
        return label["prefix"], int(label["digits"])
    return "roman", roman_value(label["roman"]) or 1


def split_joined(
    chunker: Chunker,
    batch: Sequence[Joined],
    metadatas: Sequence[Mapping[str, Any]],
    reserves: Sequence[int] | None = None,
    *,
    context: bool,
    headings: bool,
    strip: bool = True,
) -> Iterator[list[ContextChunk]]:
    """Yield each text's chunks.

    Args:
        chunker: What cuts them.
        batch: The result of `texts_to_cut`.
        metadatas: The metadata that it was given, which may hold a title for the context.
        reserves: How much of each text's limit to keep free.
        context: Whether chunks get a context.
        headings: Whether the caller reads the chunks' heading paths.
        strip: Whether chunks without context leave out the white space around them.
    """
    sources = [joined.source for joined in batch]
    if context:
        titles = [title_of(metadatas[joined.members[0]]) for joined in batch]
        yield from split_with_context(chunker, sources, titles, reserves)
        return
    results = chunker.split_many(sources, reserves or 0, headings=headings)
    for source, chunks in zip(sources, results, strict=True):
        kept = chunks if strip else _with_white_space(chunker, source.text, chunks)
        yield list(map(ContextChunk, kept, repeat("")))


def _with_white_space(chunker: Chunker, text: str, chunks: list[Chunk]) -> list[Chunk]:
    """Add each gap to the chunk before it, or else to the one after, where the limit allows."""
    widened = []
    covered = 0
    for chunk, following in zip(chunks, [*(c.start for c in chunks[1:]), len(text)], strict=False):
        start = min(chunk.start, covered) if chunk.start - covered <= _LONGEST_GAP else chunk.start
        end = max(chunk.end, following) if following - chunk.end <= _LONGEST_GAP else chunk.end
        spans = [(start, end), (start, chunk.end), (chunk.start, end)]
        for (start, end), size in zip(
            spans, chunker.count(text[a:b] for a, b in spans), strict=True
        ):
            if size <= (chunker.chunk_size or UNLIMITED):
                chunk = replace(chunk, text=text[start:end], start=start, end=end, size=size)
                break
        widened.append(chunk)
        covered = chunk.end
    return widened
