"""What a cut is worth at each place, by the model and the layout."""

import numpy as np

from bertchunker.chunking import selection
from bertchunker.chunking.rules import Rules
from bertchunker.chunking.segments import GainsAt, Segments, words_at
from bertchunker.support.arrays import Floats, Ints, sigmoid
from bertchunker.text.blocks import Kind
from bertchunker.text.document import Document
from bertchunker.text.words import DELIMITERS, PAUSE

# What the layout adds to the model's logit, net of the cost of a cut.
PRIORS = {
    Kind.HEADING: 3.5,
    Kind.PLAIN_HEADING: 2.5,
    Kind.PARAGRAPH: 1.0,
    Kind.LINE: 0.5,
    Kind.CODE_PARAGRAPH: 0.5,
    Kind.ITEM: 0.0,
    Kind.CODE: -0.5,
    Kind.ROW: -0.5,
    Kind.CODE_LINE: -1.0,
    Kind.SENTENCE: -2.0,
    Kind.INNER_SENTENCE: -2.0,
    Kind.WRAP: -2.0,
    Kind.CLAUSE: -2.5,
    Kind.WORD: -5.0,
    Kind.LETTER: -6.0,
    Kind.UNDER_HEADING: 0.0,
}
_UNSCORED_LOGIT = -7.0
_LOGIT_RANGE = 30.0
_LEAST_COST = 0.1  # Every cut costs something, so none is made without need.
_STRANDED_HEADING = -1e7
_AFTER_A_LEAD_IN = -2.0  # A line that ends in a colon belongs with the list or code under it.
_INSIDE_A_WORD = -50.0


def word_gains(document: Document, logits: Floats, rules: Rules, words: Ints) -> Floats:
    """Return the worth of a cut before some words. `logits` is NaN where the model has no score."""
    own, kinds = logits[words], document.kinds[words]
    gains: Floats
    if rules.selection == "greedy":
        gains = np.where(np.isnan(own), -_LOGIT_RANGE, own).astype(np.float64)
        gains = gains.clip(-selection.FORCED / 4, selection.FORCED / 4)
    else:
        priors = np.array([PRIORS[kind] for kind in range(len(PRIORS))], np.float32)
        gains = _gain(np.where(np.isnan(own), np.float32(_UNSCORED_LOGIT), own) + priors[kinds])
        gains[(kinds >= Kind.LINE) & (document.words.last[words - 1] & PAUSE != 0)] += (
            _AFTER_A_LEAD_IN
        )
        gains[kinds == Kind.UNDER_HEADING] = _STRANDED_HEADING
    if rules.threshold is not None:
        gains[sigmoid(own) >= rules.threshold] += selection.FORCED
    return gains


def _gain(logits: Floats) -> Floats:
    gains: Floats = -np.logaddexp(0, -logits.clip(-_LOGIT_RANGE, _LOGIT_RANGE)) - _LEAST_COST
    return gains


def segment_gains(document: Document, segments: Segments, gains_at: GainsAt) -> Floats:
    """Return the worth of a cut before each segment, from that before each word."""
    words, at_word = words_at(document, segments.starts)
    own = gains_at(words).astype(np.float64)
    before = [document.text[start - 1] for start in segments.starts[~at_word].tolist()]
    own[~at_word] = [_INSIDE_A_WORD / (1 + (mark in DELIMITERS)) for mark in before]
    return own
