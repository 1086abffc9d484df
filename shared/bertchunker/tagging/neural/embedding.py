"""Candidates that mean what the text means."""

from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.neural.encoder import embed_candidates, embed_texts

_WEIGHT = 7.0
_USUAL_COSINE = 0.4


def rescore(passages: list[Passage], model: str | None, targets: list[str] | None = None) -> None:
    """Add each candidate's cosine with its passage, or with that passage's target."""
    texts = targets or [passage.text for passage in passages]
    wholes = embed_texts(texts, model, passages[0].language)
    for passage, vectors, whole in zip(
        passages, embed_candidates(passages, model), wholes, strict=True
    ):
        passage.add_scores(_WEIGHT * (vectors @ whole - _USUAL_COSINE))
