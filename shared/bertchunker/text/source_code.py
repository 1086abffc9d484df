"""Telling source code from prose, where no fence says which it is."""

import re
from collections.abc import Iterable, Sequence

from bertchunker.text.blocks import Block, TextLines

_OPENING = re.compile(r'#!/|/\*|<\?php|#include [<"]')
_DOCSTRING = re.compile("(?:__doc__ = )?r?(?:\"{3}|'{3})")
_COMMENTS = "#", "//", "/*", "*", "--", ";"
_STATEMENT = re.compile(
    r"""(?:async\ )?def\ \w+\( | class\ \w+.*[:{]$ | @[\w.]+(?:\(|$)
    | import\ [\w.{*"(]\S*(?:,.*|\ as\ \w+|\ .*from\ .*)?$ | from\ [\w.]+\ import\s
    | (?:if|for|while|with|elif|except)\ .*[=(_].*:$ | (?:try|else):$
    | (?:(?:export|const|let|var|local)\ )*                          # an assignment
      [A-Za-z_$][\w.\[\]'"]*(?:,\ \w+)*(?::\ [^=]+)?\ ?[-+:?]?=\ ?\S
    | [A-Za-z_][\w.]*\(.*[(),;]$ | [)\]}]+[,;:]?$ | .*(?:\{|\);)$    # a call, or brackets
    | [\d'"(]\S*,(?:\ \S+,)*$                                       # data
    | \[[\w.-]+\]$ | [a-z_][\w.-]*:(?:\ \S+)?$                       # INI, TOML and YAML
    | (?:FROM|RUN|COPY|ENV|CMD|WORKDIR)\ [^A-Z] | set\ - | echo\ ["$] | cd\ \S+$ | (?:fi|done|end)$
    """,
    re.VERBOSE,
)
_CLOSES = re.compile(r"[)\]}]|(?:else|elif|except|finally|end|fi|done)\b")
_SYMBOLS = re.compile(r"[;{}]$| = |==|\w\(|^[#$>%]", re.MULTILINE)
_SAMPLE_LINES = 40
_LONGEST_CODE_LINE = 200


def is_source_code(lines: TextLines, blocks: Iterable[Block]) -> bool:
    """Tell whether most lines at the margin, outside `blocks` and comments, are statements."""
    texts, indents, _ = lines
    opening = next((line for line in texts if line[0] != "#"), "")
    if _OPENING.match(texts[0]) or _DOCSTRING.match(opening):
        return True
    outside: list[int] = []
    number = 0
    for block in blocks:
        outside += range(number, block.start)
        number = block.end
    outside += range(number, len(texts))
    margin = [n for n in outside if not indents[n] and not texts[n].startswith(_COMMENTS)]
    sample = margin[:: len(margin) // _SAMPLE_LINES + 1]
    allowed = (len(sample) - 1) // 2
    for number in sample:
        if len(texts[number]) > _LONGEST_CODE_LINE or not _STATEMENT.match(texts[number]):
            allowed -= 1
            if allowed < 0:
                return False
    # One statement alone may be a formula, unless it opens a body.
    return len(sample) > 1 or any(
        texts[n][-1] in "{(," or texts[n].startswith(("def ", "class ")) for n in sample
    )


def top_level_blocks(lines: TextLines) -> list[Block]:
    """Return each definition or run of statements, with the comments and decorators above it."""
    texts, indents, after_blank = lines
    starts = [0]
    for number in range(1, len(texts)):
        is_apart = after_blank[number] or indents[number - 1]
        if is_apart and not indents[number] and not _CLOSES.match(texts[number]):
            starts.append(number)
    return [
        Block("source code", *span) for span in zip(starts, [*starts[1:], len(texts)], strict=True)
    ]


def reads_as_prose(lines: Sequence[str]) -> bool:
    """Tell whether the lines of one paragraph are sentences, though their layout says code."""
    text = "\n".join(lines)
    is_finished = text.rstrip("\"')”»")[-1:] in tuple(".!?:。") or len(text) > 120
    return is_finished and len(_SYMBOLS.findall(text)) <= len(text) // 200
