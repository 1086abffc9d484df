"""Joining the chunks that a search finds, and their neighbours, into passages."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from bertchunker.records import Chunk, Source, _Traced
from bertchunker.support.checks import check_count
from bertchunker.text.counters import TokenizerLike, as_counter
from bertchunker.text.origins import Origin, origin_of
from bertchunker.text.table_headers import table_headers

_BLANK_LINE = 2  # A gap this short has no room for a chunk and the white space around it.
# Chosen on the dev sets. An answer is mostly within its hit, but one that is not may run far.
_FIRST_STEP, _FIRST_STEP_IN_TABLE, _LATER_STEP = 0.2, 0.5, 0.85
_FARTHEST = 40  # chunks
_LEAST_HITS, _TOKENS_PER_HIT = 20, 50


@dataclass(frozen=True, slots=True)
class Hit(_Traced):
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
        score: That of its chunk. No passage grows across a cut whose score is 1.
        table_header: The header of the table that it starts in the middle of.
    """

    text: str
    start: int
    source: Hashable
    headings: tuple[str, ...] = ()
    page: int | str | None = None
    last_page: int | str | None = None
    space_before: str | None = None
    score: float = 1.0
    table_header: str = ""

    @classmethod
    def of(
        cls, chunk: Chunk, source: Hashable, text: str | None = None, pages: Sequence[int] = ()
    ) -> Hit:
        """Describe a chunk. One that comes straight from a `Chunker` brings its neighbours along.

        Args:
            chunk: The chunk.
            source: What tells its document from all others.
            text: That document's text, for a chunk that has been copied or stored.
            pages: The offsets at which its pages start, if it was cut from a bare string.
        """
        origin = origin_of(chunk)
        if origin and pages and not origin.source.pages:
            origin = replace(origin, source=replace(origin.source, pages=tuple(pages)))
        whole = origin.source if origin else Source(text or "", pages=tuple(pages))
        where = whole.locate(chunk.start, chunk.end)
        first, last = where.get("page", chunk.page), where.get("last_page", chunk.last_page)
        space = space_before(whole.text, chunk.start) if whole.text else None
        known = first, last, space, chunk.score, table_headers([chunk])[0]
        hit = cls(chunk.text, chunk.start, source, chunk.headings, *known)
        object.__setattr__(hit, "_origin", origin)
        return hit


@dataclass(frozen=True, slots=True)
class Passage:
    """Chunks that touch or overlap in one document, as one text.

    Attributes:
        text: The document from `start` to `end`, under its `table_header` if it has one.
        start: The offset of its first character.
        end: The offset after its last.
        source: That of its hits.
        headings: The heading path where it starts.
        page: The page that it starts on.
        last_page: The page that it ends on.
        hits: The places of its hits in the list that was joined, in reading order. The least is
            its best hit.
        table_header: The header of the table that it starts in the middle of.
    """

    text: str
    start: int
    end: int
    source: Hashable
    headings: tuple[str, ...]
    page: int | str | None
    last_page: int | str | None
    hits: tuple[int, ...]
    table_header: str = ""


def join_hits(
    hits: Iterable[Hit],
    budget: int | None = None,
    tokenizer: TokenizerLike = None,
    *,
    neighbours: Iterable[Hit] | None = None,
) -> list[Passage]:
    """Grow hits into passages, in reading order and with no word twice.

    Args:
        hits: What a search found, best first.
        budget: The most tokens in all the passages together. Chunks are taken, the most promising
            first, until the next would pass it. Without one, every hit is returned.
        tokenizer: What counts the budget, as for `Chunker`.
        neighbours: Other chunks that passages may take in. By default, those that `Hit.of` knows
            of. With `()`, passages have hits alone.

    Returns:
        The passages, ranked by their best hit.

    Raises:
        ValueError: `budget` is under 1.
    """
    ranked = list(hits)
    if neighbours is None:
        neighbours = _known_neighbours(ranked, reaches_of(ranked, budget, tokenizer))
    return [
        replace(passage, hits=tuple(place for place in passage.hits if place < len(ranked)))
        for passage in choose([*ranked, *neighbours], len(ranked), budget, tokenizer)
    ]


def space_before(text: str, start: int) -> str:
    """Return the white space that ends at an offset."""
    gap = start
    while gap and text[gap - 1].isspace():
        gap -= 1
    return text[gap:start]


def reaches_of(hits: Sequence[Hit], budget: int | None, tokenizer: TokenizerLike) -> list[int]:
    """Return how many chunks on either side of each hit may end up in a passage."""
    if budget is None:
        return reaches(len(hits), len(hits))
    check_count("budget", budget, 1)
    total = int(as_counter(tokenizer).count([hit.text for hit in hits]).sum())
    return reaches(len(hits), budget * len(hits) / max(1, total))


def _known_neighbours(hits: list[Hit], reach: list[int]) -> Iterator[Hit]:
    numbers: dict[tuple[Origin, Hashable], set[int]] = defaultdict(set)
    for hit, most in zip(hits, reach, strict=True):
        if origin := origin_of(hit):
            at = bisect_right(origin.cuts, hit.start, key=lambda cut: cut[0]) - 1
            near = range(len(origin.cuts))[max(0, at - most) : at + most + 1]
            numbers[origin, hit.source].update(near)
    for (origin, source), own in numbers.items():
        yield from (Hit.of(origin.chunk(number), source) for number in own)


