"""A mixed batch of chunks from many documents, as the frameworks hand them over."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

from bertchunker.integration.metadata import headings_of, title_of
from bertchunker.records import Chunk, Tags
from bertchunker.tagging.tagger import Tagger, TagsChunks
from bertchunker.text.placing import find_paths

_Result = TypeVar("_Result")


class Piece(NamedTuple):
    """A chunk of a batch.

    Attributes:
        text: Its text.
        document: What tells its document from all others, or `None` if that is not known.
        position: What orders it in its document, if all of them have one.
        title: Its document's title.
        headings: Its heading path, as far as its metadata tells.
        has_whole_path: Whether that path is ours, which the text can add nothing to.
    """

    text: str
    document: Hashable
    position: Any
    title: str | None
    headings: tuple[str, ...]
    has_whole_path: bool

    @classmethod
    def of(
        cls, text: str, document: Hashable, position: Any, metadata: Mapping[str, Any]
    ) -> "Piece":
        """Describe a chunk, with what its metadata tells."""
        is_whole = isinstance(metadata.get("headings"), str)
        return cls(text, document, position, title_of(metadata), headings_of(metadata), is_whole)


def choose_tagger(tagger: Any, keywords: int | None) -> TagsChunks:
    """Return the given tagger, or the default one for that many keywords."""
    if tagger is None:
        return Tagger() if keywords is None else Tagger(top_n=keywords)
    if not isinstance(tagger, TagsChunks):
        raise TypeError(f"tagger must have a `tag` method, which {type(tagger).__name__} lacks")
    if keywords is not None:
        raise ValueError("pass keywords or tagger, not both: the tagger decides how many")
    return tagger


def tag_batch(tagger: TagsChunks, pieces: Sequence[Piece]) -> list[Tags]:
    """Tag each document apart from the others, and answer in the order of the batch."""
    documents = find_documents(pieces)
    chunks = (_as_chunks([pieces[index] for index in indices]) for indices in documents)
    titles = [pieces[indices[0]].title for indices in documents]
    return in_batch_order(documents, tag_documents(tagger, chunks, titles))


def tag_documents(
    tagger: TagsChunks, documents: Iterable[Sequence[Chunk | str]], titles: Iterable[str | None]
) -> Iterator[list[Tags]]:
    """Return each document's tags, lazily: in batches, unless the tagger has its own `tag`."""
    if isinstance(tagger, Tagger) and type(tagger).tag is Tagger.tag:
        return tagger.tag_many(documents, titles)
    return map(tagger.tag, documents, titles)


def find_documents(pieces: Sequence[Piece]) -> list[list[int]]:
    """Return the indices of each document's pieces, in reading order."""
    documents = defaultdict(list)
    for index, piece in enumerate(pieces):
        documents[index if piece.document is None else (piece.document,)].append(index)
    return [
        indices
        if any(pieces[index].position is None for index in indices)
        else sorted(indices, key=lambda index: pieces[index].position)
        for indices in documents.values()
    ]


def in_batch_order(
    documents: list[list[int]], results: Iterable[Iterable[_Result]]
) -> list[_Result]:
    """Undo `find_documents`, given a result for each piece of each document."""
    placed = {
        index: result
        for indices, found in zip(documents, results, strict=True)
        for index, result in zip(indices, found, strict=True)
    }
    return [placed[index] for index in range(len(placed))]


def with_paths(pieces: list[Piece]) -> list[Piece]:
    """Complete the heading paths of one document's pieces with the headings in their texts."""
    if all(piece.has_whole_path for piece in pieces):
        return pieces
    sections = [list(section) for _, section in groupby(pieces, lambda piece: piece.headings)]
    return [
        piece._replace(headings=tuple(dict.fromkeys(piece.headings + path)))
        for section in sections
        for piece, path in zip(section, find_paths([each.text for each in section]), strict=True)
    ]


def _as_chunks(pieces: list[Piece]) -> Sequence[Chunk | str]:
    """Return bare texts, in which the tagger looks for headings, unless metadata has some."""
    if not any(piece.headings for piece in pieces):
        return [piece.text for piece in pieces]
    return [Chunk(p.text, 0, len(p.text), 0, 1.0, p.headings) for p in with_paths(pieces)]
