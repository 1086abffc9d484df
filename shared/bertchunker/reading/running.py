"""Running headers, footers and page numbers, and pages of plain text joined without them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise, takewhile
from string import digits

from bertchunker.reading.wrapping import Joiner, ends_sentence, runs_on
from bertchunker.records import Source
from bertchunker.text.patterns import roman_value

DEPTH = 3  # The most lines that a header or a footer has.

_NEARBY_PAGES = 4
_LONG_TITLE = 25  # letters
_NUMBER = r"(?P<number>\d{1,3}|[ivx]{1,6})"
_LABEL = r"(?:page|pg?|seite|p[aá]g(?:ina)?|strona|стр(?:аница)?|第)\W*"
_OF_TOTAL = r"(?: ?(?:/|of|von|de|di|sur|van|из|z) ?\d+)?"
_LABELLED = re.compile(rf"(?i)(?<!\w){_LABEL}(?P<number>\d+){_OF_TOTAL}[\W页頁]*(?=$|\t)")
_ALONE = re.compile(rf"(?i)(?:^|\t)[-–—\[(| ]*{_NUMBER}{_OF_TOTAL}[-–—\])| ]*(?=$|\t)")
_BESIDE_A_TITLE = (
    re.compile(rf"^{_NUMBER} (?=\S+ )"),
    re.compile(rf"(?<=\S) [^\s.#:]+( ){_NUMBER}$"),
)
_AMOUNT = re.compile(r"[$€£] ?\d|\d[.,]\d\d\b|: ?\d|\b(?:EUR|USD|GBP)\b")


def letters(text: str) -> str:
    """Return what two spellings of a title share."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def running_lines(
    pages: Sequence[Sequence[str]], margins: Sequence[Mapping[int, Hashable]], has_places: bool
) -> list[set[int]]:
    """Return the indices of the lines to drop from each page.

    Args:
        pages: The lines of each page. Tabs part a line's cells.
        margins: The lines of each page that may run, outermost first, each with its place.
        has_places: Whether those are known to stand in a margin. Else only their text can tell.
    """
    seen: dict[Hashable, set[int]] = defaultdict(set)
    for page, margin in enumerate(margins):
        for index, place in margin.items():
            seen[place].add(page)
            for rest, shift, _ in [
                (pages[page][index], None, 0),
                *_numbered(pages[page][index], page),
            ]:
                seen[place, letters(rest)].add(page)
                seen["shift", shift].add(page)

    def recurs(key: Hashable, page: int, least: int = 3) -> bool:
        near = seen[key].intersection(range(page - _NEARBY_PAGES, page + _NEARBY_PAGES + 1))
        return len(near) >= max(min(least, 2), min(least, len(pages)))

    bodies = [
        letters(" ".join(line for n, line in enumerate(lines) if n not in margin))
        if has_places
        else ""
        for lines, margin in zip(pages, margins, strict=True)
    ]
    kept: set[str] = set()
    dropped: list[set[int]] = [set() for _ in pages]
    for page, margin in enumerate(margins):
        ended = set()
        for index, place in margin.items():
            text = pages[page][index]
            numbers = (
                (rest, shift, least)
                for rest, shift, least in _numbered(text, page)
                if recurs(("shift", shift), page, least)
                # An excerpt skips pages.
                or (len(letters(rest)) >= _LONG_TITLE and recurs((place, letters(rest)), page, 2))
            )
            rest, shift, _ = next(numbers, (text, None, 0))
            runs = shift is not None or recurs(
                place if has_places else (place, letters(rest)), page
            )
            if not runs or place in ended or _AMOUNT.search(rest):
                ended |= set() if has_places else {place}
                continue
            # A header may also repeat a heading nearby, or the start of one.
            parts, near = list(map(letters, rest.split("\t"))), bodies[max(0, page - 1) : page + 2]
            may_quote = len(letters(rest)) >= _LONG_TITLE and (rest.isupper() or "\t" in text)
            repeats = [p in kept or (may_quote and any(p in b for b in near)) for p in parts if p]
            if all(repeats) and (repeats or shift is not None):
                dropped[page].add(index)
            kept.update(parts)
    return dropped


def _numbered(text: str, page: int) -> Iterator[tuple[str, int, int]]:
    """Yield a line without what may be its page number, that number's offset, and pages needed."""
    for pattern in _LABELLED, _ALONE, *_BESIDE_A_TITLE:
        for found in pattern.finditer(text):
            number, is_beside = found["number"], pattern in _BESIDE_A_TITLE
            shift = (int(number) if number.isdigit() else roman_value(number) or 0) - page
            start, end = found.span("number" if is_beside else 0)
            rest = text[:start] + text[end:]
            # Invoices and chapters count up too. Pages start late only in an excerpt.
            if not is_beside or shift <= 1 or len(letters(rest)) >= _LONG_TITLE:
                is_sure = pattern is _LABELLED or (shift == 1 and not rest.strip())
                yield rest, shift, 1 if is_sure else 3 if is_beside else 2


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
