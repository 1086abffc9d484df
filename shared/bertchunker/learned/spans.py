"""The `tokens` method: an encoder labels each word, and a grammar decodes the labels."""

from functools import partial
from pathlib import Path
from typing import Any

from bertchunker.learned.encoders import Encoders
from bertchunker.learned.grammar import Grammar, Mention, Role
from bertchunker.learned.labels import Examples, Glossary
from bertchunker.learned.settings import SpanSettings
from bertchunker.learned.span_decoding import Eagerness, decode, word_logits
from bertchunker.tagging.analysis import Analysis


class SpanTagger:
    """Encoders, the roles that they label, and how eager to be."""

    _encoders: Encoders
    _roles: list[Role]
    _eagerness: Eagerness
    _glossary: Glossary

    def __init__(self, settings: SpanSettings) -> None:
        self.settings = settings

    def fit(self, training: Examples, validation: Examples | None) -> str:
        """Fine-tune the encoders."""
        from bertchunker.learned.span_fitting import fit_spans

        self._encoders, self._roles, self._eagerness = fit_spans(
            training, validation, self.settings
        )
        self._glossary = training.glossary
        return f"{self._encoders.fingerprint()}{self._roles}{tuple(self._eagerness)}"

    def find(self, analyses: list[Analysis], together: bool) -> list[list[Mention]]:
        """Return each text's spans."""
        grammar = Grammar(self._roles, self.settings.grammar)
        if together:
            eagerness = [self._eagerness.of(analyses, self._glossary)] * len(analyses)
        else:
            eagerness = [self._eagerness.of([analysis], self._glossary) for analysis in analyses]
        return list(map(partial(decode, grammar), word_logits(self._encoders, analyses), eagerness))

    def write(self, folder: Path) -> dict[str, Any]:
        """Write the encoders, and return the rest."""
        self._encoders.save(folder)
        validated, uses_per_word = self._eagerness
        return {"roles": self._roles, "eagerness": validated, "uses_per_word": uses_per_word}

    def read(self, folder: Path, learned: dict[str, Any]) -> None:
        """Read what `write` wrote and returned."""
        self._encoders = Encoders.load(folder, self.settings.members, self.settings.device)
        self._roles, self._glossary = learned["roles"], Glossary(learned["glossary"])
        # A folder from 0.1.0 has one eagerness for all texts.
        self._eagerness = Eagerness(learned["eagerness"], learned.get("uses_per_word", 0.0))
