"""Checks that tests share, and counters that can be pickled."""

from itertools import accumulate, pairwise

import numpy as np
import regex

FRAGMENTS = [
    *"rain The Dr. 3.14 end. why? [SEP] <|endoftext|> Привет ``` | |---| === , )".split(),
    *("$$", "[a", "](b)"),
    *" " * 3,
    *'\n\r\t\f\x1c\x85\u2029\xa0\0\ufeff"。，「🧪\u0301\u200d\u0600\ud800',
    *("  ", "\n\n", "\r\n", "# ", "## ", "- ", "> ", "1. ", "= ", "x" * 30, "---\n", "a: b\n"),
    *(
        "<table><tr>",
        "</table>",
        "<!--",
        "今天",
        "👩\u200d👩\u200d👧",
        "🇩🇪",
        "e\u0301",
        "\u1100\u1161\u11a8",
    ),
]


def words(text):
    return text.split()


def quarters(text):
    return len(text) // 4


def squares(text):
    """A counter whose parts add up to far less than the whole."""
    return len(text) ** 2 // 40


class Favouring:
    """A scorer that likes the words that begin with `prefix`."""

    def __init__(self, prefix):
        self.prefix = prefix

    def score(self, documents):
        return [
            np.array([6 if d.text.startswith(self.prefix, start) else -6 for start in d.starts])
            for d in documents
        ]


def texts_of(chunks):
    return [chunk.text for chunk in chunks]


def check_promises(chunker, text, chunks=None):
    chunks = chunker.split(text) if chunks is None else chunks
    assert [chunk.size for chunk in chunks] == chunker.count(texts_of(chunks))
    covered = 0
    for chunk in chunks:
        assert chunk.text == text[chunk.start : chunk.end] == chunk.text.strip() != ""
        assert not text[covered : chunk.start].strip()
        assert chunker.chunk_overlap or chunk.start >= covered
        assert 0 <= chunk.score <= 1
        if chunker.chunk_size and chunk.size > chunker.chunk_size:
            assert len(regex.findall(r"\X", chunk.text)) == 1
        covered = chunk.end
    assert not text[covered:].strip()
    assert all(a.start < b.start and a.end < b.end for a, b in pairwise(chunks))
    return chunks


def check_graphemes(text, chunks):
    edges = set(accumulate(map(len, regex.findall(r"\X", text)), initial=0))
    for chunk in chunks:
        # Trimming has the last word where a space carries an accent.
        assert chunk.start in edges or text[chunk.start - 1].isspace()
        assert chunk.end in edges or text[chunk.end].isspace()
