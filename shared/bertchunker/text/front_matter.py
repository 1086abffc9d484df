"""YAML and TOML front matter, and the title in it."""

import re

from bertchunker.text.blocks import TITLE_LEVEL, Block, Heading, Markup, TextLines
from bertchunker.text.titles import markdown_title

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_ENTRY = re.compile(r"""["']?[\w$@.-]+(?: [\w-]+)?["']? *(?::(?: |$)|=)|\[[\w.\[\]]+\]$""")
_TITLE = re.compile(r"""["']?[Tt]itle["']? *[:=] *(?:[>|][-+]?$)?(.*)""")
_QUOTED = re.compile(r""""{3}(.*)"{3}|"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)' ?""")
_MOST_LINES = 1000


def read_front_matter(lines: TextLines) -> Markup:
    """Return the block at the very start of a text, and its title as a heading that spans it."""
    texts = lines.texts
    closers = _CLOSERS.get(texts[0], ())
    if not closers:
        return Markup([], [])
    numbers = range(1, min(len(texts), _MOST_LINES))
    last = next((n for n in numbers if texts[n] in closers and not lines.indents[n]), 0)
    outer = [n for n in range(1, last) if not lines.indents[n] and texts[n][0] not in "#-]\"'"]
    # Between two rules there may as well be prose.
    if 2 * sum(bool(_ENTRY.match(texts[n])) for n in outer) <= len(outer):
        return Markup([], [])
    title = ""
    for number in outer:
        if texts[number][0] == "[":  # The keys of a TOML table are not the page's.
            break
        if found := _TITLE.match(texts[number]):
            stop = next(n for n in range(number + 1, last + 1) if not lines.indents[n])
            title = _value(" ".join([found[1], *texts[number + 1 : stop]]).strip())
            break
    return Markup([Heading(0, last + 1, TITLE_LEVEL, title)], [Block("front matter", 0, last + 1)])


def _value(source: str) -> str:
    if quoted := _QUOTED.match(source):
        return markdown_title(quoted[1] or quoted[2] or (quoted[3] or "").replace("''", "'"))
    return markdown_title(source.split(" #")[0])
