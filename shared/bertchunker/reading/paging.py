"""Pages of plain text as one text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from bertchunker.reading.running import edges_of, running_lines
from bertchunker.reading.wrapping import Joiner, runs_on
from bertchunker.records import Source


def join_texts(texts: Sequence[str]) -> Source:
    """Join pages, without their running lines, and mend the words that line ends have broken."""
    pages = [text.splitlines() for text in texts]
    running = running_lines(pages, list(map(edges_of, pages)))
    pages = [
        "\n".join(line.rstrip() for n, line in enumerate(page) if n not in dropped)
        .strip("\n")
        .splitlines()
        for page, dropped in zip(pages, running, strict=True)
    ]
    joiner = Joiner(line for page in pages for line in page)
    bodies = [""] * len(pages)
    filled = [number for number, page in enumerate(pages) if page]
    firsts = [pages[number][0].lstrip() for number in filled[1:]]
    for number, first in zip(filled, [*firsts, ""], strict=False):
        lines = pages[number]
        last = lines[-1]
        if first and runs_on(last, first, len(last) >= 0.8 * max(map(len, lines))):
            last = joiner.ending(last, first, "\n")
        elif first:
            last += "\n\n"
        bodies[number] = "".join(joiner.ending(*pair, "\n") for pair in pairwise(lines)) + last
    return Source("".join(bodies), pages=tuple(accumulate(map(len, bodies[:-1]), initial=0)))
