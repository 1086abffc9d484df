"""The blocks of Markdown as CommonMark and GFM define them, with formulas and LaTeX sections.

A full parser is too slow here. This one follows the specification's line-by-line strategy, builds
no tree, and passes over a line of plain prose with one test.
"""

import re
from typing import Literal

from bertchunker.text.blocks import (
    CODE_INDENT,
    NESTED_LEVEL,
    TITLE_LEVEL,
    Block,
    BlockKind,
    Heading,
    Markup,
    TextLines,
)
from bertchunker.text.tables import is_delimiter_row, pipe_cells
from bertchunker.text.titles import LONGEST_TITLE, latex_title, markdown_title, plain_title

_MARKS = frozenset("#>-+*_=`~<|:$\\0123456789")
_PROSE = "paragraph", None
_QUOTE = 0  # Any other container is a list item, and stands for the indent of its content.
_DEEPEST = 32
_LONGEST_FORMULA = 300  # lines

_HASHES = re.compile(r"(#{1,6})(?:[ \xa0]+|$)")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}+")
_RULE = re.compile(r"(?:\* *+){3,}+|(?:- *+){3,}+|(?:_ *+){3,}+")
_ITEM = re.compile(r"([-+*]|(\d{1,9})[.)])( +|$)", re.ASCII)
_DEFINITION = re.compile(r"\[[^\]]+\]: *\S+(?: +[\"'(].*)?$")
_WIKI_HEADING = re.compile(r"((?:= ?){1,6}+)([^=]++)(?:= ?){1,6}")

_BLOCK_TAGS = (
    "address article aside base basefont blockquote body caption center col colgroup dd details "
    "dialog dir div dl dt fieldset figcaption figure footer form frame frameset h[1-6] head header "
    "hr html iframe legend li link main menu menuitem nav noframes ol optgroup option p param "
    "search section summary table tbody td tfoot th thead title tr track ul"
).replace(" ", "|")
_RAW_TAGS = "pre|script|style|textarea"
# The kind of each HTML block, how it starts, and what ends it if not a blank line.
_HTML: list[tuple[BlockKind, re.Pattern[str], re.Pattern[str] | None]] = [
    ("comment", re.compile("<!--"), re.compile("-->")),
    (
        "fence",
        re.compile(rf"(?i)<(?:{_RAW_TAGS})(?:[ >]|$)"),
        re.compile(f"(?i)</(?:{_RAW_TAGS})>"),
    ),
    ("html", re.compile(r"<\?"), re.compile(r"\?>")),
    ("html", re.compile(r"<!\[CDATA\["), re.compile(r"\]\]>")),
    ("html", re.compile("<![A-Za-z]"), re.compile(">")),
    ("html", re.compile(rf"(?i)</?(?:{_BLOCK_TAGS})(?:[ >]|/>|$)"), None),
]
_LONE_TAG = re.compile(
    r"""<[A-Za-z][A-Za-z\d-]*+"""
    r"""(?: ++[A-Za-z_:][\w.:-]*+(?: *= *(?:[^ "'=<>`]++|'[^']*'|"[^"]*"))?)*+"""
    r" */?>|</[A-Za-z][A-Za-z\d-]*+ *>"
)

_LATEX_LEVELS = {"title": TITLE_LEVEL} | {
    name: level
    for level, name in enumerate("part chapter section subsection subsubsection".split(), 1)
}
_LATEX_HEADING = re.compile(
    rf"\\({'|'.join(_LATEX_LEVELS)})\*?(?:\[[^\]]*\])? *\{{((?:[^{{}}]|\{{[^{{}}]*\}})*+)\}}"
)
_ENVIRONMENT = re.compile(
    r"\\begin\{((?:equation|align|alignat|aligned|gather|multline|eqnarray|displaymath|math|cases"
    r"|array|[pbvBV]?matrix|tabular|tabularx|table|figure|(verbatim|lstlisting|minted))\*?)\}"
)


def read_markdown(lines: TextLines, first: int = 0) -> Markup:
    """Read a text from its line `first` on."""
    return _Reader(lines).read(first)


