"""Joining the chunks that a search finds into passages."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from bertchunker.records import Chunk
from bertchunker.support.checks import check_count
from bertchunker.text.counters import TokenizerLike, as_counter

_BLANK_LINE = 2  # A gap this short has no room for a chunk and the white space around it.


@dataclass(frozen=True, slots=True)
class Hit:
    """A chunk that a search found.

    Attributes:
        text: Its text, as it stands in its document.
        start: The offset of that text there.
        source: What tells its document from all others. With `None` or `""`, it joins nothing.
        headings: Its heading path.
        page: The page that it starts on.
        last_page: The page that it ends on, if that is known.
        space_before: The white space between it and the chunk before. With `None`, hits touch
            across a gap of up to two characters, and line feeds fill it.
    """

    text: str
    start: int
    source: Hashable
    headings: tuple[str, ...] = ()
    page: int | str | None = None
    last_page: int | str | None = None
    space_before: str | None = None

    @classmethod
    def of(cls, chunk: Chunk, source: Hashable, text: str, pages: Sequence[int] = ()) -> "Hit":
        """Describe a chunk of the document `text`, whose `pages` start at these offsets."""
        gap = chunk.start
        while gap and text[gap - 1].isspace():
            gap -= 1
        first, last = (bisect_right(pages, at) or None for at in (chunk.start, chunk.end - 1))
        space = text[gap : chunk.start]
        return cls(chunk.text, chunk.start, source, chunk.headings, first, last, space)


@dataclass(frozen=True, slots=True)
class Passage:
    """Hits that touch or overlap in one document, as one text.

    Attributes:
        text: The document from `start` to `end`.
        start: The offset of its first character.
        end: The offset after its last.
        source: That of its hits.
        headings: The heading path where it starts.
        page: The page that it starts on.
        last_page: The page that it ends on.
        hits: The places of its hits in the list that was joined, in reading order. The least is
            its best hit.
    """

    text: str
    start: int
    end: int
    source: Hashable
    headings: tuple[str, ...]
    page: int | str | None
    last_page: int | str | None
    hits: tuple[int, ...]


def join_hits(
    hits: Iterable[Hit], budget: int | None = None, tokenizer: TokenizerLike = None
) -> list[Passage]:
    """Join hits that touch or overlap in one document, in reading order and with no word twice.

    Args:
        hits: What a search found, best first.
        budget: The most tokens in all the passages together. Hits are taken, best first, until
            the next one would pass it.
        tokenizer: What counts the budget, as for `Chunker`.

    Returns:
        The passages, ranked by their best hit.

    Raises:
        ValueError: `budget` is under 1.
    """
    ranked = list(hits)
    if budget is None:
        return _join(ranked)
    check_count("budget", budget, 1)
    counter = as_counter(tokenizer)

    def size(count: int) -> int:
        return int(counter.count([passage.text for passage in _join(ranked[:count])]).sum())

    return _join(ranked[: bisect_right(range(1, len(ranked) + 1), budget, key=size)])


def _join(hits: Sequence[Hit]) -> list[Passage]:
    documents = defaultdict(list)
    for rank, hit in sorted(enumerate(hits), key=lambda entry: entry[1].start):
        documents[rank if hit.source in (None, "") else (hit.source,)].append(rank)
    passages = (passage for ranks in documents.values() for passage in _passages(hits, ranks))
    return sorted(passages, key=lambda passage: min(passage.hits))


def _passages(hits: Sequence[Hit], ranks: list[int]) -> Iterator[Passage]:
    """Join one document's hits, whose ranks are given in reading order."""
    position = 0
    while position < len(ranks):
        first = last = hits[ranks[position]]
        parts = [first.text]
        for following in range(position + 1, len(ranks)):
            hit = hits[ranks[following]]
            if (part := _continuation(last, hit)) is None:
                break
            parts.append(part)
            last = hit if part else last
        text, joined = "".join(parts), tuple(ranks[position : position + len(parts)])
        pages = first.page, last.page if last.last_page is None else last.last_page
        end = first.start + len(text)
        yield Passage(text, first.start, end, first.source, first.headings, *pages, joined)
        position += len(parts)


def _continuation(last: Hit, hit: Hit) -> str | None:
    """Return what `hit` adds after `last`, or `None` if it does not continue it."""
    gap = hit.start - last.start - len(last.text)
    if gap <= 0:
        shared = last.text[hit.start - last.start :][: len(hit.text)]
        # Texts that disagree are of two versions of the document.
        return hit.text[len(shared) :] if hit.text.startswith(shared) else None
    space = "\n" * _BLANK_LINE if hit.space_before is None else hit.space_before
    return space[-gap:] + hit.text if gap <= len(space) else None
