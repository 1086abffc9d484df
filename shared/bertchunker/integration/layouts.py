"""What `read` knows of a file, as metadata that travels from a loader to a splitter."""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

from bertchunker.records import Source
from bertchunker.support.fingerprints import short_hash

LAYOUT = "bertchunker_layout"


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
