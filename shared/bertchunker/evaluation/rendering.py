"""Articles as text in the forms that users bring, with the places where their sections start."""

from dataclasses import dataclass
from random import Random
from typing import Literal, NamedTuple

import regex

from bertchunker.evaluation.corpus import Article, ArticlePart

_PUNCTUATION = regex.compile(r"[\p{P}\p{S}--']+", regex.V1)
_ATTACHED_MARK = regex.compile(r"[.,;:?!)](?!\w)|\((?=\w)")


@dataclass(frozen=True)
class Style:
    """How to lay an article out. The default is one line, without headings."""

    separator: str = " "
    headings: Literal["dropped", "plain", "markdown"] = "dropped"
    width: int | None = None
    punctuation: Literal["kept", "spaced", "dropped"] = "kept"
    lower_case: bool = False
    lost_headings: float = 0.0  # the chance that a heading is left out
    lost_breaks: float = 0.0  # the chance that a paragraph runs on from the one before


ONE_LINE = Style()
MARKDOWN = Style("\n\n", "markdown")
UNPUNCTUATED = Style(punctuation="dropped", lower_case=True)


class Rendering(NamedTuple):
    """A text, and the offsets at which its parts start. The first section is not listed."""

    text: str
    sections: list[int]
    paragraphs: list[int]
    sentences: list[int]  # only where the article lists them
    has_sections: bool


def render(article: Article, style: Style, random: Random | None = None) -> Rendering:
    """Lay an article out. `random` decides which headings and breaks the style loses."""
    random = random or Random(0)
    parts: list[str] = []
    sections, paragraphs, sentences = [], [], []
    length, previous, opens_section, has_body = 0, "", False, False
    for block in article.blocks:
        is_heading = block.kind == "heading"
        if is_heading:
            opens_section |= has_body
            has_body = False
            if style.headings == "dropped" or random.random() < style.lost_headings:
                continue
        text = _write(block, style)
        if not text:
            continue
        if not parts:
            separator = ""
        elif block.kind == previous == "list_item" and style.separator != " ":
            separator = "\n"
        elif block.kind == previous == "paragraph" and random.random() < style.lost_breaks:
            separator = " "
        else:
            separator = style.separator
        if separator == " " and article.lang in ("zh", "ja"):
            separator = ""  # A space would give the break away.
        start = length + len(separator)
        if opens_section and parts:
            sections.append(start)
        if opens_section or block.kind in ("paragraph", "turn"):
            paragraphs.append(start)
        sentences += [start + offset for offset in block.sentences]
        parts += separator, text
        length, previous, opens_section = start + len(text), block.kind, False
        has_body |= not is_heading
    return Rendering("".join(parts), sections, paragraphs, sentences, article.has_sections)


def _write(block: ArticlePart, style: Style) -> str:
    text = block.text.lower() if style.lower_case else block.text
    if style.punctuation == "dropped":
        text = " ".join(_PUNCTUATION.sub("", text.replace("-", " ")).split())
    elif style.punctuation == "spaced":
        text = _ATTACHED_MARK.sub(r" \g<0> ", text).replace("  ", " ")
    text = text.strip()
    if not text or style.separator == " ":
        return text.replace("\n", " ")
    if block.kind == "list_item":
        text = f"- {text}"
    if style.headings == "markdown" and block.kind == "heading":
        return f"{'#' * min(block.level, 6)} {text}"
    if style.headings == "markdown" and block.kind == "code":
        return f"```\n{text}\n```"
    if style.width and block.kind not in ("code", "table"):
        # `textwrap` is too slow for a corpus.
        line = rf"\S.{{0,{style.width}}}(?=\s|$)|\S{{1,{style.width}}}"
        return "\n".join(regex.findall(line, text))
    return text
