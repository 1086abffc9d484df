"""The ids of stored chunks, and the stamp that tells which version of a document one is of."""

import re
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

DOCUMENT_ID, TEXT_ID = "document_id", "text_id"
CHUNK_NUMBER, CHUNK_SCORE = "chunk_number", "chunk_score"

_NAMESPACE = uuid.UUID("9f1d3c52-6a47-4b0e-8d35-2c7e5b91a6f4")
_DIGITS = 7
_NUMBERED = re.compile(r"[\da-f-]{29}(0[\da-f]{6})")
_STAMP = re.compile(r"([\da-f-]{36}):(\w+):(\d+):(\w*):\d+")


def stable_id(*key: object) -> str:
    """Return the same UUID for the same key. Some stores take no other kind of id."""
    return str(uuid.uuid5(_NAMESPACE, ascii(key)))


def nth_id(sibling: str, number: int) -> str:
    """Return the id of a document's chunk, given that of any other. Its number ends it."""
    return f"{sibling[:-_DIGITS]}{number:0{_DIGITS}x}"


def ids_around(chunk_id: str, reach: int) -> list[str]:
    """Return the ids that the chunks on both sides of one would have."""
    if not (found := _NUMBERED.fullmatch(chunk_id)):
        return []
    number = int(found[1], 16)
    return [nth_id(chunk_id, n) for n in range(max(0, number - reach), number + reach + 1)]


class Stamp(NamedTuple):
    """What all chunks of one version of a document have in their `text_id`.

    Attributes:
        head: The id of its first chunk, which is written last.
        version: A hash of the document, and of all that decides its chunks and vectors.
        length: How many chunks it has.
        file: A hash of its absolute path, if a loader read it.
    """

    head: str
    version: str
    length: int
    file: str

    @staticmethod
    def of(metadata: Mapping[str, Any]) -> Stamp | None:
        """Read a chunk's stamp. One that release 0.2.0 stored has none."""
        found = _STAMP.fullmatch(str(metadata.get(TEXT_ID)))
        return Stamp(found[1], found[2], int(found[3]), found[4]) if found else None

    def text_id(self, text: int = 0) -> str:
        """Return the id of one of the document's texts, such as a page, in which offsets count."""
        return ":".join(map(str, (*self, text)))
