"""The tagging methods, and what each needs. A new one is a module in `neural` and a row here."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

from bertchunker.tagging.neural import attention, cluster, embedding, generative, summary
from bertchunker.tagging.shortlist import Candidate

# From texts, the candidates of each as `rake` scored them, their language and the user's `model`,
# to new candidates for each text.
type Rescore = Callable[
    [Sequence[str], Sequence[list[Candidate]], str, str | None], list[list[Candidate]]
]


class Method(NamedTuple):
    """How a method scores, and what it needs."""

    rescore: Rescore | None = None  # Each runs a network in torch. Without one, `rake` decides.
    takes_encoder: bool = True  # Its `model` is a sentence encoder, which the ranker can use too.
    wants_pairs: bool = False  # It also judges each pair of words inside a longer phrase.

    def apply(
        self,
        texts: Sequence[str],
        candidates: list[list[Candidate]],
        language: str,
        model: str | None,
    ) -> list[list[Candidate]]:
        """Return new candidates for each text. `rescore` sees only the texts that have some."""
        if self.rescore is None or not any(candidates):
            return candidates
        tagged = list(compress(texts, candidates))
        rescored = iter(self.rescore(tagged, list(filter(None, candidates)), language, model))
        return [next(rescored) if each else [] for each in candidates]


METHODS = {
    "rake": Method(),
    "embedding": Method(embedding.rescore),
    "summary": Method(summary.rescore, takes_encoder=False),
    "attention": Method(attention.rescore, takes_encoder=False, wants_pairs=True),
    "cluster": Method(cluster.rescore),
    "generative": Method(generative.rescore, takes_encoder=False),
}
