"""Candidates that mean what a summary of the text means."""

from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.neural import embedding
from bertchunker.tagging.neural.models import load_writer

_DEFAULT = "facebook/bart-large-cnn"
_SUMMARY_TOKENS = 60


def rescore(passages: list[Passage], model: str | None) -> None:
    """Add each candidate's cosine with the summaries of its passage's parts."""
    writer = load_writer(model, _DEFAULT, passages[0].language)
    tasks = getattr(writer.network.config, "task_specific_params", None) or {}
    prefix = tasks.get("summarization", {}).get("prefix", "")  # T5 must be told its task.
    written = writer.write(passages, prefix + "{}", max_new_tokens=_SUMMARY_TOKENS, num_beams=1)
    summaries = [
        " ".join(parts).strip() or p.text for parts, p in zip(written, passages, strict=True)
    ]
    embedding.rescore(passages, None, summaries)
