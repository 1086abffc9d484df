"""Lines that carry their own marks: headings, fences and list items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_FENCE = re.compile(r"(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)")
_HASH_HEADING = re.compile(r"\ufeff?(#{1,6})[ \t\xa0]")
_WIKI_HEADING = re.compile(r"((?:= ?){1,6}+)([^=]++)(?:= ?){1,6}")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_TABLE_RULE = re.compile(r"[|:+ \t]*+-[-|:+ \t]*+")
_ITEM = re.compile(r"(?:[-*+]|\(?\d{1,3}[.)]|\(?[a-z]\)|\([ivx]{1,5}\))\s|[•‣◦▪●■・]")


@dataclass
class Markup:
    """What the marks say, by the number of the line among those that are not blank."""

    headings: dict[int, tuple[int, str]] = field(default_factory=dict)  # level and title
    underlines: dict[int, int] = field(default_factory=dict)  # the level each would give
    fences: list[tuple[int, int]] = field(default_factory=list)  # first and last line
    items: list[int] = field(default_factory=list)
    table_rules: list[int] = field(default_factory=list)


def read_markup(lines: Iterable[tuple[int, str]]) -> Markup:
    """Read numbered, trimmed lines. A fence that never closes is taken for plain text."""
    lines = list(lines)
    markup = Markup(fences=_find_fences(lines))
    fenced = {number for first, last in markup.fences for number in range(first, last + 1)}
    for number, line in lines:
        if number in fenced:
            continue
        if marks := _HASH_HEADING.match(line):
            title = line[marks.end() :]
            unclosed = title.rstrip("#")
            title = unclosed if unclosed[-1:].isspace() else title
            markup.headings[number] = len(marks[1]), title.strip()
        elif marks := _WIKI_HEADING.fullmatch(line):
            markup.headings[number] = marks[1].count("="), marks[2].strip()
        elif _UNDERLINE.fullmatch(line):
            markup.underlines[number] = 1 if line[0] == "=" else 2
        elif "|" in line and _TABLE_RULE.fullmatch(line):
            markup.table_rules.append(number)
        elif _ITEM.match(line):
            markup.items.append(number)
    return markup


def _find_fences(lines: list[tuple[int, str]]) -> list[tuple[int, int]]:
    fences = []
    first, opening = 0, ""
    for number, line in lines:
        if not opening:
            if fence := _FENCE.match(line):
                first, opening = number, fence[1]
        elif line.startswith(opening) and not line.strip(opening[0]):
            fences.append((first, number))
            opening = ""
    return fences
