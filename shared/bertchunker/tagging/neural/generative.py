"""Tags that a T5 model writes, which need not be in the text."""

from collections import Counter

from bertchunker.tagging.candidates import Candidate, Passage
from bertchunker.tagging.neural.models import load_writer

DEFAULT_MODEL = "google/flan-t5-small"
PROMPT = "Write a list of keywords for this text.\n\n{}\n\nKeywords:"
TUNED_MARK = "bertchunker_tag_tokens"  # in the config: the most that a list of tags takes

_DRAFTS = 4
_DRAFT_TOKENS = 16
_WEIGHT = 0.6
_UNSEEN_SCORE = -1.5


def rescore(passages: list[Passage], model: str | None) -> None:
    """Add the phrases that the model writes, and favour those of the text that it repeats."""
    writer = load_writer(model, DEFAULT_MODEL, passages[0].language)
    if length := getattr(writer.network.config, TUNED_MARK, None):
        written = writer.write(passages, PROMPT, max_new_tokens=length, num_beams=1)
        for passage, lists in zip(passages, written, strict=True):
            passage.candidates = _as_written(passage, lists)
        return
    written = writer.write(
        passages,
        PROMPT,
        max_new_tokens=_DRAFT_TOKENS,
        num_beams=_DRAFTS,
        num_return_sequences=_DRAFTS,
    )
    for passage, drafts in zip(passages, written, strict=True):
        # Read as any text is, the drafts lose their stop words, stop phrases and repeats.
        tags = Passage("\n\n".join(drafts), passage.language, passage.stop_phrases).candidates
        uses = Counter({tag.stems: len(tag.places) for tag in tags})
        known = {candidate.stems for candidate in passage.candidates}
        for tag in tags:
            if tag.stems not in known:
                tag.places, tag.score = [], _UNSEEN_SCORE
                passage.candidates.append(tag)
        passage.add_scores(
            [_WEIGHT * min(uses[each.stems], _DRAFTS) ** 0.5 for each in passage.candidates]
        )


def _as_written(passage: Passage, lists: list[str]) -> list[Candidate]:
    """A fine-tuned model writes its user's own tags, best first, so they are taken whole."""
    tags: dict[str, Candidate] = {}
    for written in lists:
        for rank, tag in enumerate(dict.fromkeys(filter(None, map(str.strip, written.split(";"))))):
            read = Passage(tag, passage.language, passage.stop_phrases)
            if not read.has_stop_phrase:
                found = tags.setdefault(tag.lower(), Candidate(tag, tuple(read.tokens.stems)))
                found.score += 1 / (1 + rank)
    return list(tags.values())
