"""Context: where a chunk stands in its document, in a few terms."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from bertchunker.records import Chunk
from bertchunker.support.arrays import locate
from bertchunker.support.checks import check_text
from bertchunker.tagging.salience import SalientWords
from bertchunker.text.characters import encodable
from bertchunker.text.headings import heading_paths, opening_paths
from bertchunker.text.joining import Joined, join_many
from bertchunker.text.tables import table_header
from bertchunker.text.titles import is_real_title, markdown_title, plain_title

# A long title would make all of a document's chunks alike to an embedder.
_MOST_TITLE_WORDS = 12  # A longer one gives only its most salient words.
_SALIENT_WORDS = 3
_LONGEST_HEADER = 2000  # characters
_TITLE_LINE = re.compile(r"\s*+([^\W\d][^\r\n|]{0,240}+)(?<![.!?:,;。])(?:\r\n|\r(?!\n)|\n){2}")


def find_contexts(
    documents: Sequence[Sequence[Chunk | str]],
    titles: Sequence[str | None],
    words: Sequence[SalientWords],
    joined: Joined,
) -> list[list[list[str]]]:
    """Give each chunk of each document its title, heading path and table header.

    In a document with neither a title nor headings, the words of a chunk's neighbours stand in.
    `joined` is `join_many(documents)`.
    """
    chunks = [chunk for document in documents for chunk in document]
    paths = [chunk.headings for chunk in chunks if isinstance(chunk, Chunk)]
    if len(paths) < len(chunks):  # A bare text does not bring its path.
        found = zip(chunks, heading_paths(*joined), strict=True)
        paths = [chunk.headings if isinstance(chunk, Chunk) else path for chunk, path in found]
    headers = _table_headers(joined)
    contexts = []
    edges = pairwise(accumulate(map(len, documents), initial=0))
    for (first, stop), given, own in zip(edges, titles, words, strict=True):
        title = _choose_title(given, chunks[first], paths[first]) if first < stop else ""
        contexts.append(_contexts(title, paths[first:stop], headers[first:stop], own))
    return contexts


def _contexts(
    title: str, paths: list[tuple[str, ...]], headers: list[list[str]], words: SalientWords
) -> list[list[str]]:
    has_labels = bool(title) or any(paths)
    contexts = []
    for index, (path, header) in enumerate(zip(paths, headers, strict=True)):
        terms = []
        for depth, label in enumerate(filter(None, (title, *path))):
            is_long_title = label.count(" ") >= _MOST_TITLE_WORDS and (depth == 0 or label == title)
            is_whole = not (is_long_title or words.is_banned(label))
            terms += [label] if is_whole else words.of_label(label, index)[:_SALIENT_WORDS]
        for row in header:
            terms.append(" | ".join(cell for cell in row.split(" | ") if not words.is_banned(cell)))
        terms += [] if has_labels or header else words.around(index)
        contexts.append(list({term.lower(): encodable(term) for term in terms if term}.values()))
    return contexts


def find_paths(texts: Sequence[str]) -> list[tuple[str, ...]]:
    """Return the heading path of each of one document's chunks, from their texts alone."""
    return heading_paths(*join_many([texts])) if len(texts) > 1 else opening_paths(texts)


def _choose_title(given: str | None, first: Chunk | str, first_path: tuple[str, ...]) -> str:
    if given is not None and (not check_text(given) or is_real_title(given)):
        return plain_title(given)
    # The first heading of a page leads its paths already, unless it is only a plain line.
    line = _TITLE_LINE.match(first.text if isinstance(first, Chunk) else first)
    title = markdown_title(line[1]) if line else ""
    return title if is_real_title(title) and first_path[:1] in ((), (title,)) else ""


def _table_headers(joined: Joined) -> list[list[str]]:
    """Return the header rows of the table that each chunk starts in the middle of, if any."""
    tables = [block for block in joined.document.blocks if block.kind == "table"]
    nearest = locate(np.array([table.start for table in tables], np.int64), joined.starts) - 1

    @cache
    def header_of(number: int) -> list[str]:
        rows = table_header(joined.document.text[tables[number].start : tables[number].end])
        return [row[:_LONGEST_HEADER] for row in rows]

    return [
        header_of(number) if number >= 0 and start < tables[number].end else []
        for number, start in zip(nearest.tolist(), joined.starts.tolist(), strict=True)
    ]
