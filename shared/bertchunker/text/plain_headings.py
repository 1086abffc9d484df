"""Headings in text without markup. Each must be clear: a false one is worse than a missed one."""

import re
from collections import Counter
from typing import NamedTuple

from bertchunker.text.blocks import Heading, TextLines
from bertchunker.text.patterns import CAPTION, LIST_ITEM
from bertchunker.text.titles import LONGEST_TITLE, plain_title

LONGEST_UNNUMBERED = 100

_NUMBER = re.compile(
    r"(?:(?i:chapter|kapitel|chapitre|cap[ií]tulo|capitolo|hoofdstuk|глава)\s(\d{1,3})[.:]?\s"
    r"|第\s?(\d{1,3})\s?章|(\d{1,2}(?:\.\d{1,2}){1,4})\.?\s|(\d{1,2})\.?\s)\s*(?=[^\d\s])"
)
_NO_TITLE = re.compile(
    r"\. ?\. ?\.|[$€£%=|@<>{}©\t]|://| {3}|[!-~]{34}|\d[,.]\d{3}|\d \d|^\w+ \d{4}$|^(?i:page) \d"
    r"| (?:a|an|the|of|and|or|to|in|for|with|by|is|are|that)$"
)
_WRAP_WITHOUT_SPACE = re.compile("(?<=[\\u3000-\\u9fff])\\n(?=[\\u3000-\\u9fff])")
_STOPS = tuple(".!?。！？…।؟")
_STOP = re.compile(r"[^\s\d][.!?…][\"”’)\]]*(?:\s|$|\[)|[。！？।؟]|[:：]$")
_PAUSES = tuple(",;:，；：、-—–(")
_CLOSERS = '"”’»)]'
_MOST_LINES = 4
_MOST_WORDS = 14
_PARAGRAPH_LENGTH = 100
_LOOK_AHEAD = 6  # lines


class Prose(NamedTuple):
    """What is known of each line of a text."""

    lines: TextLines
    is_prose: list[bool]
    is_wrapped: list[bool]


def find_plain_headings(prose: Prose, candidates: list[int]) -> list[Heading]:
    """Return the headings that start at any of these lines. Numbered ones nest by their numbers."""
    texts = prose.lines.texts
    found: list[Heading] = []
    numbers: dict[int, tuple[int, ...]] = {}
    # Backwards, since a heading may stand over another instead of over text.
    for first in reversed(candidates):
        follower = found[-1].start if found else -1
        if number := read_number(texts[first]):
            is_parent = numbers.get(follower, ())[:-1] == number
            if end := _end_of_numbered(prose, first, number, follower if is_parent else -1):
                numbers[first] = number
                found.append(Heading(first, end, len(number), _title(texts[first:end])))
        elif _is_unnumbered(prose, first, follower):
            found.append(Heading(first, first + 1, 1, plain_title(texts[first])))
    return _with_levels(_without_doubtful(found[::-1], numbers, prose), numbers)


def read_number(line: str) -> tuple[int, ...]:
    """Return the parts of the number that a line opens with, as a heading may."""
    number = _NUMBER.match(line)
    return tuple(map(int, number[number.lastindex or 0].split("."))) if number else ()


def _end_of_numbered(prose: Prose, first: int, number: tuple[int, ...], child: int) -> int | None:
    """Return the line after a numbered heading, which may be wrapped, or `None` if it is none."""
    texts, indents, after_blank = prose.lines
    later = range(first + 1, min(len(texts), first + _MOST_LINES + 1))
    end = next((line for line in later if after_blank[line]), None)
    stands_apart = after_blank[first] and end is not None
    if end is not None and stands_apart and not any(map(read_number, texts[first + 1 : end])):
        is_hanging = len(number) > 1 and indents[end] > indents[first]
        if is_hanging and not read_number(texts[end]):  # Only a heading stands in the margin.
            return end if sum(map(len, texts[first:end])) <= LONGEST_TITLE else None
        if texts[end - 1][-1] not in "?？" and end > first + 1:
            end, stands_apart = first + 1, False
    else:
        end, stands_apart = first + 1, False
    if end == len(texts) or not _may_be_title(_NUMBER.sub("", _title(texts[first:end]), count=1)):
        return None
    if end == child or (len(number) == 1 and read_number(texts[end])[:-1] == number):
        return end
    if len(number) == 1 and texts[first][0].isdigit():
        # It could as well be an item of a list, or a running header after its page number.
        is_bare = texts[first].split()[0].isdigit() and not after_blank[first]
        if is_bare or 0 < indents[end] - indents[first] < 4 or prose.is_wrapped[end]:
            return None
        if not (after_blank[first] or _is_finished(prose, first - 1)):
            return None
        if first and read_number(texts[first - 1]) == (number[0] - 1,):
            return None
    return end if _opens_prose(prose, end, stands_apart) else None