class _Reader:
    """The open containers, and the one open block of lines inside them."""

    def __init__(self, lines: TextLines) -> None:
        self._lines = lines
        self._markup = Markup([], [])
        self._containers: list[int] = []
        self._is_empty_item = False
        self._open: BlockKind | Literal["paragraph"] | None = None
        self._first = 0
        self._fence = ""
        self._html_end: re.Pattern[str] | None = None
        self._inner: dict[int, str] = {}  # Lines without the marks of their containers.

    def read(self, first: int) -> Markup:
        texts, indents, after_blank = self._lines
        containers = self._containers
        resume = first
        for number in range(first, len(texts)):
            if number < resume:
                continue
            line = texts[number]
            if not containers:
                if self._fence:
                    if line[0] != self._fence[0]:
                        continue
                elif line[0] not in _MARKS and self._open in _PROSE and not indents[number]:
                    if after_blank[number] or not self._open:
                        self._open, self._first = "paragraph", number
                    continue
            if after_blank[number]:
                self._read_blank(number)
            resume = self._read_line(number, indents[number], line) or 0
        self._close(len(texts))
        return self._markup

    def _read_blank(self, number: int) -> None:
        containers = self._containers
        if self._is_empty_item:
            containers.pop()
            self._is_empty_item = False
        if _QUOTE in containers:
            del containers[containers.index(_QUOTE) :]
            self._close(number)
        elif not (self._fence or self._html_end or self._open == "indented code"):
            self._close(number)

    def _read_line(self, number: int, indent: int, rest: str) -> int | None:
        """Take one line. If that takes later lines too, return the next that is left."""
        if "\t" in rest:
            rest = (" " * indent + rest).expandtabs(4)[indent:]
        containers = self._containers
        was_empty, self._is_empty_item = self._is_empty_item, False
        kept = 0
        for container in containers:
            if container == _QUOTE:
                if indent >= CODE_INDENT or rest[:1] != ">":
                    break
                indent, rest = _after_quote_mark(rest)
            elif (rest and indent < container) or (
                not rest and was_empty and kept + 1 == len(containers)
            ):
                break
            else:
                indent -= container
            kept += 1
        if kept == len(containers) and self._continues_verbatim(number, indent, rest):
            return None

        while rest and indent < CODE_INDENT and rest[0] in _MARKS and kept < _DEEPEST:
            interrupts = self._open == "paragraph" and kept == len(containers)
            if rest[0] == ">":
                container, (indent, rest) = _QUOTE, _after_quote_mark(rest)
            elif interrupts and self._ends_paragraph(number, rest):
                return None
            elif (item := _ITEM.match(rest)) and not _RULE.fullmatch(rest):
                if interrupts and (item.end() == len(rest) or int(item[2] or 1) != 1):
                    break
                spaces = len(item[3]) if 0 < len(item[3]) <= CODE_INDENT else 1
                container = indent + len(item[1]) + spaces
                indent, rest = len(item[3]) - spaces, rest[item.end() :]
            elif after := self._open_leaf(number, kept, rest):
                return after
            else:
                break
            self._start(None, number, kept)
            containers.append(container)
            kept += 1
            self._is_empty_item = container != _QUOTE and not rest

        if not rest:
            self._start(None, number, kept)
        elif self._open != "paragraph":  # A paragraph goes on even outside its containers.
            if indent >= CODE_INDENT:
                self._start("indented code", number, kept)
            elif self._open != "table" or kept < len(containers):
                self._start("paragraph", number, kept)
        if containers:
            self._inner[number] = rest
        return None

    def _continues_verbatim(self, number: int, indent: int, rest: str) -> bool:
        if self._fence:
            is_closer = rest.startswith(self._fence) and not rest.strip(self._fence[0])
            if is_closer and indent < CODE_INDENT:
                self._close(number + 1)
        elif self._html_end:
            if self._html_end.search(rest):
                self._close(number + 1)
        elif self._open == "html":
            return bool(rest)
        else:
            return self._open == "indented code" and (indent >= CODE_INDENT or not rest)
        return True

    def _ends_paragraph(self, number: int, rest: str) -> bool:
        """Make the open paragraph a heading, or its last line a table's header, if it is one."""
        if rest[0] in "=-" and not rest.strip(rest[0]):
            first = self._first
            while first < number and _DEFINITION.match(self._text(first)):
                first += 1
            if first == number:
                self._first = number
                return rest[0] == "=" or len(rest) == 2  # Else it is a rule or an item.
            title = " ".join(map(self._text, range(first, number)))
            if len(title) <= 2 * LONGEST_TITLE:  # Else it is prose above a rule.
                self._add_heading(
                    first, number + 1, 1 if rest[0] == "=" else 2, markdown_title(title)
                )
            self._open = None
            return True
        if is_delimiter_row(rest):
            header = self._text(number - 1)
            if "|" in header and len(pipe_cells(header)) == len(pipe_cells(rest)):
                self._open, self._first = "table", number - 1
                return True
        return False

    def _open_leaf(self, number: int, kept: int, rest: str) -> int | None:
        """Start the block that a line's marks call for, if any, and return the next line."""
        mark = rest[0]
        if mark == "#" and (hashes := _HASHES.match(rest)):
            title = rest[hashes.end() :]
            unclosed = title.rstrip("#")
            title = unclosed if unclosed[-1:] in ("", " ") else title
            self._start(None, number, kept)
            self._add_heading(number, number + 1, len(hashes[1]), markdown_title(title))
        elif mark in "`~" and (fence := _FENCE.match(rest)):
            self._start("fence", number, kept)
            self._fence = fence[0]
        elif mark in "*-_" and _RULE.fullmatch(rest):
            self._start(None, number, kept)
        elif mark == "=" and (wiki := _WIKI_HEADING.fullmatch(rest)):
            self._start(None, number, kept)
            self._add_heading(number, number + 1, wiki[1].count("="), plain_title(wiki[2]))
        elif mark == "<":
            return self._open_html(number, kept, rest)
        elif mark in "$\\":
            return self._read_latex(number, kept, rest)
        else:
            return None
        return number + 1

    def _open_html(self, number: int, kept: int, rest: str) -> int | None:
        for kind, start, end in _HTML:
            if start.match(rest):
                self._start(kind, number, kept)
                self._html_end = end
                self._continues_verbatim(number, 0, rest)
                return number + 1
        if self._open not in ("paragraph", "table") and _LONE_TAG.fullmatch(rest):
            self._start("html", number, kept)
            return number + 1
        return None

    def _read_latex(self, number: int, kept: int, rest: str) -> int | None:
        if heading := _LATEX_HEADING.match(rest):
            self._start(None, number, kept)
            self._add_heading(
                number, number + 1, _LATEX_LEVELS[heading[1]], latex_title(heading[2])
            )
            return number + 1
        environment = _ENVIRONMENT.match(rest)
        closer = (
            f"\\end{{{environment[1]}}}"
            if environment
            else {"$$": "$$", "\\[": "\\]"}.get(rest[:2])
        )
        if not closer:
            return None
        texts = self._lines.texts
        for last in range(number, min(len(texts), number + _LONGEST_FORMULA)):
            line = texts[last] if last > number else rest[2:]
            if closer in line and (environment or line.rstrip(".,").endswith(closer)):
                self._start("fence" if environment and environment[2] else "formula", number, kept)
                self._close(last + 1)
                return last + 1
            if not environment and (closer in line or _HASHES.match(line)):
                break
        return None

    def _start(self, kind: BlockKind | Literal["paragraph"] | None, number: int, kept: int) -> None:
        self._close(number)
        del self._containers[kept:]
        self._open, self._first = kind, number

    def _close(self, end: int) -> None:
        if self._open is not None and self._open != "paragraph":
            self._markup.blocks.append(Block(self._open, self._first, end))
        self._open, self._fence, self._html_end = None, "", None

    def _add_heading(self, first: int, end: int, level: int, title: str) -> None:
        level += NESTED_LEVEL * bool(self._containers)
        self._markup.headings.append(Heading(first, end, level, title))

    def _text(self, number: int) -> str:
        return self._inner.get(number) or self._lines.texts[number]


def _after_quote_mark(line: str) -> tuple[int, str]:
    rest = line[1:].lstrip(" ")
    return max(0, len(line) - len(rest) - 2), rest
