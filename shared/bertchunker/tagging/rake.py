"""The default method, and every other's starting point: a weighted sum of a phrase's features.

One of them is RAKE's score (Rose et al. 2010), which the published method ranks by alone.
"""

import numpy as np

from bertchunker.support.arrays import Bools, Floats
from bertchunker.tagging.candidates import Candidates, Counted
from bertchunker.tagging.roles import ADJECTIVE, ARTICLE, LINK, NAME, OUTSIDE
from bertchunker.tagging.tokens import HEADING, preceding

# Log odds of being a keyword, as `scripts/fit_rake.py` prints them.
WEIGHTS: dict[str, float] = {
    "bias": -1.49,
    "one word": -0.82,
    "three words or more": -0.2,
    "four words or more": -0.89,
    "has a link": -0.7,
    "opens with an adjective": -0.29,
    "name": -0.21,
    "name of one word": -0.33,
    "acronym": 0.6,
    "doubt that it is a noun phrase": -1.32,
    "uses": 1.03,
    "uses of one word": -0.24,
    "uses in other chunks": 0.45,
    "share of other chunks with it": -0.7,
    "uses of its words": 0.09,
    "uses of its words, if rare": 0.54,
    "never stands alone": -0.69,
    "only in code": -1.5,
    "words in a heading": 1.0,
    "position": -0.34,
    "degree to frequency": 0.15,
    "rarity": 0.7,
    "rarity of one word": 0.32,
    "rarity of its first word": 0.04,
    "commonness": -4.59,
    "burstiness": 1.64,
    "burstiness of its last word": -0.36,
    "filler": -1.59,
    "one word in Russian": 1.45,
    "name in Russian": 1.93,
    "rarity in Russian": -2.6,
    "length of the text": -1.15,
    "one word in a long text": 0.47,
    "uses in a long text": 0.19,
    "uses of its words in a long text": 0.19,
    "position in a long text": 0.03,
    "burstiness in a long text": -0.74,
    "name in a long text": 0.27,
    "rarity in a long text": 0.14,
}

_SHORT_TEXT, _LONG_TEXT = 150, 900  # in words


def describe(candidates: Candidates) -> dict[str, np.ndarray]:
    """Return each feature's value for all the candidates."""
    batch, kept, local = candidates.batch, candidates.kept, candidates.counted.local
    tokens, shapes, words = batch.analysis.tokens, batch.analysis.shapes, batch.words
    uses = candidates.uses
    firsts, lengths = uses.firsts[local.firsts[kept]], uses.lengths[local.firsts[kept]]
    lasts = firsts + lengths - 1
    is_content = (words.roles != OUTSIDE) & (words.roles != LINK) & (words.roles != ARTICLE)
    word_uses, degrees, in_heading = _word_counts(candidates, is_content)

    # A table with a row for each word, summed over each phrase.
    weighed_uses = word_uses * words.rarity
    columns = (
        is_content,
        words.rarity,
        words.burstiness,
        word_uses,
        weighed_uses,
        in_heading,
        degrees,
    )
    table = np.array(columns, np.float32) * is_content
    sums = table.take(firsts, axis=1)
    longer = np.flatnonzero(lengths > 1)
    for step in range(1, int(lengths.max(initial=1))):
        longer = longer[lengths[longer] > step]
        sums[:, longer] += table.take(firsts[longer] + step, axis=1)
    size = sums[0]
    rarity, burstiness, word_uses, weighed_uses, in_heading = sums[1:-1] / size

    is_word = size == 1
    prose, count = candidates.prose_uses[kept], local.sizes[kept]
    repeats = np.log(np.maximum(1, candidates.free_uses[kept]), dtype=np.float32)
    holders = candidates.counted.spread.sizes[candidates.counted.spread.members[kept]] - 1
    chunks = np.bincount(batch.documents)[batch.documents][candidates.chunks]
    elsewhere = np.log1p(np.minimum(candidates.document_uses[kept] - prose, 8), dtype=np.float32)
    length = np.log(batch.sizes.clip(_SHORT_TEXT, _LONG_TEXT) / _SHORT_TEXT)[candidates.chunks]
    position = np.log1p(np.minimum(firsts - batch.edges[candidates.chunks], 300))
    is_name = local.sum(words.roles[uses.lasts] == NAME)[kept] / count
    is_russian = batch.analysis.language == "ru"  # Its tags are mostly single words.
    is_acronym = shapes.is_acronym[tokens.ids[firsts]] & is_word
    return {
        "bias": np.ones(len(kept)),
        "one word": is_word,
        "three words or more": size > 2,
        "four words or more": size > 3,
        "has a link": size < lengths,
        "opens with an adjective": words.roles[firsts] == ADJECTIVE,
        "name": is_name,
        "name of one word": is_name * is_word,
        "acronym": is_acronym,
        "doubt that it is a noun phrase": 1 - candidates.certainty[kept],
        "uses": repeats,
        "uses of one word": repeats * is_word,
        "uses in other chunks": elsewhere,
        "share of other chunks with it": holders / (chunks + 2),
        "uses of its words": word_uses,
        "uses of its words, if rare": weighed_uses,
        "never stands alone": candidates.whole_uses[kept] == 0,
        "only in code": prose == 0,
        "words in a heading": in_heading,
        "position": position,
        "degree to frequency": np.log(sums[-1]),
        "rarity": rarity,
        "rarity of one word": rarity * is_word,
        "rarity of its first word": words.rarity[firsts],
        "commonness": np.maximum(0, 0.35 - rarity),
        "burstiness": burstiness,
        "burstiness of its last word": words.burstiness[lasts],
        "filler": candidates.filler[kept],
        "one word in Russian": is_word & is_russian,
        "name in Russian": is_name * is_russian,
        "rarity in Russian": rarity * is_russian,
        "length of the text": length,
        "one word in a long text": length * is_word,
        "uses in a long text": length * repeats,
        "uses of its words in a long text": length * word_uses,
        "position in a long text": length * position,
        "burstiness in a long text": length * burstiness,
        "name in a long text": length * is_name,
        "rarity in a long text": length * rarity,
    }


def _word_counts(candidates: Candidates, is_content: Bools) -> Floats:
    """Return three rows: each word's log uses and RAKE's ratio in its chunk, and its headings."""
    batch, tokens = candidates.batch, candidates.batch.analysis.tokens
    places = np.flatnonzero(is_content)
    # A word's degree is the summed length of the runs of content words that it stands in.
    runs = np.cumsum(~(tokens.joined & preceding(is_content))[places])
    counted = Counted(batch, batch.analysis.keys[tokens.ids[places]], places)
    local, places, runs = counted.local, places[counted.order], runs[counted.order]
    degrees = local.sum(np.bincount(runs)[runs])
    in_own = local.sum(tokens.zones[places] & HEADING != 0) > 0
    in_heading = 0.7 * in_own + 0.3 * (counted.in_document(in_own) > 0)
    rows = np.zeros((3, len(is_content)), np.float32)
    for row, values in zip(
        rows, (np.log(local.sizes), degrees / local.sizes, in_heading), strict=True
    ):
        row[places] = values[local.members]
    return rows


def score(candidates: Candidates) -> Floats:
    """Return each candidate's log odds of being a keyword."""
    total = np.zeros(len(candidates.kept), np.float32)
    for name, values in describe(candidates).items():
        total += np.float32(WEIGHTS[name]) * values.astype(np.float32, copy=False)
    return total
