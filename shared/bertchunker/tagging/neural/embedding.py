"""Candidates that mean what the text means."""

from collections.abc import Sequence

from bertchunker.tagging.shortlist import Candidate, add_scores

_WEIGHT = 4.0
_USUAL_COSINE = 0.4


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Add each candidate's cosine with its text."""
    from bertchunker.tagging.neural.encoder import embed_candidates, embed_texts

    wholes, parts = (
        embed_texts(texts, model, language),
        embed_candidates(candidates, model, language),
    )
    return [
        add_scores(own, _WEIGHT * (vectors @ whole - _USUAL_COSINE))
        for own, vectors, whole in zip(candidates, parts, wholes, strict=True)
    ]
