"""From an encoder's logits to spans of words, in training and in use alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bertchunker.learned.encoders import Encoders
from bertchunker.learned.grammar import Grammar, Mention
from bertchunker.learned.labels import Glossary
from bertchunker.support.arrays import Floats, Ints, log_softmax
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.matching import BLANK_LINE

_EAGERNESS_IN_A_NEW_FIELD = 2.5  # chosen on ACTER's corp, wind and equi, each left out in turn
_PRIOR_USES = 2  # A text too short to expect many known terms is given the benefit of the doubt.


class Eagerness(NamedTuple):
    """How readily terms are found: what is taken off the logit of being outside any.

    A fine-tuned encoder is sure of the terms of its own field, and timid about those of others. So
    eagerness rises as a text uses the glossary's terms more rarely than the training texts did.
    """

    validated: float
    uses_per_word: float = 0.0  # of the glossary in training; at 0, `validated` always holds

    def of(self, analyses: list[Analysis], glossary: Glossary) -> float:
        """Return the eagerness for one document."""
        if not self.uses_per_word:
            return self.validated
        expected = self.uses_per_word * count_words(analyses)
        found = sum(len(glossary.find(analysis)) for analysis in analyses)
        novelty = max(0, expected - found) / (expected + _PRIOR_USES)
        return self.validated + novelty * (_EAGERNESS_IN_A_NEW_FIELD - self.validated)


def count_words(analyses: list[Analysis]) -> int:
    """Return the number of words in all the texts."""
    return sum(len(analysis.tokens.starts) for analysis in analyses)


def read_words(encoders: Encoders, analysis: Analysis) -> tuple[Ints, Ints]:
    """Return a text's ids, and the index of each word's first."""
    return encoders.reader.read(analysis.text, np.array(analysis.tokens.starts, np.int64))


def word_logits(encoders: Encoders, analyses: list[Analysis]) -> Iterator[Floats]:
    """Yield a row of logits for each word. No span goes on over a blank line."""
    readings = [read_words(encoders, analysis) for analysis in analyses]
    found = encoders.logits([ids for ids, _ in readings])
    for analysis, (_, words), logits in zip(analyses, readings, found, strict=True):
        rows = logits[words]
        breaks = [blank.start() for blank in BLANK_LINE.finditer(analysis.text)]
        openers = np.searchsorted(analysis.tokens.starts, breaks)
        openers = openers[openers < len(rows)]
        rows[openers, 1::2] = np.logaddexp(rows[openers, 1::2], rows[openers, 2::2])
        rows[openers, 2::2] = -np.inf
        yield rows


def decode(grammar: Grammar, logits: Floats, eagerness: float) -> list[Mention]:
    """Return the best valid spans, with `eagerness` taken off the logit of being outside any."""
    return grammar.decode(log_softmax(logits - eagerness * np.eye(logits.shape[1])[0]))
