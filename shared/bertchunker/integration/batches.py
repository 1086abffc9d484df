"""A mixed batch of chunks from many documents, as the frameworks hand them over."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from bertchunker.integration.metadata import headings_of, title_of
from bertchunker.records import Chunk, Tags
from bertchunker.tagging.tagger import Tagger, TagsChunks
from bertchunker.text.origins import origin_of
from bertchunker.text.placing import place


class Piece(NamedTuple):
    """A framework's chunk.

    Attributes:
        text: Its text.
        start: What orders it in its document, if that is known: mostly its offset.
        document: What tells its document from all others, or `None` if that is not known.
        metadata: Its metadata.
        chunk: What it was made from, if it comes straight from our splitter.
    """

    text: str
    start: Any
    document: Hashable
    metadata: Mapping[str, Any]
    chunk: Chunk | None = None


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
    if type(tagger).__module__.partition(".")[0] != "bertchunker":  # It may expect strings.
        pieces = [piece._replace(chunk=None) for piece in pieces]
    documents = find_documents(pieces)
    chunks = (as_chunks([pieces[index] for index in indices]) for indices in documents)
    titles = [title_of(pieces[indices[0]].metadata) for indices in documents]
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
        if any(pieces[index].start is None for index in indices)
        else sorted(indices, key=lambda index: pieces[index].start)
        for indices in documents.values()
    ]


def in_batch_order[Result](
    documents: list[list[int]], results: Iterable[Iterable[Result]]
) -> list[Result]:
    """Undo `find_documents`, given a result for each piece of each document."""
    placed = {
        index: result
        for indices, found in zip(documents, results, strict=True)
        for index, result in zip(indices, found, strict=True)
    }
    return [placed[index] for index in range(len(placed))]


def as_chunks(pieces: list[Piece]) -> Sequence[Chunk | str]:
    """Return one document's pieces with all that is known of their layout and headings."""
    own = [piece.chunk for piece in pieces if piece.chunk and origin_of(piece.chunk)]
    is_one_text = len(own) == len(pieces) and len(set(map(origin_of, own))) == 1
    if is_one_text and headings_of(pieces[0].metadata) in (
        (),
        tuple(dict.fromkeys(own[0].headings)),
    ):
        return own
    paths = [headings_of(piece.metadata) for piece in pieces]
    if not any(paths):
        return [piece.text for piece in pieces]
    if not all(isinstance(piece.metadata.get("headings"), str) for piece in pieces):
        # Another splitter has cut at some of the headings, and the texts may hold more.
        runs = groupby(zip(paths, pieces, strict=True), lambda pair: pair[0])
        sections = place([[piece.text for _, piece in run] for _, run in runs])
        inner = (path for section in sections for path in section.paths)
        paths = [tuple(dict.fromkeys(outer + next(inner))) for outer in paths]
    return [Chunk(p.text, 0, len(p.text), 0, 1.0, at) for p, at in zip(pieces, paths, strict=True)]
