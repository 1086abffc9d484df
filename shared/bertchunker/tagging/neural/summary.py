"""Candidates that mean what a summary of the text means."""

from collections.abc import Sequence

from bertchunker.tagging.neural import embedding
from bertchunker.tagging.shortlist import Candidate

_DEFAULT = "facebook/bart-large-cnn"
_SUMMARY_TOKENS = 60


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Add each candidate's cosine with the summaries of its text's parts."""
    from bertchunker.tagging.neural.models import load_writer

    writer = load_writer(model, _DEFAULT, language)
    tasks = getattr(writer.network.config, "task_specific_params", None) or {}
    prefix = tasks.get("summarization", {}).get("prefix", "")  # T5 must be told its task.
    written = writer.write(texts, prefix + "{}", max_new_tokens=_SUMMARY_TOKENS, num_beams=1)
    summaries = [
        " ".join(parts).strip() or text for parts, text in zip(written, texts, strict=True)
    ]
    return embedding.rescore(summaries, candidates, language, None)