def choose(
    pool: Sequence[Hit],
    count: int,
    budget: int | None,
    tokenizer: TokenizerLike,
    render: Callable[[Passage], str] = lambda passage: passage.text,
) -> list[Passage]:
    """Return the best passages of `count` ranked hits and, after them in `pool`, their neighbours.

    A passage's `hits` are places in `pool`. The budget counts the text that `render` gives it.
    """
    weighed = sorted(_weigh(pool, count), key=lambda entry: (-entry[0], entry[1]))

    def join(taken: int) -> list[Passage]:
        places = [place for _, twins in weighed[:taken] for place in twins]
        return [passage for passage in _join(pool, places) if min(passage.hits) < count]

    if budget is None:
        return join(sum(weight >= 1 / max(1, count) for weight, _ in weighed))
    check_count("budget", budget, 1)
    counter = as_counter(tokenizer)
    sizes: dict[Passage, int] = {}

    def size(taken: int) -> int:
        joined = join(taken)
        new = [passage for passage in joined if passage not in sizes]
        sizes.update(zip(new, counter.count(list(map(render, new))).tolist(), strict=True))
        return sum(map(sizes.__getitem__, joined))

    passages = join(bisect_right(range(1, len(weighed) + 1), budget, key=size))
    if not passages and any(hit.table_header for hit in pool):  # Rows alone are better than none.
        bare = [replace(hit, table_header="") for hit in pool]
        return choose(bare, count, budget, counter, render)
    return passages


def _by_document(pool: Sequence[Hit], places: Iterable[int]) -> Iterable[list[int]]:
    documents = defaultdict(list)
    for place in sorted(places, key=lambda place: (pool[place].start, pool[place].text)):
        source = pool[place].source
        documents[place if source in (None, "") else (source,)].append(place)
    return documents.values()


def _weigh(pool: Sequence[Hit], count: int) -> Iterator[tuple[float, list[int]]]:
    """Yield the weight of each distinct chunk that has any, with its places in the pool."""
    for places in _by_document(pool, range(len(pool))):
        chunks = [
            list(twins) for _, twins in groupby(places, lambda n: (pool[n].start, pool[n].text))
        ]
        own = [1 / (twins[0] + 1) if twins[0] < count else 0.0 for twins in chunks]
        cuts = [_cut(pool[a[0]], pool[b[0]]) for a, b in pairwise(chunks)]
        yield from (entry for entry in zip(spread(own, cuts), chunks, strict=True) if entry[0])


def _cut(before: Hit, after: Hit) -> tuple[float, bool]:
    opening = after.text.partition("\n")[0].strip("# \r")
    at_heading = before.headings != after.headings or opening in after.headings[-1:]
    is_closed = at_heading or _continuation(before, after) is None
    return 1.0 if is_closed else after.score, bool(after.table_header)


def _join(pool: Sequence[Hit], places: list[int]) -> list[Passage]:
    passages = (each for own in _by_document(pool, places) for each in _passages(pool, own))
    return sorted(passages, key=lambda passage: min(passage.hits))


def _passages(pool: Sequence[Hit], places: list[int]) -> Iterator[Passage]:
    """Join one document's chunks, whose places are given in reading order."""
    position = 0
    while position < len(places):
        first = last = pool[places[position]]
        parts = [first.text]
        for following in range(position + 1, len(places)):
            hit = pool[places[following]]
            if (part := _continuation(last, hit)) is None:
                break
            parts.append(part)
            last = hit if part else last
        text, joined = "".join(parts), tuple(places[position : position + len(parts)])
        pages = first.page, last.page if last.last_page is None else last.last_page
        span, header = (first.start, first.start + len(text)), first.table_header
        text = f"{header}\n{text}" if header else text
        yield Passage(text, *span, first.source, first.headings, *pages, joined, header)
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


def hits_for(budget: int | None) -> int:
    """Return how many hits a search needs to fill a budget."""
    return max(_LEAST_HITS, (budget or 0) // _TOKENS_PER_HIT)


def reaches(hits: int, room: float) -> list[int]:
    """Return how many neighbours each hit may need on either side, if `room` chunks fit."""
    return [min(_FARTHEST, int(room / rank) + 1) for rank in range(1, hits + 1)]


def spread(weights: Sequence[float], cuts: Sequence[tuple[float, bool]]) -> list[float]:
    """Let each chunk of a document pass its weight on to both sides, and add the weights up.

    Args:
        weights: Each chunk's own, in reading order.
        cuts: For each cut between two, the probability of a new topic, and if it is in a table.
    """
    totals = list(weights)
    for way in 1, -1:
        places, carried = range(len(weights))[::way], 0.0
        for left, reached, (score, in_table) in zip(places, places[1:], cuts[::way], strict=False):
            first_step = _FIRST_STEP_IN_TABLE if in_table else _FIRST_STEP
            carried = (carried * _LATER_STEP + weights[left] * first_step) * (1 - score) ** 2
            totals[reached] += carried
    return totals
