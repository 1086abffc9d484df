"""The `tokens` method: an encoder labels each word, and a grammar decodes the labels."""

from pathlib import Path
from typing import Any

from bertchunker.learned.encoders import Encoders
from bertchunker.learned.grammar import Grammar, Mention, Role
from bertchunker.learned.labels import Examples
from bertchunker.learned.settings import SpanSettings
from bertchunker.learned.span_decoding import decode, word_logits
from bertchunker.tagging.candidates import Passage


class SpanTagger:
    """Encoders, the roles that they label, and how eager to be."""

    _encoders: Encoders
    _roles: list[Role]
    _eagerness: float

    def __init__(self, settings: SpanSettings) -> None:
        self.settings = settings

    def fit(self, training: Examples, validation: Examples | None) -> str:
        """Fine-tune the encoders."""
        from bertchunker.learned.span_fitting import fit_spans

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
