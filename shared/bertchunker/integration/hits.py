"""Joining a framework's search results into passages, with their metadata."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from bertchunker.integration.metadata import LAST_PAGE, copy_metadata
from bertchunker.retrieval import Hit, Passage, join_hits
from bertchunker.text.counters import TokenizerLike, as_counter


class Found(NamedTuple):
    """A search result.

    Attributes:
        text: The chunk's text.
        start: Its offset, or `None` if it has none.
        document: What tells the text that the offset counts in from all others, or `None`.
        metadata: The chunk's metadata.
        gap: How far before it the chunk before ends, if that is known.
        context: What followed its text. A passage ends with that of its first chunk.
    """

    text: str
    start: int | None
    document: Hashable
    metadata: Mapping[str, Any]
    gap: int | None = None
    context: str = ""


def join_found(
    results: Sequence[Found], budget: int | None, tokenizer: TokenizerLike
) -> list[tuple[Passage, dict[str, Any]]]:
    """Join results, which come best first, and give each passage its metadata."""
    hits = list(map(_as_hit, results))
    while True:
        passages = [
            replace(passage, text=passage.text + results[passage.hits[0]].context)
            for passage in join_hits(hits, budget, tokenizer)
        ]
        if (
            budget is None
            or as_counter(tokenizer).count([p.text for p in passages]).sum() <= budget
        ):
            return [(p, _metadata([results[place] for place in p.hits])) for p in passages]
        hits = hits[: sum(len(passage.hits) for passage in passages) - 1]


def _as_hit(found: Found) -> Hit:
    if found.start is None:
        return Hit(found.text, 0, None)
    space = found.metadata.get("space_before")
    if not isinstance(space, str):
        space = None if found.gap is None else "\n" * found.gap
    return Hit(found.text, found.start, found.document, space_before=space)


def _metadata(results: list[Found]) -> dict[str, Any]:
    """Return the metadata of the first chunk, with the end and the last page of the last."""
    first, last = results[0], max(results, key=lambda each: (each.start or 0) + len(each.text))
    ending = {key: last.metadata[key] for key in ("end", LAST_PAGE) if key in last.metadata}
    metadata = copy_metadata({**first.metadata, **ending})
    if any(each.metadata.get("size") != first.metadata.get("size") for each in results):
        metadata.pop("size", None)  # It was a chunk's.
    return metadata
