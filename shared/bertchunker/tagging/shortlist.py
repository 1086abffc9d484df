"""From a batch's scored candidates to each chunk's keywords."""

import re
from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import pairwise, repeat
from operator import attrgetter, or_
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats, Ints, slices
from bertchunker.tagging.analysis import as_tag
from bertchunker.tagging.candidates import Candidates
from bertchunker.tagging.hashing import best_of_groups
from bertchunker.tagging.parts_of_speech import CAPITAL
from bertchunker.tagging.phrases import letters_of
from bertchunker.tagging.roles import ADJECTIVE
from bertchunker.tagging.spelling import AT_START, IN_CODE, IN_SENTENCE, IN_TITLE, dictionary_form
from bertchunker.tagging.tokens import CODE, COMMA, HEADING, INLINE_CODE, following

_WORDS_PER_REGION, _MOST_REGIONS = 250, 16
_ENDINGS_OF_ONE_LENGTH = "it", "ru"  # In the others, the dictionary form is the shortest.
_FAR_BETTER = 1.0  # in log odds


class Candidate(NamedTuple):
    """A phrase that may become a chunk's keyword."""

    text: str
    bases: tuple[str, ...]
    score: float  # in log odds
    regions: int = 0  # a bit for each stretch of a long text that it can stand for
    uses: float = 0  # in the chunk, outside longer phrases that recur
    start: int = 0  # of its first use there
    end: int = 0  # 0 for a phrase that a method wrote


def add_scores(candidates: list[Candidate], gains: Iterable[float]) -> list[Candidate]:
    """Return the candidates with a gain added to each score."""
    pairs = zip(candidates, gains, strict=True)
    return [each._replace(score=each.score + float(gain)) for each, gain in pairs]


def spelled_alike(keywords: list[list[Candidate]], documents: list[int]) -> list[list[Candidate]]:
    """Give a phrase its first spelling throughout a document, which may span several batches."""
    spellings: dict[tuple[int, tuple[str, ...]], str] = {}

    def spell(document: int, candidate: Candidate) -> Candidate:
        text = spellings.setdefault((document, candidate.bases), candidate.text)
        return candidate if text == candidate.text else candidate._replace(text=text)

    return [[spell(documents[n], each) for each in own] for n, own in enumerate(keywords)]


def shortlists(
    candidates: Candidates, scores: Floats, count: int, most: int | None
) -> list[list[Candidate]]:
    """Return each chunk's candidates, best first: `most` for each of its regions, or else all.

    `count` is the number of keywords wanted, about half of which may stand for regions.
    """
    batch, local, uses = candidates.batch, candidates.counted.local, candidates.uses
    tokens, chunks = batch.analysis.tokens, candidates.chunks
    homes, regions = _regions(candidates, count)
    owners = chunks * _MOST_REGIONS + homes
    best = best_of_groups(owners, scores, most or len(scores))
    best = best[
        np.lexsort((uses.firsts[local.firsts[candidates.kept[best]]], -scores[best], chunks[best]))
    ]
    groups, chunks = candidates.kept[best], chunks[best]

    firsts, lengths = uses.firsts[local.firsts[groups]], uses.lengths[local.firsts[groups]]
    places = _places(candidates)
    use = _best_uses(candidates, places)[candidates.counted.spread.members[groups]]
    shown = uses.firsts[use]
    texts = slices(batch.analysis.text, tokens.starts[shown], tokens.ends[shown + lengths - 1])
    spelled = map(
        dictionary_form,
        as_tag("\0".join(texts)).split("\0"),
        map(letters_of, uses.shapes[use].tolist()),
        places[use].tolist(),
        repeat(batch.analysis.language),
    )
    bases = np.array(batch.analysis.bases, object)[tokens.ids].tolist()
    spans = zip(firsts.tolist(), (firsts + lengths).tolist(), strict=True)
    columns = (
        scores[best],
        regions[best],
        candidates.free_uses[groups],
        tokens.starts[firsts] - batch.offsets[chunks],
        tokens.ends[firsts + lengths - 1] - batch.offsets[chunks],
    )
    found = list(
        map(
            Candidate,
            spelled,
            [tuple(bases[first:stop]) for first, stop in spans],
            *(column.tolist() for column in columns),
        )
    )
    edges = chunks.searchsorted(np.arange(len(batch.texts) + 1)).tolist()
    return [found[start:stop] for start, stop in pairwise(edges)]


