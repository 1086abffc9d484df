"""Write the statistics of words, and the clues that tell the languages apart.

    pip install wordfreq
    python scripts/build_lexicon.py DATA

Counts come from the corpus's train split. Outside English it is small or missing, so wordfreq's
lists are averaged in.
"""

import math
import sys
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import numpy as np
import regex
import stop_words
import wordfreq

from bertchunker.evaluation.corpus import read_articles
from bertchunker.tagging.analysis import Analysis
from bertchunker.tagging.background import USUAL_BURSTINESS
from bertchunker.tagging.hashing import DATA_FOLDER, hash_words, short_keys
from bertchunker.tagging.inflection import base_forms
from bertchunker.tagging.languages import NAMES, clues
from bertchunker.tagging.parts_of_speech import MODELLED

PASSAGE_LENGTH, MOST_PASSAGES = 2000, 16_000
WORDS_PER_PASSAGE = 200  # fewer than it has, since words come in bursts
CORPUS_ALONE = "en", "zh", "ja"
MOST_BASES = {"en": 36_000} | dict.fromkeys(["zh", "ja", "ru"], 14_000)
RAREST_CLUE = 2e-5
HAN = regex.compile(r"\p{Han}")


def passages(articles):
    for article in articles:
        text = "\n\n".join(b.text for b in article.blocks if b.kind not in ("code", "table"))
        yield from (text[at : at + PASSAGE_LENGTH] for at in range(0, len(text), PASSAGE_LENGTH))


def frequencies(language):
    if language not in wordfreq.available_languages("small"):
        return dict.fromkeys(stop_words.get_stop_words(language), 1e-3)
    return wordfreq.get_frequency_dict(language, "small")


def write_words(language, texts):
    holders, repeaters = Counter(), Counter()
    for text in texts:
        analysis = Analysis(text, language)
        uses = Counter(map(analysis.bases.__getitem__, analysis.tokens.ids.tolist()))
        holders.update(uses.keys())
        repeaters.update(base for base, count in uses.items() if count > 1)
    sources = [{base: n / len(texts) for base, n in holders.items() if n >= 3}] if texts else []
    if language not in CORPUS_ALONE:
        known, uses = frequencies(language), Counter()
        for base, share in zip(base_forms(list(known), language), known.values(), strict=True):
            uses[base] += share
        sources += 2 * [{b: -math.expm1(-WORDS_PER_PASSAGE * n) for b, n in uses.items()}]
    shares = Counter()
    for source in sources:
        shares.update(
            {base: n / len(sources) for base, n in source.items() if any(map(str.isalpha, base))}
        )
    kept = shares.most_common(MOST_BASES.get(language, 8000 if language in MODELLED else 2000))
    values = [
        (
            100 * math.log(share) / -math.log(MOST_PASSAGES),
            (100 * repeaters[base] + 5 * USUAL_BURSTINESS) / (holders[base] + 5),
        )
        for base, share in kept
    ]
    keys, rows = np.unique(short_keys(hash_words([base for base, _ in kept])), return_index=True)
    unknown = min(100, values[-1][0] + 15), USUAL_BURSTINESS
    np.savez_compressed(
        DATA_FOLDER / f"words.{language}.npz",
        steps=np.diff(keys, prepend=np.uint32(0)),
        values=np.asfortranarray(
            np.vstack((np.array(values)[rows], unknown)).round().clip(0, 100), np.uint8
        ),
    )


def write_clues(codes):
    entries = {}
    for column, language in enumerate(codes):
        shares = defaultdict(float)
        for word, share in frequencies(language).items():
            # wordfreq folds these letters.
            for clue in clues(word[:-1] + "ς" if word.endswith("σ") else word):
                shares[clue] += share
        if language == "de":
            shares["-ß"] = 5e-3
        ranked = sorted(shares, key=shares.get, reverse=True)
        ranked = [clue for clue in ranked if len(clue) > 1 or not clue.isascii()]
        # In quarters. A letter tells less, since its word has mostly told the same.
        odds = {
            clue: round(math.log(shares[clue] / RAREST_CLUE) * (2 if clue[0] == "-" else 4))
            for clue in ranked[: 2500 if language in MODELLED else 1000]
            if shares[clue] > RAREST_CLUE
        }
        if language == "en":  # A title or a list may have none of the commonest words.
            odds |= {w: max(8, odds.get(w, 0)) for w in ranked[:10_000] if len(w) > 3}
        elif language == "ja":  # Only kana tell it from Chinese.
            odds = {clue: value for clue, value in odds.items() if not HAN.search(clue)}
        keys = short_keys(hash_words(list(odds))).tolist()
        for key, (clue, value) in zip(keys, odds.items(), strict=True):
            entries[key, column] = value
            if language == "zh" and HAN.search(clue):
                entries[key, codes.index("ja")] = value
    pairs = sorted(entries)
    keys, rows = np.unique(np.array([key for key, _ in pairs], np.uint32), return_inverse=True)
    np.savez_compressed(
        DATA_FOLDER / "languages.npz",
        codes=codes,
        steps=np.diff(keys, prepend=np.uint32(0)),
        row_steps=np.diff(rows, prepend=0).astype(np.uint8),
        columns=np.array([column for _, column in pairs], np.uint8),
        odds=np.array([entries[pair] for pair in pairs], np.uint8),
    )


if __name__ == "__main__":
    codes = sorted(NAMES.keys() - {"no"})
    write_clues(codes)
    articles = [a for a in read_articles(Path(sys.argv[1]) / "corpus") if a.split == "train"]
    for language in codes:
        texts = list(passages(article for article in articles if article.lang == language))
        write_words(language, Random(0).sample(texts, min(len(texts), MOST_PASSAGES)))