def _title(lines: list[str]) -> str:
    return plain_title(_WRAP_WITHOUT_SPACE.sub("", "\n".join(lines)))


def _is_unnumbered(prose: Prose, line: int, follower: int) -> bool:
    texts, _, after_blank = prose.lines
    title = texts[line]
    if line + 1 == len(texts) or len(title) > LONGEST_UNNUMBERED or title[0].isdigit():
        return False
    is_question = title[-1] in "?？"
    if not _may_be_title(title) or (is_question and not after_blank[line]):
        return False
    if prose.is_wrapped[line + 1]:
        return False
    if ": " in title and (line or not after_blank[line + 1]):  # a speaker's turn, or a field
        return False
    if follower == line + 1:
        return after_blank[line] and (after_blank[follower] or line == 0)
    stands_apart = after_blank[line] and (after_blank[line + 1] or line == 0) and not is_question
    return _opens_prose(prose, line + 1, stands_apart)


def _may_be_title(title: str) -> bool:
    if not title[:1].isalpha() or title[0].islower():
        return False
    if CAPTION.match(title) or _NO_TITLE.search(title):
        return False
    if title[-1] in "?？":
        return len(title) < LONGEST_TITLE
    is_short = len(title) <= LONGEST_UNNUMBERED and title.count(" ") < _MOST_WORDS
    return is_short and not (title.rstrip(_CLOSERS).endswith(_STOPS + _PAUSES) or ". " in title)


def _opens_prose(prose: Prose, first: int, may_be_short: bool) -> bool:
    """Tell whether sentences start at a line, and not a number, a label or the rest of a phrase."""
    texts = prose.lines.texts
    opening = texts[first].lstrip('"“„«¿¡(')[:1]
    if not prose.is_prose[first] or not opening.isalpha() or opening.islower():
        return False
    later = range(first + 1, min(len(texts), first + _LOOK_AHEAD))
    end = next((line for line in later if not prose.is_wrapped[line]), later.stop)
    start = " ".join(line[:600] for line in texts[first : max(end, first + 1)])
    is_long = len(start.encode(errors="replace")) >= _PARAGRAPH_LENGTH
    return (is_long or may_be_short) and (len(start) >= 300 or bool(_STOP.search(start)))


def _is_finished(prose: Prose, line: int) -> bool:
    """Tell whether a line can be the last of a section."""
    if line < 0 or not prose.is_prose[line]:
        return True
    text = prose.lines.texts[line]
    if text.rstrip(_CLOSERS).endswith(_STOPS):
        return True
    is_paragraph = len(text) > LONGEST_UNNUMBERED or prose.is_wrapped[line] or LIST_ITEM.match(text)
    return prose.lines.after_blank[line + 1] and bool(is_paragraph) and text[-1] not in ":："


def _without_doubtful(
    headings: list[Heading], numbers: dict[int, tuple[int, ...]], prose: Prose
) -> list[Heading]:
    """Drop labels that follow other labels, running headers, and a lone question."""
    uses = Counter(heading.title for heading in headings)
    questions = sum(heading.title[-1] in "?？" for heading in headings)
    ends = {heading.end: heading.start for heading in headings}
    kept = []
    for heading in headings:
        if heading.start not in numbers:
            top = ends.get(heading.start, heading.start)  # Two may stand over one text.
            bottom = heading.end + (heading.end + 1 in ends and heading.end not in numbers)
            is_in_list = top in ends or (bottom > heading.end and bottom + 1 in ends)
            if is_in_list or not (top in numbers or _is_finished(prose, top - 1)):
                continue
            is_repeated = uses[heading.title] > 2 and not prose.lines.after_blank[heading.end]
            if is_repeated or (heading.title[-1] in "?？" and questions < 2):
                continue
        kept.append(heading)
    return kept


def _with_levels(headings: list[Heading], numbers: dict[int, tuple[int, ...]]) -> list[Heading]:
    """Put each heading under those whose numbers start its own, and an unnumbered one under all."""
    nested = []
    path: list[tuple[int, ...]] = []
    for heading in headings:
        number = numbers.get(heading.start)
        if number is None:
            nested.append(heading._replace(level=len(path) + 1))
            continue
        is_lower = len(number) == 1 and bool(path) and len(path[-1]) > 1 and number < path[-1]
        if not is_lower:  # Else it is a list that counts from 1 again.
            path = [*(outer for outer in path if outer == number[:-1][: len(outer)]), number]
            nested.append(heading._replace(level=len(path)))
    return nested
