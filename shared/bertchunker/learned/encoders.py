"""Fine-tuned encoders that label each token of a text of any length."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from transformers import AutoModelForTokenClassification

from bertchunker.networks.hub import choose_device, load_network, load_tokenizer, token_logits
from bertchunker.scoring.conventions import Convention
from bertchunker.scoring.token_scorer import TokenReader
from bertchunker.support.arrays import Floats, Ints
from bertchunker.support.fingerprints import hash_arrays

WINDOWS = Convention(256, 24, padded=False)
_WINDOWS_PER_BATCH = 8


class Encoders:
    """An ensemble of token classifiers with one tokenizer, whose logits are averaged."""

    def __init__(self, tokenizer: Any, networks: Sequence[Any] = ()) -> None:
        self.tokenizer, self.networks = tokenizer, list(networks)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoders, (self.tokenizer, self.networks)  # A pickled reader would lose a setting.

    @cached_property
    def reader(self) -> TokenReader:
        """What turns texts into their input."""
        return TokenReader(self.tokenizer, WINDOWS)

    def logits(self, sequences: Sequence[Ints]) -> list[Floats]:
        """Return a row of logits for each token."""

        def classify(windows: list[Ints]) -> list[Floats]:
            members = [token_logits(network, windows) for network in self.networks]
            return [np.mean(logits, axis=0) for logits in zip(*members, strict=True)]

        order = np.argsort(list(map(len, sequences)), kind="stable")  # for little padding
        found = self.reader.classify(
            [sequences[i] for i in order.tolist()], classify, _WINDOWS_PER_BATCH
        )
        return [found[place] for place in order.argsort()]

    def ids(self, text: str) -> Ints:
        """Return a text's tokens."""
        return self.reader.read(text, np.zeros(0, np.int64))[0]

    def mean_logits(self, texts: Sequence[str]) -> Floats:
        """Return a row for each text: the mean over its tokens."""
        return np.array([rows.mean(axis=0) for rows in self.logits(list(map(self.ids, texts)))])

    def fingerprint(self) -> str:
        """Return a hash of the weights."""
        weights = (weight for network in self.networks for weight in network.parameters())
        return hash_arrays(weight.detach().cpu().numpy() for weight in weights)

    def save(self, folder: Path) -> None:
        """Write an ordinary Hugging Face folder for each member."""
        for number, network in enumerate(self.networks, 1):
            network.save_pretrained(folder / f"member-{number}")
            self.tokenizer.save_pretrained(folder / f"member-{number}")

    @classmethod
    def load(cls, folder: Path, members: int, device: str | None) -> Encoders:
        """Read what `save` wrote."""
        networks = []
        for member in (folder / f"member-{number + 1}" for number in range(members)):
            if not member.is_dir():
                raise FileNotFoundError(f"the saved tagger lacks {member}")
            network, missing = load_network(AutoModelForTokenClassification, str(member))
            if missing:
                raise ValueError(f"{member} is damaged: it lacks {missing[0]}")
            networks.append(network.to(choose_device(device)))
        return cls(load_tokenizer(str(folder / "member-1")), networks)
