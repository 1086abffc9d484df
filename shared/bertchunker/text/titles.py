"""Titles as plain text, and telling a title from a file name."""

import html
import re

LONGEST_TITLE = 300  # Every chunk under a heading repeats its title.
_LONGEST_SOURCE = 1000

_ANY_MARK = re.compile(r"[`*_~\[<{\\&¶]")
_LITERAL = re.compile(
    r"\\([!-/:-@\[-`{-~])|(?<!`)(`++)(.+?)(?<!`)\2(?!`)|<((?:https?:|mailto:|[\w.]+@)[^\s<>]*)>"
    r"|(?<=\d)(\*+)(?=\d)"  # a product or a power
)
_ANCHOR = re.compile(r"\{ *(?:[#:]|/\*|\.[a-z])[^{}]*\}|\[[¶#§🔗\u200b]?\]\([^()]*\)|¶$")
_LINK = re.compile(r"!?\[([^\[\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])|\[\^\w+\]")
# Not every word in angle brackets: `add <package>` and `List<T>` are better kept.
_TAG = re.compile(
    r"<(?:/\w+ *|\w[^<>]*[=/][^<>]*|!--.*?--"
    r"|a|b|i|u|s|p|div|br|em|strong|code|kbd|span|small|su[bp]|mark|del|ins|tt|abbr|center|big)>"
)
_EMPHASIS = re.compile(r"(\*{1,3}|~~)(?=[^\s*])(.+?)(?<=[^\s*])\1|\b(_{1,3})(?=[^\s_])(.+?)\3\b")
_PROTECTED = 0xF0000  # Marks that are meant literally wait in this private range.
_PROTECT = {point: _PROTECTED + point for point in range(33, 127) if not chr(point).isalnum()}
_RELEASE = {hidden: point for point, hidden in _PROTECT.items()}

_ROLE = re.compile(r"(?::[\w:-]+:)?(?<!`)`([^`<]+?)(?: *<[^`<>]*>)?`(?!`)_{0,2}")
_LATEX_NOISE = re.compile(r"\\(?:label|footnote|index|thanks)\{[^{}]*\}|\\[a-z]+(?=\{)|(?<!\\)[{}]")
_LATEX_ESCAPE = re.compile(r"\\([&%$#_{}])")

_NO_TITLE = re.compile(
    r"(?:untitled|\(anonymous\)|unknown|no title|none|null|n/a|title|document|doc|presentation"
    r"|slide|book|sheet|scan|print|powerpoint presentation|untitled document|sans titre"
    r"|unbenannt|sin título|без названия|無題|无标题)[ _-]?\d*"
    r"|microsoft (?:word|powerpoint|excel) - .*"
    r"|.*\.(?:pdf|docx?|pptx?|xlsx?|odt|rtf|txt|mdx?|rst|html?|csv|jsonl?|tex|dvi|ps|indd|qxd|fm"
    r"|book|epub|ipynb|png|jpe?g|tiff?|xml)"
    r"|(?:[a-z]:\\|/|https?://)\S*"
    r"|(?=\S*\d{5})[!-~]+|[\da-f]{8,}(?:-[\da-f]{4,})*|[a-z\d]+(?:_[a-z\d]+)*_v?\d+",
    re.IGNORECASE,
)


def markdown_title(source: str) -> str:
    """Return a line of Markdown as a reader sees it: without emphasis, link targets or anchors."""
    title = source[:_LONGEST_SOURCE]
    if _ANY_MARK.search(title):
        title = _ANCHOR.sub("", _LITERAL.sub(_protected, title))
        title = _TAG.sub("", _LINK.sub(r"\1", _LINK.sub(r"\1", title)).replace("<br>", " "))
        for _ in range(3):  # Emphasis nests.
            title = _EMPHASIS.sub(lambda found: found[2] or found[4], title)
        title = html.unescape(title).translate(_RELEASE)
    return plain_title(title)


def _protected(found: re.Match[str]) -> str:
    return (found[1] or found[3] or found[4] or found[5]).translate(_PROTECT)


def rst_title(source: str) -> str:
    """Return a line of reStructuredText as a reader sees it."""
    return markdown_title(_ROLE.sub(r"`\1`", source[:_LONGEST_SOURCE]))


def latex_title(source: str) -> str:
    """Return the argument of a LaTeX command as a reader sees it."""
    title = _LATEX_NOISE.sub("", source[:_LONGEST_SOURCE]).replace("\\\\", " ")
    return plain_title(_LATEX_ESCAPE.sub(r"\1", title).replace("~", " "))


def plain_title(source: str) -> str:
    """Return a title on one line with single spaces, and of a bounded length."""
    return " ".join(source[: 2 * LONGEST_TITLE].split())[:LONGEST_TITLE]


def is_real_title(title: str) -> bool:
    """Tell a title from what programs leave in its place: a file name, an id or "Untitled"."""
    title = plain_title(title)
    return any(map(str.isalpha, title)) and not _NO_TITLE.fullmatch(title)
