"""Several documents' chunks, sorted into batches of one language with their layout."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from statistics import mode

from bertchunker.records import Chunk, Source
from bertchunker.support.checks import check_text
from bertchunker.tagging.candidates import Batch
from bertchunker.tagging.languages import chunk_languages
from bertchunker.tagging.matching import Matcher
from bertchunker.tagging.zones import find_zones
from bertchunker.text.placing import place

MAX_TAGGED_LENGTH = 10_000_000

_PART_LENGTH = 1 << 20  # A longer document is counted in parts, which bounds the memory.


def chunk_texts(chunks: Sequence[Chunk | Source | str]) -> list[str]:
    """Return the texts of a document's chunks."""
    if isinstance(chunks, str | Source):
        raise TypeError("tag takes a document's chunks; for one text, call extract or pass [text]")
    return [
        check_text(c.text if isinstance(c, Chunk | Source) else c, MAX_TAGGED_LENGTH)
        for c in chunks
    ]


class Documents:
    """Documents that are read together. Their chunks are numbered through, from 0.

    Args:
        documents: The chunks of each.
        language: Their language, or `None` to detect it.
    """

    def __init__(
        self, documents: Sequence[Sequence[Chunk | Source | str]], language: str | None
    ) -> None:
        texts = list(map(chunk_texts, documents))
        self.placed = place(documents)
        self.texts = [text for each in texts for text in each]
        self.edges = list(accumulate(map(len, texts), initial=0))
        self.owners = [number for number, each in enumerate(texts) for _ in each]
        found = [[language] * len(self.texts)] if language else chunk_languages(texts)
        self.languages = [code for each in found for code in each]
        self.main_languages = [mode(self.languages[a:b] or ["en"]) for a, b in pairwise(self.edges)]

    def batches(self, banned: Callable[[str], Matcher | None]) -> Iterator[tuple[list[int], Batch]]:
        """Yield batches that cover all the chunks, each with its chunks' numbers."""
        zones = [own for placed in self.placed for own in find_zones(placed)]
        by_language = defaultdict(list)
        for number, language in enumerate(self.languages):
            by_language[language].append(number)
        for language, numbers in by_language.items():
            for part in self._parts(numbers):
                texts, owners = [self.texts[n] for n in part], [self.owners[n] for n in part]
                flags = [zones[n] for n in part]
                batch = Batch(texts, flags, owners, language, banned(language))
                batch.is_aside[:] = [self.main_languages[owner] != language for owner in owners]
                yield part, batch

    def _parts(self, numbers: list[int]) -> Iterator[list[int]]:
        """Divide chunks at places that depend on their own document alone."""
        part: list[int] = []
        length = 0
        for number in numbers:
            if part and self.owners[number] != self.owners[part[-1]]:
                length = 0
            elif length >= _PART_LENGTH:
                yield part
                part, length = [], 0
            part.append(number)
            length += len(self.texts[number]) + 16
        yield part
