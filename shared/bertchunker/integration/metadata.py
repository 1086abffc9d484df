"""What we read from a document's metadata, and what we write into a chunk's."""

import copy
import dataclasses
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from bertchunker.records import Chunk, Tags
from bertchunker.retrieval import Hit
from bertchunker.text.titles import is_real_title

CHUNK_FIELDS = "text", "start", "end", "size", "score", "headings"
TAG_FIELDS = tuple(field.name for field in dataclasses.fields(Tags))
# The frameworks have their own places for a chunk's text and start.
METADATA_FIELDS = (
    *(name for name in CHUNK_FIELDS if name not in ("text", "start")),
    "space_before",
)
TITLE_KEYS = "title", "document_title"
LAST_PAGE = "last_page"
PATH_SEPARATOR = " > "

_HEADING_KEY = re.compile(r"(?:h|header|heading)[ _-]?([1-6])", re.IGNORECASE)
_SECTION_KEYS = "chapter", "section", "subsection", "subsubsection"
_IMMUTABLE = frozenset([str, int, float, bool, type(None)])


def check_fields(fields: Collection[str]) -> tuple[str, ...]:
    """Raise a `ValueError` unless all are among `METADATA_FIELDS`."""
    if isinstance(fields, str) or not set(fields) <= set(METADATA_FIELDS):
        raise ValueError(f"metadata_fields must be a list out of {METADATA_FIELDS}, not {fields!r}")
    return tuple(fields)


def chunk_metadata(chunk: Chunk, text: str, fields: Collection[str]) -> dict[str, Any]:
    """Return the chosen fields of a chunk of `text`, as scalars that any vector store accepts."""
    return {field: _field(chunk, text, field) for field in fields}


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


def added_keys(fields: Collection[str], joined: bool) -> list[str]:
    """Return the keys that a splitter writes, given its fields and whether the text has pages."""
    return [*fields, LAST_PAGE] if joined else list(fields)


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


def _field(chunk: Chunk, text: str, field: str) -> str | int | float:
    if field == "headings":
        return PATH_SEPARATOR.join(chunk.headings)
    if field == "space_before":
        return Hit.of(chunk, None, text).space_before or ""
    value: int | float = getattr(chunk, field)
    return value
