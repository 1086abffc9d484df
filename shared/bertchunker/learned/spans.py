"""The `tokens` method: an encoder labels each word, and a grammar decodes the labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_softmax

from bertchunker.arrays import Floats, Ints
from bertchunker.learned.encoders import Encoders
from bertchunker.learned.grammar import Grammar, Mention, Role
from bertchunker.learned.labels import BLANK_LINE, Examples
from bertchunker.learned.settings import SpanSettings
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
    return grammar.decode(log_softmax(logits - eagerness * np.eye(logits.shape[1])[0], axis=1))


class SpanTagger:
    """Encoders, the roles that they label, and how eager to be."""

    _encoders: Encoders
    _roles: list[Role]
    _eagerness: float

    def __init__(self, settings: SpanSettings) -> None:
        self.settings = settings

    def fit(self, training: Examples, validation: Examples | None) -> str:
        """Fine-tune the encoders."""
        from bertchunker.training.spans import fit_spans

        self._encoders, self._roles, self._eagerness = fit_spans(
            training, validation, self.settings
        )
        return f"{self._encoders.fingerprint()}{self._roles}{self._eagerness}"

    def find(self, passages: list[Passage], together: bool) -> list[list[Mention]]:
        """Return each passage's spans."""
        grammar = Grammar(self._roles, self.settings.grammar)
        found = word_logits(self._encoders, passages)
        return [decode(grammar, logits, self._eagerness) for logits in found]

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the encoders, and return the rest."""
        self._encoders.save(folder)
        return {"roles": self._roles, "eagerness": self._eagerness}

    def read(self, folder: Path, learned: dict[str, Any]) -> None:
        """Read what `write` wrote and returned."""
        self._encoders = Encoders.load(folder, self.settings.members, self.settings.device)
        self._roles, self._eagerness = learned["roles"], learned["eagerness"]
