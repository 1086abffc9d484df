"""The way of a batch of texts: those that fit stay whole, and the others are scored and cut."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bertchunker.chunking.cutting import cut
from bertchunker.chunking.ruler import Ruler
from bertchunker.chunking.rules import Rules
from bertchunker.chunking.sections import HUGE_LENGTH, whole_sections
from bertchunker.records import Chunk
from bertchunker.scoring.protocol import Scorer, checked_scores
from bertchunker.scoring.sentence import SentenceScorer
from bertchunker.support.arrays import Floats
from bertchunker.text.counters import Counter
from bertchunker.text.document import Document
from bertchunker.text.headings import opening_paths
from bertchunker.text.origins import Origin, read_together

type Job = tuple[Origin, Rules]
_PAYLOAD = re.compile(
    r"data:[\w/+.;=-]{0,200};base64,"
    # Wrapped data has full lines. A short last one may be a word, unless a mark closes it.
    r"([A-Za-z0-9+/]++(?:\r?\n(?:[A-Za-z0-9+/]{60,}+|[A-Za-z0-9+/]++(?=[=)\"'])))*+=*+)"
)


class _Reading(NamedTuple):
    """Some jobs with equal rules, as one document."""

    jobs: list[int]
    rules: Rules
    document: Document
    ruler: Ruler
    gaps: list[int]  # offsets that no chunk spans


def split_jobs(
    jobs: list[Job], counter: Counter, scorer: Scorer, with_headings: bool
) -> list[list[Chunk]]:
    """Return the chunks of each text."""
    results = _keep_whole(jobs, counter, with_headings)
    groups = defaultdict(list)
    for index, (origin, rules) in enumerate(jobs):
        if index not in results:
            length = HUGE_LENGTH if origin.document else len(origin.source.text)
            # Only our own scorer knows a document of several texts.
            is_shared = isinstance(scorer, SentenceScorer) and length <= HUGE_LENGTH // 2
            groups[rules if is_shared else index].append(index)
    readings = [_read(jobs, group, counter) for group in groups.values()]
    for each, logits in zip(readings, _score(readings, scorer), strict=True):
        chunks = cut(each.document, logits, each.ruler, each.rules, each.gaps, with_headings)
        results.update(zip(each.jobs, chunks, strict=True))
    for index, own in results.items():
        jobs[index][0].keep(own, with_headings)
    return [results[index] for index in range(len(jobs))]


def _read(jobs: list[Job], group: list[int], counter: Counter) -> _Reading:
    (first, rules), origins = jobs[group[0]], [jobs[index][0] for index in group]
    blanked = [blank_payloads(each.source.text, counter, rules.limit) for each in origins]
    text = blanked[0][0]
    if first.document and first.document.text.startswith(text, first.base):
        document = first.document.part(first.base, first.base + len(text))
    else:
        sources = [
            replace(origin.source, text=text) if gaps else origin.source
            for origin, (text, gaps) in zip(origins, blanked, strict=True)
        ]
        document = read_together(origins, sources)
    bases = zip(document.text_starts.tolist(), blanked, strict=True)
    gaps = [base + gap for base, (_, own) in bases for gap in own]
    for base, origin in zip(document.text_starts.tolist(), origins, strict=True):
        gaps += (base + page for page in _slides(origin, rules))
    return _Reading(group, rules, document, Ruler(document, counter, rules.limit), gaps)


def _slides(origin: Origin, rules: Rules) -> Sequence[int]:
    """Return where each slide after the first starts. No chunk spans two."""
    is_deck = origin.source.format == "slides" and rules.cuts_at_sections
    return origin.source.pages[1:] if is_deck else ()


def _score(readings: list[_Reading], scorer: Scorer) -> list[Floats]:
    if isinstance(scorer, SentenceScorer):
        return [
            scorer.score_outside(document, whole_sections(document, ruler, rules))
            for _, rules, document, ruler, _ in readings
        ]
    return checked_scores(scorer, [each.document for each in readings]) if readings else []


def _keep_whole(jobs: list[Job], counter: Counter, with_headings: bool) -> dict[int, list[Chunk]]:
    """Answer for the texts that are blank or fit: they need no model."""
    results: dict[int, list[Chunk]] = {}
    short = {}
    for index, (origin, rules) in enumerate(jobs):
        if not (text := origin.source.text) or text.isspace():
            results[index] = []
        elif (
            rules.threshold is None
            and len(text) <= rules.likely_length
            and not _slides(origin, rules)
        ):
            short[index] = text.strip()
    counted = zip(short, counter.count(list(short.values())).tolist(), strict=True)
    sizes = {index: size for index, size in counted if size <= jobs[index][1].limit}
    paths = opening_paths([jobs[i][0] for i in sizes]) if with_headings else [()] * len(sizes)
    for (index, size), path in zip(sizes.items(), paths, strict=True):
        body = short[index]
        start = jobs[index][0].source.text.find(body[0])
        results[index] = [Chunk(body, start, start + len(body), size, 1.0, path)]
    return results


def blank_payloads(text: str, counter: Counter, limit: int) -> tuple[str, list[int]]:
    """Return a text with spaces in place of each payload over the limit, and where each starts."""
    if ";base64," not in text:
        return text, []
    spans = np.array([found.span(1) for found in _PAYLOAD.finditer(text)], np.int64).reshape(-1, 2)
    large = spans[Ruler(text, counter, limit).sizes(*spans.T) > limit].tolist()
    parts: list[str] = []
    covered = 0
    for start, end in large:
        parts += text[covered:start], " " * (end - start)
        covered = end
    return "".join([*parts, text[covered:]]), [start for start, _ in large]
