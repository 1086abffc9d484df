"""The titles, directives and literal blocks of reStructuredText."""

import re

from bertchunker.text.blocks import Block, BlockKind, Heading, Markup, TextLines
from bertchunker.text.titles import rst_title

_ADORNMENT = re.compile(r"""([-=~^"'`*+#.:_<>!$%&,/;?@\\|])\1{2,}""")
_MARKS = frozenset("""-=~^"'`*+#.:_<>!$%&,/;?@\\|""")
_EXPLICIT = re.compile(r"\.\. (?:_.+:|(?:\|.+\| )?([\w:-]+)::)")
_GRID_EDGE = re.compile(r"\+[-=+]+\+|=+(?: +=+)+")
_CODE_DIRECTIVES = {"code", "code-block", "sourcecode", "doctest", "ipython", "parsed-literal"}
_PROSE_DIRECTIVES = re.compile(
    "note|warning|tip|hint|important|caution|danger|attention|error|admonition|seealso|topic"
    r"|sidebar|version\w+|deprecated|epigraph|(?:\w+:)?(?:function|class|method|attribute|option)"
)


def is_rst(lines: TextLines) -> bool:
    """Tell whether a text has a directive, or a title that Markdown would not take for one."""
    texts = lines.texts
    for number in [number for number, line in enumerate(texts) if line[0] in _MARKS]:
        line = texts[number]
        if line[0] == "." and not lines.indents[number] and _EXPLICIT.match(line):
            return True
        if line[0] != "-" and (first := _title_start(lines, number)) is not None:
            stands_apart = number + 1 == len(texts) or lines.after_blank[number + 1]
            fits = len(line) > 3 and len(line) == len(texts[number - 1])
            if first == number - 2:  # Two fences around a line of code look the same.
                if line[0] not in "`~*_" or (len(line) > 4 and len(line) >= len(texts[number - 1])):
                    return True
            elif line[0] != "=" and (fits or (stands_apart and line not in ("***", "___", "```"))):
                return True
    return False


def _title_start(lines: TextLines, underline: int) -> int | None:
    """Return the first line of the title that a line underlines, if it does."""
    texts, indents, after_blank = lines
    title = underline - 1
    if after_blank[underline] or indents[underline] or not _ADORNMENT.fullmatch(texts[underline]):
        return None
    if _ADORNMENT.match(texts[title]) or len(texts[underline]) < min(len(texts[title]), 4):
        return None
    if after_blank[title] or texts[title - 1].startswith(".. _"):
        return None if indents[title] else title
    return title - 1 if texts[title - 1] == texts[underline] else None


def read_rst(lines: TextLines, first: int = 0) -> Markup:
    """Read a text from its line `first` on. Styles of title rank in the order of first use."""
    texts, indents, after_blank = lines
    markup = Markup([], [])
    levels: dict[tuple[str, int], int] = {}
    number = first
    while number < len(texts):
        line, end = texts[number], number + 1
        if (start := _title_start(lines, number)) is not None:
            level = levels.setdefault((line[0], number - start), len(levels) + 1)
            while (
                markup.blocks and markup.blocks[-1].end == start and texts[start - 1][:4] == ".. _"
            ):
                start = markup.blocks.pop().start  # A label belongs to the title under it.
            markup.headings.append(Heading(start, end, level, rst_title(texts[number - 1])))
        elif line.startswith(".. ") or line == "..":
            name = (explicit := _EXPLICIT.match(line)) and explicit[1]
            if not (name and _PROSE_DIRECTIVES.fullmatch(name)):
                end = _end_of_indent(indents, number)
                kind: BlockKind = "fence" if name in _CODE_DIRECTIVES else "directive"
                markup.blocks.append(Block(kind, number, end))
        elif line.endswith("::") and (end := _end_of_indent(indents, number)) > number + 1:
            markup.blocks.append(Block("indented code", number + 1, end))
        elif after_blank[number] and (line.startswith(">>> ") or _GRID_EDGE.fullmatch(line)):
            while end < len(texts) and not after_blank[end]:
                end += 1
            markup.blocks.append(Block("indented code" if line[0] == ">" else "table", number, end))
        number = end
    return markup


def _end_of_indent(indents: list[int], number: int) -> int:
    later = range(number + 1, len(indents))
    return next((line for line in later if indents[line] <= indents[number]), len(indents))
