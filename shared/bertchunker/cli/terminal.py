"""Chunks in colour, on a terminal."""

import re
from collections.abc import Iterator, Sequence

from bertchunker.records import Chunk, Tags

_COLOURS = 36, 33, 32, 35
_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Spell out the characters that would steer a terminal or reorder the text around them."""
    return _UNSEEN.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def describe(number: int, chunk: Chunk) -> str:
    """Return a chunk's caption."""
    return f"{number} · size {chunk.size} · score {chunk.score:.2f} · {chunk.start}-{chunk.end}"


def terminal_lines(chunks: Sequence[Chunk], tags: Sequence[Tags], colour: bool) -> Iterator[str]:
    """Yield each chunk under its caption. A bar marks the document's lines off from ours."""
    for number, (chunk, own) in enumerate(zip(chunks, tags, strict=True), 1):
        code = _COLOURS[(number - 1) % len(_COLOURS)]
        bold, tint, plain = (f"\x1b[1;{code}m", f"\x1b[{code}m", "\x1b[0m") if colour else [""] * 3
        caption = " · ".join(filter(None, [describe(number, chunk), ", ".join(own.keywords)]))
        yield f"{bold}┌ {visible(' '.join(caption.split()))}{plain}"
        yield from (f"{tint}│ {line}{plain}" for line in visible(chunk.text).split("\n"))
        yield ""
