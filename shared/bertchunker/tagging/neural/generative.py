"""Tags that a T5 model writes, which need not be in the text."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bertchunker.tagging.candidates import Batch, Candidates
from bertchunker.tagging.shortlist import Candidate, add_scores, shortlists

DEFAULT_MODEL = "google/flan-t5-small"
PROMPT = "Write a list of keywords for this text.\n\n{}\n\nKeywords:"
TUNED_MARK = "bertchunker_tag_tokens"  # in the config: the most that a list of tags takes

_DRAFTS = 4
_DRAFT_TOKENS = 16
_WEIGHT = 0.6


def rescore(
    texts: Sequence[str], candidates: Sequence[list[Candidate]], language: str, model: str | None
) -> list[list[Candidate]]:
    """Add the phrases that the model writes, and favour those of the text that it repeats."""
    from bertchunker.tagging.neural.models import load_writer

    writer = load_writer(model, DEFAULT_MODEL, language)
    if length := getattr(writer.network.config, TUNED_MARK, None):
        written = writer.write(texts, PROMPT, max_new_tokens=length, num_beams=1)
        return list(map(_as_written, written))
    written = writer.write(
        texts, PROMPT, max_new_tokens=_DRAFT_TOKENS, num_beams=_DRAFTS, num_return_sequences=_DRAFTS
    )
    # Read as any text is, the drafts lose all but their noun phrases.
    drafts = Candidates(Batch.of_texts(["\n\n".join(each) for each in written], language, None))
    return list(map(_merge, candidates, shortlists(drafts, np.zeros(len(drafts.kept)), 1, None)))


def _merge(own: list[Candidate], drafted: list[Candidate]) -> list[Candidate]:
    known, usual = {each.bases for each in own}, float(np.median([each.score for each in own]))
    merged = own + [Candidate(c.text, c.bases, usual) for c in drafted if c.bases not in known]
    uses = {each.bases: min(each.uses, _DRAFTS) for each in drafted}
    return add_scores(merged, [_WEIGHT * uses.get(each.bases, 0) ** 0.5 for each in merged])


def _as_written(lists: list[str]) -> list[Candidate]:
    """A fine-tuned model writes its user's own tags, best first, so they are taken whole."""
    spellings: dict[str, str] = {}
    scores: dict[str, float] = defaultdict(float)
    for written in lists:
        for rank, tag in enumerate(dict.fromkeys(filter(None, map(str.strip, written.split(";"))))):
            scores[spellings.setdefault(tag.lower(), tag)] += 1 / (1 + rank)
    return [Candidate(tag, (tag.lower(),), score) for tag, score in scores.items()]
