"""Pages of plain text as one text."""

from collections.abc import Sequence
from itertools import accumulate, pairwise, takewhile
from string import digits

from bertchunker.reading.running import DEPTH, running_lines
from bertchunker.reading.wrapping import Joiner, ends_sentence, runs_on
from bertchunker.records import Source


def join_texts(texts: Sequence[str]) -> Source:
    """Join pages, without their running lines, and mend the words that line ends have broken."""
    pages = [[line.rstrip() for line in text.splitlines()] for text in texts]
    running = running_lines(pages, list(map(_margins, pages)), False)
    # The one copy of a footer that stays would interrupt a sentence, so it goes to the top.
    gone = {pages[page][n].strip(digits) for page, own in enumerate(running) for n in own}
    tops = [
        n for n in _margins(pages[0]) if pages[0][n].strip(digits) in gone and n not in running[0]
    ]
    kept = "".join(f"{pages[0][n]}\n\n" for n in sorted(tops))
    running[0].update(tops)
    pages = [
        "\n".join(line for n, line in enumerate(page) if n not in dropped).strip("\n").splitlines()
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
    bodies[0] = kept + bodies[0]
    return Source("".join(bodies), pages=tuple(accumulate(map(len, bodies[:-1]), initial=0)))


def _margins(lines: list[str]) -> dict[int, bool]:
    """Return the first and the last lines, up to a sentence or a table, and which are the first."""
    filled = [number for number, line in enumerate(lines) if line]
    depth = min(DEPTH, len(filled) // 2)

    def may_run(number: int) -> bool:
        return not (ends_sentence(lines[number]) or lines[number].startswith(("|", "```")))

    sides = (filled[:depth], True), (filled[::-1][:depth], False)
    return {n: is_head for numbers, is_head in sides for n in takewhile(may_run, numbers)}
