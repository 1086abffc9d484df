"""From a framework's search results to passages, with neighbours from the store."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bertchunker.integration.batches import Piece
from bertchunker.integration.identity import text_of
from bertchunker.integration.metadata import LAST_PAGE, copy_metadata
from bertchunker.integration.stamps import CHUNK_SCORE, Stamp, ids_around
from bertchunker.retrieval.passages import Hit, Passage, choose, reaches_of
from bertchunker.text.counters import TokenizerLike
from bertchunker.text.table_headers import header_rows

_WORD = re.compile(r"\w+")


class Result(NamedTuple):
    """A chunk from a store, with its id there and its document's name, if they are known."""

    piece: Piece
    id: str | None
    name: str | None


@dataclass(frozen=True)
class Joiner[Item]:
    """Joins one framework's hits.

    Attributes:
        describe: Reads a chunk.
        build: Makes a passage, given all chunks: its `hits` are places among those.
        text_of: Gives what the budget counts of one.
        fetch: Looks chunks up by their ids, in one call.
        filters: The filter of the search. A neighbour must equal a hit in all that it names.
    """

    describe: Callable[[Item], Result]
    build: Callable[[Passage, Sequence[Item]], Item]
    text_of: Callable[[Item], str]
    fetch: Callable[[list[str]], Sequence[Item]] | None
    filters: Sequence[object]

    def join(
        self, hits: Sequence[Item], budget: int | None, tokenizer: TokenizerLike
    ) -> list[Item]:
        """Return the passages of hits that come best first."""
        pool, count = list(hits), len(hits)
        if self.fetch and pool:
            found = list(map(self.describe, pool))
            reaches = reaches_of([_as_hit(each.piece) for each in found], budget, tokenizer)
            fetched = self.fetch(_wanted(found, reaches))
            near = list(map(self.describe, fetched))
            pool = [pool[place] for place in _of_one_version(found, near)]
            allowed, count = set(map(self._filtered, found)), len(pool)
            pool += [n for n, r in zip(fetched, near, strict=True) if self._filtered(r) in allowed]
        chunks = [_as_hit(self.describe(each).piece) for each in pool]
        passages = choose(
            chunks, count, budget, tokenizer, lambda each: self.text_of(self.build(each, pool))
        )
        return [self.build(passage, pool) for passage in passages]

    @cached_property
    def _filter_words(self) -> set[str]:
        return set(_WORD.findall(repr(self.filters)))

    def _filtered(self, result: Result) -> Hashable:
        """Describe a chunk's text, and what the filter may have looked at."""
        metadata, named = result.piece.metadata, self._filter_words
        keys = [key for key in metadata if named.issuperset(_WORD.findall(str(key)))]
        is_opaque = any(map(callable, self.filters))
        keys += ["page", "page_label"] if is_opaque else []
        values = frozenset(repr((key, metadata.get(key))) for key in keys)
        return result.piece.document, values, text_of(metadata) if is_opaque else None


def passage_metadata(members: Sequence[Piece]) -> dict[str, Any]:
    """Return the metadata of a passage's first chunk, with the end and last page of its last."""
    first, last = members[0], max(members, key=lambda each: (each.start or 0) + len(each.text))
    ending = {key: last.metadata[key] for key in ("end", LAST_PAGE) if key in last.metadata}
    metadata = copy_metadata({**first.metadata, **ending})
    if any(each.metadata.get("size") != first.metadata.get("size") for each in members):
        metadata.pop("size", None)  # It was a chunk's.
    return metadata


def without_header(context: str, passage: Passage) -> str:
    """Return a chunk's context without the table's header that its passage opens with."""
    for row in reversed(header_rows(passage.table_header)):
        context = context.removesuffix(row).removesuffix(", ")
    return context


def _as_hit(piece: Piece) -> Hit:
    if piece.start is None:
        return Hit(piece.text, 0, None)
    metadata: Mapping[str, Any] = piece.metadata
    space, path, header = (
        value if isinstance(value := metadata.get(key), str) else None
        for key in ("space_before", "headings", "table_header")
    )
    headings = tuple(path.rsplit(" > ", 1)) if path else ()
    score = float(metadata.get(CHUNK_SCORE, 1))
    return Hit(
        piece.text, piece.start, piece.document, headings, None, None, space, score, header or ""
    )


def _wanted(found: list[Result], reaches: list[int]) -> list[str]:
    """Return the ids of the hits' neighbours, and of the heads that show a version to be whole."""
    stamps = filter(None, (Stamp.of(each.piece.metadata) for each in found))
    ids = {stamp.head for stamp in stamps}
    for each, reach in zip(found, reaches, strict=True):
        if each.id and CHUNK_SCORE in each.piece.metadata:
            ids.update(ids_around(each.id, reach))
    return sorted(ids - {each.id for each in found})


def _of_one_version(found: list[Result], near: list[Result]) -> list[int]:
    """Return the places of the hits, but not of a version that is being written or deleted."""
    stamps = [Stamp.of(each.piece.metadata) for each in (*found, *near)]
    # What release 0.2.0 stored has no stamp, and is deleted only once the new version is whole.
    worth: dict[Stamp | None, int] = defaultdict(int, {None: 1})
    for place, (each, stamp) in enumerate(zip((*found, *near), stamps, strict=True)):
        if stamp and each.id == stamp.head:
            worth[stamp] = max(worth[stamp], 3 if place < len(found) else 2)
    best: dict[str | None, Stamp | None] = {}
    for each, stamp in zip(found, stamps, strict=False):
        if worth[stamp] > worth[best.setdefault(each.name, stamp)]:
            best[each.name] = stamp
    return [n for n, each in enumerate(found) if not each.name or best[each.name] == stamps[n]]
