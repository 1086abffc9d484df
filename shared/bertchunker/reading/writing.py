"""Plain text as Markdown, such that none of it passes for markup."""

import re
from collections.abc import Sequence
from itertools import takewhile

from bertchunker.text.tables import CELL_PIPE
from bertchunker.text.titles import is_real_title, markdown_title, plain_title

_LIKE_MARKUP = re.compile(
    r"^(?=#{1,6}(?:\s|$)|```|~~~|\$\$|[>|]|<[!/a-zA-Z]|\\[a-z]+\{|=.*=$|\*\*.*\*\*$|([^\w\s])\1\1+$)",
    re.MULTILINE,
)
_HEADLESS_TABLE = re.compile(r"^\|[ |]+\n\|[ |:-]+\n((?:\|.*\n?)+)", re.MULTILINE)
_INLINE_MARK = re.compile(r"[\\`*_~\[<{&]")
_FIGURE = "0123456789+-−–‑=(), "
_RAISED = str.maketrans(_FIGURE, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻⁼⁽⁾, ")
_LOWERED = str.maketrans(_FIGURE, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₋₌₍₎, ")
# An ordinal's ending, a note in brackets and a sign such as † or ® cannot be taken for a figure.
_CLEAR_ON_THE_LINE = re.compile(r"st|nd|rd|th|\[.*\]|[\Wºª]*")
# The Symbol font's signs, which files store as private characters.
SYMBOL_FONT = dict(
    enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0xF020)
)
SYMBOL_FONT |= enumerate("‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼", 0xF060)
SYMBOL_FONT |= enumerate(
    "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑", 0xF0A0
)


def plain(text: str) -> str:
    """Escape the lines that would be read as a heading, a fence, a table or the like."""
    return _LIKE_MARKUP.sub(r"\\", text)


def heading(title: str, level: int) -> str:
    """Return a heading that is read as exactly this title."""
    is_plain = markdown_title(title) == plain_title(title)
    return f"{'#' * min(level, 6)} " + (title if is_plain else _INLINE_MARK.sub(r"\\\g<0>", title))


def shifted(text: str, position: str | float | None) -> str:
    """Write a superscript or a subscript so that it joins no figure: 10⁶, 2^n, V_(max), but 1st.

    `position` is a word, such as "superscript" or "sub", or a height over the line.
    """
    where, core = str(position or "0"), text.strip()
    if re.match(r"0(?![.\d])|baseline", where) or (
        _CLEAR_ON_THE_LINE.fullmatch(core) and core.strip(_FIGURE)
    ):
        return text
    small, mark = (_LOWERED, "_") if where.startswith(("-", "sub")) else (_RAISED, "^")
    if not core.strip(_FIGURE):
        return text.translate(small)
    return text.replace(core, mark + (core if len(core) == 1 or core[0] == "(" else f"({core})"))


def fenced(code: str, language: str = "") -> str:
    """Return a block of code, within a fence that is longer than any in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`{3,}", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def table(rows: Sequence[Sequence[str]]) -> str:
    """Return a table whose header is its first row. Titles above the header become paragraphs."""
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    cells = [row for row in cells if any(row)]
    counts = [sum(map(bool, row)) for row in cells]
    titles = len(list(takewhile(lambda count: count == 1, counts))) if set(counts) - {1} else 0
    blocks = [plain("".join(row)) for row in cells[:titles]]
    if body := cells[titles:]:
        used = sorted({column for row in body for column, cell in enumerate(row) if cell})
        header = body[0] + [""] * used[-1]
        lines = [
            # A short row is not padded, or one long row would make all of them long.
            [row[column].replace("|", r"\|") for column in takewhile(len(row).__gt__, used)]
            for row in (header, *body[1:])
        ]
        lines.insert(1, ["---"] * len(used))
        blocks.append("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return "\n\n".join(blocks)


def true_title(stated: str | None) -> str | None:
    """Return a file's stated title, unless it is a file name, a code or a program's default."""
    return plain_title(stated) if stated and is_real_title(stated) else None


def with_table_headers(markdown: str) -> str:
    """Give a header to each table in which a converter left it blank."""

    def mended(found: re.Match[str]) -> str:
        rows = [CELL_PIPE.split(line)[1:-1] for line in found[1].splitlines()]
        return table([[cell.replace(r"\|", "|") for cell in row] for row in rows]) + "\n"

    return _HEADLESS_TABLE.sub(mended, markdown)
