"""Captions, list items and Roman numerals, as every reader of lines knows them."""

import re

# Both are matched at the start of a line. A caption looks like a heading, but heads no section.
CAPTION = re.compile(
    r"(?:fig(?:ure|ura)?|tab(?:le|elle|la|leau)?|abb(?:ildung)?|example|listing|рис(?:унок)?"
    r"|таблица|[图図表])\.? ?[A-Z]?\d|(?:notes?|tip|warning|caution|important)(?: ?:|\W*$)",
    re.IGNORECASE,
)
BULLETS = "•‣◦▪●■・"
LIST_ITEM = re.compile(rf"(?:[-*+–]|\(?\d{{1,3}}[.)]|\(?[a-z]\)|\([ivx]{{1,5}}\))\s|[{BULLETS}]")
FIGURE = re.compile(r"(?!(?:19|20)\d\d\b)\W*\d[\d\W]*")  # A year names a column.

_ONES = "", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"
_TENS = "", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"
_ROMAN = {"c" * (n // 100) + _TENS[n // 10 % 10] + _ONES[n % 10]: n for n in range(1, 400)}


def roman_value(numeral: str) -> int | None:
    """Return the value of a Roman numeral under 400, in either case, or `None` if it is none."""
    return _ROMAN.get(numeral.lower())
