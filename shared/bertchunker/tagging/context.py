"""Context: where a chunk stands in its document, in a few terms."""

import re

from bertchunker.support.checks import check_text
from bertchunker.tagging.salience import SalientWords
from bertchunker.text.characters import encodable
from bertchunker.text.placing import Placed
from bertchunker.text.table_headers import find_headers
from bertchunker.text.titles import is_real_title, markdown_title, plain_title

# A long title would make all of a document's chunks alike to an embedder.
_MOST_TITLE_WORDS = 12  # A longer one gives only its most salient words.
_SALIENT_WORDS = 3
_LONGEST_HEADER = 2000  # characters
_TITLE_LINE = re.compile(r"\s*+([^\W\d][^\r\n|]{0,240}+)(?<![.!?:,;。])(?:\r\n|\r(?!\n)|\n){2}")


def find_contexts(placed: Placed, given: str | None, words: SalientWords) -> list[list[str]]:
    """Give each chunk of a document its title, heading path and table header.

    In a document with neither a title nor headings, the words of a chunk's neighbours stand in.
    """
    if not placed.spans:
        return []
    paths, headers = placed.paths, [header.rows for header in find_headers(placed)]
    title = _choose_title(given, placed.source.text[slice(*placed.spans[0])], paths[0])
    has_labels = bool(title) or any(paths)
    contexts = []
    for index, (path, header) in enumerate(zip(paths, headers, strict=True)):
        terms = []
        for depth, label in enumerate(filter(None, (title, *path))):
            is_long_title = label.count(" ") >= _MOST_TITLE_WORDS and (depth == 0 or label == title)
            is_whole = not (is_long_title or words.is_banned(label))
            terms += [label] if is_whole else words.of_label(label, index)[:_SALIENT_WORDS]
        for row in header:
            cells = row[:_LONGEST_HEADER].split(" | ")
            terms.append(" | ".join(cell for cell in cells if not words.is_banned(cell)))
        terms += [] if has_labels or header else words.around(index)
        contexts.append(list({term.lower(): encodable(term) for term in terms if term}.values()))
    return contexts


def _choose_title(given: str | None, first: str, first_path: tuple[str, ...]) -> str:
    if given is not None and (not check_text(given) or is_real_title(given)):
        return plain_title(given)
    # The first heading of a page leads its paths already, unless it is only a plain line.
    line = _TITLE_LINE.match(first)
    title = markdown_title(line[1]) if line else ""
    return title if is_real_title(title) and first_path[:1] in ((), (title,)) else ""
