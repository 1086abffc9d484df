"""What we read from a document's metadata, and what we write into a chunk's."""

import copy
import dataclasses
import json
import os
import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from bertchunker.records import Chunk, Source, Tags
from bertchunker.retrieval.passages import space_before
from bertchunker.support.fingerprints import short_hash
from bertchunker.text.table_headers import table_headers
from bertchunker.text.titles import is_real_title

CHUNK_FIELDS = "text", "start", "end", "size", "score", "headings"
TAG_FIELDS = tuple(field.name for field in dataclasses.fields(Tags))
# The frameworks have their own places for a chunk's text and start.
METADATA_FIELDS = *CHUNK_FIELDS[2:], "space_before", "table_header"
JOINING_FIELDS = "headings", "space_before", "table_header"
TITLE_KEYS = "title", "document_title"
LAST_PAGE = "last_page"
PATH_SEPARATOR = " > "

_HEADING_KEY = re.compile(r"(?:h|header|heading)[ _-]?([1-6])", re.IGNORECASE)
_SECTION_KEYS = "chapter", "section", "subsection", "subsubsection"
_IMMUTABLE = frozenset([str, int, float, bool, type(None)])
LAYOUT = "bertchunker_layout"


def check_fields(fields: Collection[str]) -> tuple[str, ...]:
    """Raise a `ValueError` unless all are among `METADATA_FIELDS`."""
    if isinstance(fields, str) or not set(fields) <= set(METADATA_FIELDS):
        raise ValueError(f"metadata_fields must be a list out of {METADATA_FIELDS}, not {fields!r}")
    return tuple(fields)


def chunk_metadata(chunks: list[Chunk], text: str, fields: Collection[str]) -> list[dict[str, Any]]:
    """Return the chosen fields of each chunk of `text`, as scalars that any store accepts."""
    rows: list[dict[str, Any]] = [{} for _ in chunks]
    for field in fields:
        for row, value in zip(rows, _column(chunks, text, field), strict=True):
            row[field] = value
    return rows


def tag_metadata(tags: Tags, keys: Sequence[str], as_list: bool) -> dict[str, str | list[str]]:
    """Return keywords and context under `keys`. An empty list is left out: stores refuse it."""
    entries = zip(keys, (list(map(str, tags.keywords)), list(map(str, tags.context))), strict=True)
    if as_list:
        return {key: terms for key, terms in entries if terms}
    return {key: ", ".join(terms) for key, terms in entries}


def input_names(names: Collection[str], ours: Collection[str]) -> dict[str, str]:
    """Return a free name that starts with `input_` for each of the user's names that we need."""
    moved = {}
    for name in ours:
        if name in names:
            moved[name] = name
            while moved[name] in names:
                moved[name] = f"input_{moved[name]}"
    return moved


def make_room(
    metadata: Mapping[str, Any], ours: Collection[str], replaced: Collection[str] = ()
) -> dict[str, Any]:
    """Return the metadata without the keys `ours`: those in `replaced` go, and the rest move."""
    kept = {key: value for key, value in metadata.items() if key not in replaced}
    moved = input_names(kept, ours)
    return {moved.get(key, key): value for key, value in kept.items()} if moved else kept


def copy_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    """Return a deep copy, quickly where the values are scalars."""
    is_flat = _IMMUTABLE.issuperset(map(type, metadata.values()))
    return metadata.copy() if is_flat else copy.deepcopy(metadata)


def title_of(metadata: Mapping[str, Any]) -> str | None:
    """Return the title that loaders and extractors leave, unless it is a file name or an id."""
    titles = (title for title in map(metadata.get, TITLE_KEYS) if isinstance(title, str))
    return next(filter(is_real_title, titles), None)


def headings_of(metadata: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the heading path that our splitters, or those that cut at headers, have left."""
    levels = []
    for key, value in metadata.items():
        if isinstance(key, str) and isinstance(value, str) and value.strip():
            if numbered := _HEADING_KEY.fullmatch(key):
                levels.append((int(numbered[1]), value))
            elif key.lower() in _SECTION_KEYS:
                levels.append((_SECTION_KEYS.index(key.lower()) + 1, value))
    path = metadata.get("headings")
    ours = filter(None, path.split(PATH_SEPARATOR)) if isinstance(path, str) else ()
    return tuple(dict.fromkeys([*(heading for _, heading in sorted(levels)), *ours]))


def _column(chunks: list[Chunk], text: str, field: str) -> list[Any]:
    if field == "headings":
        return [PATH_SEPARATOR.join(chunk.headings) for chunk in chunks]
    if field == "space_before":
        return [space_before(text, chunk.start) for chunk in chunks]
    return table_headers(chunks) if field == "table_header" else [getattr(c, field) for c in chunks]


def file_mark(name: str) -> str:
    """Return what tells a file from one of the same name in another working folder."""
    return short_hash(os.path.abspath(name))  # noqa: PTH100


def source_metadata(name: str, source: Source) -> dict[str, Any]:
    """Return the metadata of a file's document. All of its values are strings."""
    layout = {name: getattr(source, name) for name in ("format", "pages", "times")}
    layout |= {"file": file_mark(name), "text": short_hash(source.text)}
    titled = {"title": source.title} if source.title else {}
    return {"source": name, **titled, LAYOUT: json.dumps(layout)}


def file_of(metadata: Mapping[str, Any]) -> str:
    """Return the mark of the file that a loader read a document from, if one did."""
    return str(json.loads(metadata[LAYOUT])["file"]) if metadata.get(LAYOUT) else ""


def restore_source(text: str, metadata: Mapping[str, Any]) -> Source:
    """Undo `source_metadata`. The title stays in the metadata, where the user may hide it."""
    if not metadata.get(LAYOUT):
        return Source(text)
    layout = json.loads(metadata[LAYOUT])
    pages, times = tuple(layout["pages"]), tuple(map(tuple, layout["times"]))
    if (pages or times) and layout["text"] != short_hash(text):
        message = "its text was changed after loading, so its chunks get no page or time"
        warnings.warn(f"{metadata.get('source')}: {message}", stacklevel=2)
        pages = times = ()
    return Source(text, pages=pages, times=times, format=layout["format"])
