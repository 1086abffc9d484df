"""Tagging a mixed batch of chunks from many documents, as the frameworks hand them over."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from bertchunker.records import Tags
from bertchunker.tagging.tagger import Tagger, TagsChunks

TITLE_KEYS = "title", "document_title"


class Piece(NamedTuple):
    """A chunk of a batch. `position` orders it in its document, if all of them have one."""

    text: str
    document: Hashable
    position: Any
    title: str | None


def choose_tagger(tagger: Any, keywords: int | None) -> TagsChunks:
    """Return the given tagger, or the default one for that many keywords."""
    if tagger is None:
        return Tagger() if keywords is None else Tagger(top_n=keywords)
    if not isinstance(tagger, TagsChunks):
        raise TypeError(f"tagger must have a `tag` method, which {type(tagger).__name__} lacks")
    if keywords is not None:
        raise ValueError("pass keywords or tagger, not both: the tagger decides how many")
    return tagger


def title_of(metadata: Mapping[str, Any]) -> str | None:
    """Return the title that loaders and extractors leave in metadata."""
    return next((title for title in map(metadata.get, TITLE_KEYS) if isinstance(title, str)), None)


def tag_batch(tagger: TagsChunks, pieces: Sequence[Piece]) -> list[Tags]:
    """Tag each document apart from the others, and answer in the order of the batch."""
    documents = defaultdict(list)
    for index, piece in enumerate(pieces):
        documents[piece.document].append(index)
    tags: dict[int, Tags] = {}
    for indices in documents.values():
        if all(pieces[index].position is not None for index in indices):
            indices.sort(key=lambda index: pieces[index].position)
        found = tagger.tag([pieces[index].text for index in indices], pieces[indices[0]].title)
        tags.update(zip(indices, found, strict=True))
    return [tags[index] for index in range(len(pieces))]


def tag_metadata(tags: Tags, keys: tuple[str, str], as_list: bool) -> dict[str, str | list[str]]:
    """Return keywords and context under `keys`. An empty list is left out: stores refuse it."""
    entries = zip(keys, (list(map(str, tags.keywords)), list(map(str, tags.context))), strict=True)
    if as_list:
        return {key: terms for key, terms in entries if terms}
    return {key: ", ".join(terms) for key, terms in entries}
