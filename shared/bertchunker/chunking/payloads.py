"""The one thing that is left out of the chunks: base64 data that fits in none."""

import re

import numpy as np

from bertchunker.chunking.ruler import Ruler
from bertchunker.text.counting import Counter

_PAYLOAD = re.compile(
    r"data:[\w/+.;=-]{0,200};base64,"
    # Wrapped data has full lines. A short last one may be a word, unless a mark closes it.
    r"([A-Za-z0-9+/]++(?:\r?\n(?:[A-Za-z0-9+/]{60,}+|[A-Za-z0-9+/]++(?=[=)\"'])))*+=*+)"
)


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
