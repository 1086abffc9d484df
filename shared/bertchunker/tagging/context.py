"""Context: a few terms that say what a chunk is about, from outside the chunk."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from bertchunker.records import Chunk
from bertchunker.support.arrays import running_total
from bertchunker.support.checks import check_text
from bertchunker.tagging.salience import SalientWords
from bertchunker.text.characters import encodable
from bertchunker.text.counters import as_counter
from bertchunker.text.document import Document
from bertchunker.text.headings import heading_paths, may_open_with_heading
from bertchunker.text.markup import read_markup
from bertchunker.text.wordpiece import built_in_wordpiece

CONTEXT_SIZE = 32  # by the built-in counter, once joined with commas

# Every word of context makes a document's chunks more alike to an embedder, so it is sparing.
_TITLE_SIZE = 6  # A longer title or heading gives only its most salient words.
_TITLE_WORDS = 3
_HEADER_SIZE = 16
_TITLE_LINE = re.compile(r"\s*+([^\W\d][^\r\n|]{0,240}+)(?<![.!?:,;。])(?:\r\n|\r(?!\n)|\n){2}")


def find_context(
    chunks: Sequence[Chunk | str], title: str | None, words: SalientWords
) -> list[list[str]]:
    """Give each chunk its title, headings, table header and neighbours' terms, while they fit."""
    if not chunks:
        return []
    texts = [chunk.text if isinstance(chunk, Chunk) else chunk for chunk in chunks]
    if title is None:
        title = found[1] if (found := _TITLE_LINE.match(texts[0])) else ""
    check_text(title)

    offers = []
    for index, (path, header) in enumerate(
        zip(_paths(chunks, texts), _headers(texts), strict=True)
    ):
        offer: list[str] = []
        # The outermost heading is often the title, and the innermost says the most.
        for label in filter(None, dict.fromkeys([title, *path[:1], header, *path[:0:-1]])):
            size, most = (_HEADER_SIZE,) * 2 if label == header else (_TITLE_SIZE, _TITLE_WORDS)
            label = " ".join(encodable(label[:1000]).split())
            is_whole = not words.is_banned(label) and _size(label) <= size
            offer += filter(None, [label] if is_whole else words.of_label(label, index)[:most])
        offers.append([*offer, *words.around(index)])

    if not any(offers):
        return offers
    counter = as_counter(None)
    distinct = list({term for offer in offers for term in offer})
    sizes = dict(
        zip(distinct, (counter.count(distinct) - counter.special_tokens).tolist(), strict=True)
    )
    return [_fit(offer, sizes, CONTEXT_SIZE - counter.special_tokens) for offer in offers]


def _fit(offer: list[str], sizes: dict[str, int], room: int) -> list[str]:
    context: list[str] = []
    for term in offer:
        size = sizes[term] + bool(context)  # with its comma
        if size <= room and not any(f" {term.lower()} " in f" {t.lower()} " for t in context):
            context.append(term)
            room -= size
    return context


def _size(label: str) -> int:
    return int(built_in_wordpiece().read(label).costs.sum())


def _paths(chunks: Sequence[Chunk | str], texts: list[str]) -> list[tuple[str, ...]]:
    paths = [chunk.headings for chunk in chunks if isinstance(chunk, Chunk)]
    if len(paths) == len(chunks):
        return paths
    if len(texts) == 1 and not may_open_with_heading(texts[0].lstrip()):
        return [()]
    # A stop keeps the short last line of a chunk from passing for a heading.
    joint = "\n\n.\n\n"
    edges = running_total(np.array([len(text) + len(joint) for text in texts]))
    indents = np.array([len(text) - len(text.lstrip()) for text in texts])
    return heading_paths(Document(joint.join(texts)), edges[:-1] + indents, edges[1:] - len(joint))


def _headers(texts: list[str]) -> Iterator[str]:
    """Yield the header of the table that each chunk starts in the middle of, or ""."""
    header = ""
    for text in texts:
        lines = [line.strip() for line in text.strip().splitlines()]
        rows = [(number, line) for number, line in enumerate(lines) if "|" in line]
        rules = read_markup(rows).table_rules
        if not rows or rows[0][0] or rules[:1] == [1]:
            header = ""
        yield header
        # The rows that end this chunk may go on in the next.
        first = len(lines)
        while first and "|" in lines[first - 1]:
            first -= 1
        if first == len(lines):
            header = ""
        elif first or not header or first + 1 in rules:
            header = ", ".join(filter(None, (cell.strip(" *") for cell in lines[first].split("|"))))
