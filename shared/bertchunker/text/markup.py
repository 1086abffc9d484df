"""Which markup a text is written in, and what that says of its lines."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bertchunker.records import Format
from bertchunker.text.blocks import Block, Heading, Markup, TextLines
from bertchunker.text.front_matter import read_front_matter
from bertchunker.text.markdown import read_markdown
from bertchunker.text.patterns import CAPTION
from bertchunker.text.rst import is_rst, read_rst
from bertchunker.text.source_code import is_source_code, reads_as_prose, top_level_blocks
from bertchunker.text.titles import markdown_title

_BOLD_LINE = re.compile(r"(\*\*|__)(?![\s*])((?:(?!\1).){1,80})(?<![.!,;:。：\s])\1")
_FILE_NAME = re.compile(r"\S*[./]\S+")
_BOLD_LEVEL = 7


def read_markup(lines: TextLines, known: Format | None) -> Markup:
    """Read a text in its known format, or as Markdown unless it shows itself to be another."""
    if known == "code":
        return Markup([], top_level_blocks(lines))
    front = read_front_matter(lines)
    first = front.blocks[0].end if front.blocks else 0
    headings, blocks = ([], []) if known == "rst" else read_markdown(lines, first)
    hashed = [heading for heading in headings if lines.texts[heading.start][:2] in ("# ", "##")]
    hashed = [heading for heading in hashed if heading.title]
    if known == "rst" or (not (known or hashed) and is_rst(lines)):
        headings, blocks = read_rst(lines, first)
    elif not (known or front.blocks) and is_source_code(lines, blocks):
        return Markup([], top_level_blocks(lines))
    else:
        if not known and _are_prompts(hashed, lines):
            headings, hashed = sorted(set(headings) - set(hashed)), []
        is_markdown = bool(known or hashed or front.blocks)
        if not is_markdown:  # In text from a PDF, a lone dash is more likely an empty cell.
            headings = [heading for heading in headings if lines.texts[heading.end - 1] != "-"]
        blocks = [part for block in blocks for part in _code_within(block, lines, is_markdown)]
        headings = sorted([*headings, *_bold_headings(lines, headings, [*front.blocks, *blocks])])
    return Markup(front.headings + headings, front.blocks + blocks)


def _are_prompts(hashed: list[Heading], lines: TextLines) -> bool:
    """Text from a PDF loses its indents, so a root shell's prompts pass for headings."""
    if not hashed or hashed[0].start == 0 or any(heading.level > 1 for heading in hashed):
        return False
    prompts = sum(h.title[0].islower() and not lines.after_blank[h.start] for h in hashed)
    return 2 * prompts > len(hashed) and len(lines.texts) > 10 * len(hashed)


def _code_within(block: Block, lines: TextLines, is_markdown: bool) -> Iterator[Block]:
    """Leave out the prose that plain text indents, or that a fence without an end would hide."""
    texts = lines.texts
    is_unclosed = block.kind == "fence" and block.end == len(texts) and texts[-1][-1] not in "`~>}"
    if not (is_unclosed or (block.kind == "indented code" and not is_markdown)):
        yield block
        return
    inner = [n for n in range(block.start + 1, block.end) if lines.after_blank[n]]
    start = block.start
    for first, end in pairwise([block.start, *inner, block.end]):
        if reads_as_prose(texts[first:end]):
            if start < first:
                yield Block(block.kind, start, first)
            start = end
    if start < block.end:
        yield Block(block.kind, start, block.end)


def _bold_headings(lines: TextLines, headings: list[Heading], blocks: list[Block]) -> list[Heading]:
    """Find the paragraphs that are only a bold phrase, with text under them."""
    texts, indents, after_blank = lines
    found = [
        Heading(number, number + 1, _BOLD_LEVEL, markdown_title(line))
        for number, line in enumerate(texts[:-1])
        if line[0] in "*_" and after_blank[number] and not indents[number]
        if (bold := _BOLD_LINE.fullmatch(line))
        if not (CAPTION.match(bold[2]) or _FILE_NAME.fullmatch(bold[2]))
        if after_blank[number + 1] or not texts[number + 1][0].islower()
    ]
    if not found:
        return []
    taken = {n for _, start, end in blocks for n in range(start, end)}
    taken.update(n for start, end, _, _ in headings for n in range(start, end))
    marked = {heading.start for heading in headings}
    return [each for each in found if each.start not in taken and each.end not in marked]
