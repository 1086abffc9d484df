"""What a file is read as."""

from bisect import bisect_right
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Source:
    """A document's text, and what tells where a part of it stands in the original.

    Attributes:
        text: The text. That of a converted file is Markdown.
        title: The document's title, if it has one.
        pages: The offset in `text` where each page starts. A page without text starts where the
            next one does. It is empty for a file without pages.
        times: For subtitles, the offset where each cue starts, and its time in seconds.
        notes: What the user should know: a guessed encoding, or pages without text.
    """

    text: str
    title: str | None = None
    pages: tuple[int, ...] = ()
    times: tuple[tuple[int, float], ...] = ()
    notes: tuple[str, ...] = ()

    def locate(self, start: int, end: int) -> dict[str, int | float]:
        """Say where `text[start:end]` is in the original.

        Args:
            start: An offset in `text`, such as a chunk's.
            end: The offset after its last character.

        Returns:
            `page` and `last_page`, counted from 1, for a file with pages; `time`, in seconds, for
            subtitles; and nothing for other files.
        """
        if self.pages:
            first, last = (bisect_right(self.pages, at) for at in (start, max(start, end - 1)))
            return {"page": first, "last_page": last}
        if self.times:
            cue = bisect_right(self.times, start, key=lambda cue: cue[0])
            return {"time": self.times[max(0, cue - 1)][1]}
        return {}