def _regions(candidates: Candidates, count: int) -> tuple[Ints, Ints]:
    """Return for each candidate the region that uses it most, and a bit for each that it suits."""
    batch, local, chunks = candidates.batch, candidates.counted.local, candidates.chunks
    counts = np.minimum(batch.sizes // _WORDS_PER_REGION, min(count // 2 + 1, _MOST_REGIONS))
    if (most := int(counts.max())) < 2:
        return np.zeros_like(chunks), np.zeros_like(chunks)
    owners = candidates.counted.chunks[local.members]
    places = (candidates.uses.firsts - batch.edges[owners]) * counts[owners] // batch.sizes[owners]
    tally = np.bincount(local.members * most + places, minlength=len(local.sizes) * most)
    uses = tally.reshape(-1, most)[candidates.kept]
    # It suits a region that has at least half of an even share of its uses.
    suits = 2 * uses * counts[chunks, None] >= local.sizes[candidates.kept, None]
    return uses.argmax(axis=1), suits @ (1 << np.arange(most)) * (counts[chunks] > 1)


def _places(candidates: Candidates) -> Ints:
    """Tell what the capitals of each use are worth. A phrase that stands apart is a title."""
    tokens, uses = candidates.batch.analysis.tokens, candidates.uses
    zones, lasts = tokens.zones[uses.firsts], uses.lasts
    is_first = ~tokens.joined[uses.firsts] & (tokens.last_marks[uses.firsts] != COMMA)
    is_first &= ~tokens.after_apostrophe()[uses.firsts]
    is_title = (zones & HEADING != 0) | is_first & ~following(tokens.joined)[lasts]
    is_code = (zones | tokens.zones[lasts]) & (CODE | INLINE_CODE) != 0
    if (batch := candidates.batch).analysis.language != "en":
        # A reference or a quotation is not worth the half second that a dictionary takes to load.
        is_code |= batch.is_aside[batch.chunk_of_word[uses.firsts]]
    return np.select([is_code, is_title, is_first], [IN_CODE, IN_TITLE, AT_START], IN_SENTENCE)


def _best_uses(candidates: Candidates, places: Ints) -> Ints:
    """Return the use that tells most about each phrase's spelling in its document.

    It is in prose, in lower case if one is, and else where its capitals are meant.
    """
    batch, uses, counted = candidates.batch, candidates.uses, candidates.counted
    if not len(uses.firsts):
        return uses.firsts
    shapes, ids = batch.analysis.shapes, batch.analysis.tokens.ids
    first, last = ids[uses.firsts], ids[uses.lasts]
    has_capital = shapes.first == CAPITAL
    faults = 128 * places + shapes.lengths[first] + shapes.lengths[last]
    faults += 160 * (has_capital[first].astype(np.intp) + has_capital[last]) + 1000 * (
        places == IN_CODE
    )
    faults += 64 * shapes.is_acronym[first]
    if batch.analysis.language in _ENDINGS_OF_ONE_LENGTH:
        heads = uses.firsts + (batch.words.roles[uses.firsts] == ADJECTIVE)
        faults += 32 * (batch.words.plainness[heads] < 0)
    openings = counted.local.firsts[counted.spread.firsts]
    return np.minimum.reduceat(faults << 32 | np.arange(len(faults)), openings) & 0xFFFFFFFF


def by_score(candidates: list[Candidate], count: int, yields: bool = True) -> list[Candidate]:
    """Return the best candidates, best first.

    Each region of a long text has one among them. None is a part of a better one. With `yields`, a
    part also gives way to a worse phrase that holds it or, if it is far better, keeps that out.
    """
    chosen: list[Candidate] = []
    waiting = reduce(or_, map(attrgetter("regions"), candidates), 0)
    for candidate in sorted(candidates, key=attrgetter("score"), reverse=True):
        own = _atoms(candidate.bases)
        if kin := [other for other in chosen if not own.isdisjoint(_atoms(other.bases))]:
            parts = [other for other in kin if own >= _atoms(other.bases)]
            if any(own <= _atoms(other.bases) for other in kin):
                continue
            parts *= yields
            if parts and parts[0].score > candidate.score + _FAR_BETTER:
                continue
            if parts:
                chosen[chosen.index(parts[0])] = candidate._replace(score=parts[0].score)
                chosen = [other for other in chosen if other not in parts]
                continue
        if candidate.regions & waiting or len(chosen) + waiting.bit_count() < count:
            chosen.append(candidate)
            waiting &= ~candidate.regions
            if len(chosen) == count:
                break
    return chosen


@lru_cache(maxsize=1 << 16)
def _atoms(bases: tuple[str, ...]) -> frozenset[str]:
    """Take compounds apart: "store-dir" holds "store"."""
    return frozenset(atom.rstrip("es") for atom in re.split("[-_./ ]", " ".join(bases)))


def farthest_apart(ranked: list[Candidate], vectors: Floats, count: int) -> list[Candidate]:
    """Start from the best, and keep adding the one least like any that is chosen."""
    chosen = [0] if ranked else []
    likeness = np.full(len(ranked), -np.inf)
    while len(chosen) < min(count, len(ranked)):
        likeness = np.maximum(likeness, vectors @ vectors[chosen[-1]])
        likeness[chosen] = np.inf
        chosen.append(int(likeness.argmin()))
    return [ranked[rank] for rank in sorted(chosen)]
