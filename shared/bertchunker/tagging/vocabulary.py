"""A user's own terms, as the first keywords of every chunk that holds them."""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from bertchunker.tagging.candidates import Batch
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.shortlist import Candidate


def check_terms(terms: Sequence[str]) -> None:
    """Raise a `ValueError` for a term that could never be found."""
    for term in terms:
        if not any(map(str.isalnum, term)):
            raise ValueError(
                f"a term of the vocabulary needs a letter or digit, and {term!r} has none"
            )


def with_vocabulary(
    batch: Batch, keywords: list[list[Candidate]], matcher: Matcher, count: int
) -> list[list[Candidate]]:
    """Put all of each chunk's terms first, the most used before the others.

    Its other keywords fill the rest of `count`, but for those that lie within a term.
    """
    offsets = batch.offsets.tolist()
    uses: list[Counter[int]] = [Counter() for _ in keywords]
    spans: list[list[tuple[int, int]]] = [[] for _ in keywords]
    for start, end, phrase in matcher.find(batch.analysis.text):
        chunk = bisect_right(offsets, start) - 1
        uses[chunk][phrase] += 1
        spans[chunk].append((start - offsets[chunk], end - offsets[chunk]))
    merged = []
    for own, counts, places in zip(keywords, uses, spans, strict=True):
        terms = dict.fromkeys(matcher.phrases[phrase].strip() for phrase, _ in counts.most_common())
        others = [
            each
            for each in own
            if each.text not in terms
            and not any(start <= each.start < each.end <= end for start, end in places)
        ]
        first = [Candidate(term, ("", term), math.inf) for term in terms]
        merged.append(first + others[: max(0, count - len(first))])
    return merged
