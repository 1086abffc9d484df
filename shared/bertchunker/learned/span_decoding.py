"""From an encoder's logits to spans of words, in training and in use alike."""

from collections.abc import Iterator

import numpy as np

from bertchunker.learned.encoders import Encoders
from bertchunker.learned.grammar import Grammar, Mention
from bertchunker.learned.labels import BLANK_LINE
from bertchunker.support.arrays import Floats, Ints, log_softmax
from bertchunker.tagging.candidates import Passage


def read_words(encoders: Encoders, passage: Passage) -> tuple[Ints, Ints]:
    """Return a passage's ids, and the index of each word's first."""
    return encoders.reader.read(passage.text, np.array(passage.tokens.starts, np.int64))


def word_logits(encoders: Encoders, passages: list[Passage]) -> Iterator[Floats]:
    """Yield a row of logits for each word. No span goes on over a blank line."""
    readings = [read_words(encoders, passage) for passage in passages]
    found = encoders.logits([ids for ids, _ in readings])
    for passage, (_, words), logits in zip(passages, readings, found, strict=True):
        rows = logits[words]
        breaks = [blank.start() for blank in BLANK_LINE.finditer(passage.text)]
        openers = np.searchsorted(passage.tokens.starts, breaks)
        openers = openers[openers < len(rows)]
        rows[openers, 1::2] = np.logaddexp(rows[openers, 1::2], rows[openers, 2::2])
        rows[openers, 2::2] = -np.inf
        yield rows


def decode(grammar: Grammar, logits: Floats, eagerness: float) -> list[Mention]:
    """Return the best valid spans, with `eagerness` taken off the logit of being outside any."""
    return grammar.decode(log_softmax(logits - eagerness * np.eye(logits.shape[1])[0]))
