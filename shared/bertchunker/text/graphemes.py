"""The last resort: cuts inside a word that is too large."""

from collections.abc import Iterator
from itertools import accumulate

import regex

DELIMITERS = frozenset(",;/|&")

_GRAPHEME = regex.compile(r"\X")
_SPACELESS = regex.compile(r"[^\s\x1c-\x1f]+")
_LONGEST_STEP = 512  # `\X` is quadratic on a run of flags.


def divide_word(text: str, start: int, end: int, step: int) -> list[tuple[int, int]]:
    """Return spans of about `step` characters that cover a word; one span for one grapheme."""
    cuts = list(_cuts(text, start, end, max(1, min(step, _LONGEST_STEP))))
    if cuts:
        return list(zip([start, *cuts], [*cuts, end], strict=True))
    # Only an accented space is left to part at, which trimming then breaks.
    return [found.span() for found in _SPACELESS.finditer(text, start, end)]


def _cuts(text: str, start: int, end: int, step: int) -> Iterator[int]:
    reach = step
    while True:
        stop = min(end, start + reach + 1)
        # The window's last grapheme may be cut short, so its end is no boundary.
        edges = list(accumulate(map(len, _GRAPHEME.findall(text[start:stop])), initial=start))[1:-1]
        clean = (at for at in reversed(edges) if not (text[at].isspace() or text[at - 1].isspace()))
        cut = next(clean, None)
        if cut is not None:
            if text[cut - 1] not in DELIMITERS and not DELIMITERS.isdisjoint(text[start:cut]):
                cut = next((at for at in clean if text[at - 1] in DELIMITERS), cut)
            yield cut
            start, reach = cut, step
            if end - start <= step:
                return
        elif stop == end:
            return
        else:
            reach *= 2
