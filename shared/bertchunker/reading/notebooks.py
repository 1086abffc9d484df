"""Jupyter notebooks as Markdown."""

import json
import re
from collections.abc import Iterator
from typing import Any

from bertchunker.reading.writing import fenced, true_title
from bertchunker.records import Source

_PAYLOAD = re.compile(r"data:[\w/+.-]+;base64,[\w+/=]*")
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_OBJECT = re.compile(r"\[?<(?:Figure size |Axes|[\w.]+ (?:object|at 0x))[^<>]*>\]?")


def read_notebook(text: str) -> Source:
    """Convert a notebook's Markdown and code cells, with the outputs that are plain text."""
    try:
        notebook = json.loads(text)
        about = notebook.get("metadata", {})
        language = about.get("language_info", {}).get("name", "")
        blocks = [block for cell in notebook["cells"] for block in _blocks(cell, language)]
        return Source(_PAYLOAD.sub("", "\n\n".join(blocks)), true_title(about.get("title")))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"it is damaged, or no notebook of format 4 ({error})") from None


def _blocks(cell: dict[str, Any], language: str) -> Iterator[str]:
    if source := "".join(cell["source"]).strip("\n").rstrip():
        kind = cell["cell_type"]
        yield source if kind == "markdown" else fenced(source, language if kind == "code" else "")
    outputs = [each for each in cell.get("outputs", ()) if each.get("name") != "stderr"]
    for output in outputs:
        data = output.get("data", {})
        shown = "".join(output.get("text") or data.get("text/plain", "")).strip("\n")
        if markdown := "".join(data.get("text/markdown", "")):
            yield markdown
        elif shown and not _OBJECT.fullmatch(shown):
            lines = _COLOUR.sub("", shown).split("\n")  # A progress bar writes over its line.
            yield fenced("\n".join(line.rstrip().rpartition("\r")[2] for line in lines))
