"""Write how English words are used: their dictionary form, their case, and in how many fields.

    python scripts/build_usage.py DATA

Counts come from the corpus's train split, with the tagger's own parts of speech. Each genre is a
field.
"""

import json
import lzma
import sys
from collections import Counter, defaultdict
from itertools import batched
from pathlib import Path
from random import Random

import numpy as np

from bertchunker.evaluation.corpus import read_articles
from bertchunker.tagging import parts_of_speech as pos
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.background import USAGE_FILE
from bertchunker.tagging.inflection import base_forms, singulars
from bertchunker.tagging.tokens import STOP, following, preceding

PASSAGE_LENGTH, PASSAGES_PER_SOURCE, LEAST_USES = 1500, 2500, 6
RAREST_SHARE, COMMONEST_SHARE = 1e-3, 0.05  # of a field's passages


def read_fields(data):
    sources, fields = defaultdict(list), defaultdict(list)
    for article in read_articles(data / "corpus"):
        if article.split == "train" and article.lang == "en" and article.genre != "fiction":
            text = "\n\n".join(b.text for b in article.blocks if b.kind == "paragraph")
            parts = (text[at : at + PASSAGE_LENGTH] for at in range(0, len(text), PASSAGE_LENGTH))
            sources[article.genre, article.id.split("/")[0]] += parts
    for (field, _), parts in sources.items():
        fields[field] += Random(0).sample(parts, min(len(parts), PASSAGES_PER_SOURCE))
    return fields


def count(passages, words, holders, pairs):
    """Add to each word's counts, to the passages with each base form, and to the pairs' cases."""
    analysis = Analysis("\n\n".join(passages), "en")
    tokens, shapes = analysis.tokens, analysis.shapes
    parts = pos.guess_parts(tokens, analysis.words, shapes, "en").parts
    is_capital = (shapes.first == pos.CAPITAL)[tokens.ids]
    # Only a word within a sentence, and apart from any name, shows its own case.
    is_plain = tokens.joined & ~(is_capital & (preceding(is_capital) | following(is_capital)))
    # A unit follows its number, and an abbreviation has its stop or ends a name.
    is_bound = tokens.joined & preceding((shapes.first == pos.DIGIT)[tokens.ids])
    is_short = is_capital & (shapes.lengths < 5)[tokens.ids]
    is_bound |= is_short & (tokens.first_marks[1:] == STOP)
    is_bound |= is_short & preceding(is_capital) & ~following(is_capital & tokens.joined)
    is_bound |= following(analysis.among(frozenset(["of"]))[tokens.ids])  # "thousands of"
    is_noun = np.isin(parts, (pos.NOUN, pos.NAME, pos.FOREIGN)) & ~is_bound
    is_acronym = shapes.is_acronym[tokens.ids]
    flags = None, is_noun, is_plain, is_plain & is_capital, is_plain & is_acronym
    columns = [np.bincount(tokens.ids, each) for each in flags]
    for word, row in zip(analysis.words, np.transpose(columns), strict=True):
        words[word] += row
    owners = np.cumsum([len(each) + 2 for each in passages]).searchsorted(tokens.starts, "right")
    bases = np.array(analysis.bases, object)[tokens.ids]
    holders.update(base for base, _ in set(zip(bases, owners.tolist(), strict=True)))
    lower = np.array(analysis.words, object)[tokens.ids]
    for at in np.flatnonzero(tokens.joined & following(tokens.joined)).tolist():
        pairs[f"{lower[at]} {lower[at + 1]}"] += 1 if is_capital[at] and is_capital[at + 1] else -1


def describe(word, words, everywhere):
    uses, nouns, plain, capitals, acronyms = words[word]
    # "earnings" and "economics" have no singular that is much used as a noun.
    least = nouns / (3 if word.endswith("ings") else 20)
    known = [each for each in singulars(word) if each in words and words[each][1] >= least]
    known *= f"{word}es" not in words  # "lens" is no plural.
    form = max(known, key=lambda each: words[each][1], default=word)
    if acronyms > 0.25 * plain:
        form = word.upper()
    elif capitals >= 0.6 * plain:
        form = word.title()
    return [form * (form != word), round(100 * everywhere), round(100 * nouns / uses)]


if __name__ == "__main__":
    fields = read_fields(Path(sys.argv[1]))
    words, holders, pairs = defaultdict(float), defaultdict(Counter), Counter()
    for field, passages in fields.items():
        for some in batched(passages, 200, strict=False):
            count(some, words, holders[field], pairs)
    kept = sorted(word for word in words if words[word][0] >= LEAST_USES and word[0].isalpha())
    shares = [
        [holders[field][base] / len(fields[field]) for field in fields]
        for base in base_forms(kept, "en")
    ]
    # The mean of the three fields that use it least, from 0 for rare to 1 for common.
    least = np.log(np.sort(shares)[:, :3].clip(RAREST_SHARE, COMMONEST_SHARE)).mean(axis=1)
    spreads = (least - np.log(RAREST_SHARE)) / np.log(COMMONEST_SHARE / RAREST_SHARE)
    usage = {w: describe(w, words, spread) for w, spread in zip(kept, spreads, strict=True)}
    names = sorted(pair for pair, lead in pairs.items() if lead >= LEAST_USES)
    text = json.dumps({"words": usage, "names": names}, ensure_ascii=False, separators=(",", ":"))
    USAGE_FILE.write_bytes(lzma.compress(text.encode()))
