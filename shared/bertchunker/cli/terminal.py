"""Chunks in colour, on a terminal."""

from collections.abc import Iterator, Sequence

from bertchunker.cli.output import escaped, one_line
from bertchunker.integration.metadata import PATH_SEPARATOR
from bertchunker.records import Chunk, Source, Tags

_COLOURS = 36, 33, 32, 35


def describe(number: int, chunk: Chunk, source: Source) -> str:
    """Return a chunk's caption: its number, its pages or time, its size and its score."""
    found, parts = source.locate(chunk.start, chunk.end), [str(number)]
    if "page" in found:
        first, last = found["page"], found["last_page"]
        parts.append(f"page {first}" if first == last else f"pages {first}-{last}")
    if "time" in found:
        minutes, seconds = divmod(int(found["time"]), 60)
        parts.append(f"at {minutes // 60}:{minutes % 60:02}:{seconds:02}")
    parts += f"size {chunk.size}", f"score {chunk.score:.2f}", f"{chunk.start}-{chunk.end}"
    return " · ".join(parts)


def terminal_lines(
    source: Source, chunks: Sequence[Chunk], tags: Sequence[Tags], colour: bool
) -> Iterator[str]:
    """Yield each chunk between its caption and its tags. A bar marks the document's lines."""
    for number, (chunk, own) in enumerate(zip(chunks, tags, strict=True), 1):
        code = _COLOURS[(number - 1) % len(_COLOURS)]
        bold, tint, plain = (f"\x1b[1;{code}m", f"\x1b[{code}m", "\x1b[0m") if colour else [""] * 3
        yield f"{bold}┌ {describe(number, chunk, source)}{plain}"
        if chunk.headings:
            yield f"{bold}├ {one_line(PATH_SEPARATOR.join(chunk.headings))}{plain}"
        yield from (f"{tint}│ {line}{plain}" for line in escaped(chunk.text).split("\n"))
        yield f"{bold}└ {one_line(', '.join(own.keywords))}{plain}"
        yield ""
