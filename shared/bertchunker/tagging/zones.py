"""Which characters of a document are prose, headings, code or mere markup."""

import re
import string
from collections.abc import Iterator

import numpy as np

from bertchunker.support.arrays import Ints
from bertchunker.tagging.tokens import CODE, HEADING, HIDDEN, INLINE_CODE, WRAPPED
from bertchunker.text.blocks import Block
from bertchunker.text.placing import Placed

_BLOCK_ZONES = dict.fromkeys(["fence", "indented code", "source code"], CODE)
_BLOCK_ZONES |= dict.fromkeys(["formula", "comment", "directive", "front matter"], HIDDEN)
_FIRST_LINE = re.compile(r".*")
_TELLING_FIELD = re.compile(
    r"""^["']?(?:title|description|summary|tags|keywords)["']? ?[:=](.*)""", re.M | re.I
)
_ADDRESS_LETTERS = string.ascii_letters + string.digits + "._-~:+%*"
_REST = r"""[^\s<>()\[\]"'`|,\u3000-\u9fff\uac00-\uffef]*+"""
# Each alternative opens with a plain character, which lets the search skip over the prose.
_MARKUP = re.compile(
    rf"""
    `(?:``+|_|(?=[^`<>]{{1,200}}+(?:<[^`<>]*+>)?`_\b|[^`<>]{{1,200}}+<[^`<>]*+>`))(?P<nothing>)
    | ``?(?:[-~.]*+(?P<name>[\w.+\#-]++(?:\ [a-z][a-z-]*+)?)(?:\(\))?|(?P<code>[^`\n]{{1,300}}+))``?
    | \](?:\((?:[^()\n]|\([^()\n]*\))*+\)|\[[^\[\]\n]*+\])
    | \[[!^]\w++\]
    | <(?P<element>script|style|svg|math)\b(?:[^<]++|<(?!/?(?P=element)))*+</\w++>
    | <(?:pre|code|kbd|samp|tt)\b[^<>]*+>(?P<quoted>[^<]*+)(?=<)
    | <(?:!(?:[^<>]*+)|/?[A-Za-z][^\s<>]*+(?:[ \t\r\n]++[\w:-]++(?:=[^<>]*+)?){{0,9}}+\ ?/?)>
    | \{{[^{{}}\n]{{0,200}}+\}}
    | \$[^\s$\d][^$\n]{{0,200}}+(?<=\S)\$(?!\d)
    | \\(?:(?:[a-z]{{0,4}}(?:cite|ref)[a-z]?|label|begin|end|url|usepackage|documentclass|input
        |includegraphics)(?:\[[^\]\n\\]*+\])?\{{[^{{}}\n]*+\}}|[a-z]++\*?\{{)
    | :(?:::*+[\w-]*+|[a-z]++(?::[a-z]++)?:(?=`)|(?<!\w:)[a-z][a-z_]++:(?!\w))
    | \n[ \t]*+(?:\.\.\ (?:note|warning|tip|important|caution|seealso|admonition)::|\.\.\ .*+
        |:[a-z][\w .*-]{{0,60}}+:(?=\s)|\[[^\[\]\n]++\]:\ .*+|import\ .{{1,200}}?\ from\ ['"].*+
        |!!!\ \w++|WEBVTT)
    | /(?P<path>{_REST}) | @(?P<user>\w{_REST}) | =(?P<value>"[^"\n]*+"|\w{_REST})
    | \\(?P<folder>[A-Za-z]{_REST}) | -(?P<syllable>\r?\n[ \t]*+[^\W\dA-Z]++)
    """,
    re.VERBOSE,
)
_PLAIN_PAIR = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?/[^\W\d_]*(?:-[^\W\d_]+)?[.:;!?*]*")  # "and/or"
_INNER_ADDRESS = re.compile(r"[/@\\=]")
_SMALL_LETTERS = "".join(filter(str.islower, map(chr, range(0x80, 0x500))))


def find_zones(placed: Placed) -> list[Ints]:
    """Return the layout's flags, such as `CODE`, for each character of each chunk."""
    text, (headings, blocks, wraps) = placed.source.text, placed.outline
    base = min((start for start, _ in placed.spans), default=0)
    stop = max((end for _, end in placed.spans), default=0)
    zones = np.zeros(stop - base, np.uint8)
    marked = [(heading.start, heading.end, HEADING) for heading in headings]
    for start, end, zone in (*marked, *(each for b in blocks for each in _block_zones(text, b))):
        zones[max(0, start - base) : max(0, end - base)] = zone
    for start, end, zone in _inline_zones(text[base:stop]):
        zones[start:end] |= zone
    zones[wraps - base] |= WRAPPED
    return [zones[start - base : end - base] for start, end in placed.spans]


def _block_zones(text: str, block: Block) -> Iterator[tuple[int, int, int]]:
    if zone := _BLOCK_ZONES.get(block.kind):
        yield block.start, block.end, zone
    if block.kind == "fence" and (label := _FIRST_LINE.match(text, block.start, block.end)):
        yield *label.span(), HIDDEN
    elif block.kind == "front matter":
        for field in _TELLING_FIELD.finditer(text, block.start, block.end):
            yield *field.span(1), HEADING * ("title" in field[0][:6].lower())


def _inline_zones(text: str) -> Iterator[tuple[int, int, int]]:
    text = f"\n{text}"  # The first line starts as the others do.
    for found in _MARKUP.finditer(text):
        (start, end), kind = found.span(), found.lastgroup
        if kind in ("name", "code", "quoted"):
            if kind == "quoted":
                yield start - 1, found.start(kind) - 1, HIDDEN
            start, end = found.span(kind)
            is_name = kind == "name" or found[kind].isidentifier()
            zone = (
                INLINE_CODE if is_name else HIDDEN if _INNER_ADDRESS.search(found[kind]) else CODE
            )
            yield start - 1, end - 1, zone
        elif kind in ("path", "user", "value", "folder", "syllable"):
            before = text[max(1, start - 80) : start]
            letters = _ADDRESS_LETTERS + _SMALL_LETTERS * (kind == "syllable")
            start -= len(before) - len(before.rstrip(letters))
            if kind != "path" or not _PLAIN_PAIR.fullmatch(text, start, end):
                yield start - 1, end - 1, HIDDEN
        elif kind != "nothing":
            yield max(0, start - 1), end - 1, HIDDEN
