"""Tags that a T5 model writes, which need not be in the text."""

from collections import Counter

from bertchunker.tagging.candidates import Passage
from bertchunker.tagging.neural.models import load_writer

_DEFAULT = "google/flan-t5-small"
_PROMPT = "Write a list of keywords for this text.\n\n{}\n\nKeywords:"
_DRAFTS = 4
_DRAFT_TOKENS = 16
_WEIGHT = 0.6
_UNSEEN_SCORE = -1.5


def rescore(passages: list[Passage], model: str | None) -> None:
    """Add the phrases that the model writes, and favour those of the text that it repeats."""
    writer = load_writer(model, _DEFAULT, passages[0].language)
    written = writer.write(
        passages,
        _PROMPT,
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
