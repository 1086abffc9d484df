"""Count the background statistics of words on the corpus's training split."""

import gzip
import json
import math
import sys
from collections import Counter, defaultdict
from random import Random

from bertchunker.reading.corpus import read_articles
from bertchunker.tagging.background import LEXICON_FOLDER, SUFFIX_LENGTH
from bertchunker.tagging.parts_of_speech import ARTICLES, OBJECT_STARTS, SUBJECT_ENDS
from bertchunker.tagging.tokens import tokenise

PASSAGE_LENGTH = 2000
MOST_PASSAGES = 16_000
LEAST_USES = 4
BEFORE_A_VERB = SUBJECT_ENDS | set("to be is are was were been has have had also that".split())


def passages(articles):
    for article in articles:
        text = "\n\n".join(b.text for b in article.blocks if b.kind not in ("code", "table"))
        yield from (text[at : at + PASSAGE_LENGTH] for at in range(0, len(text), PASSAGE_LENGTH))


def count_usages(tokens, usages):
    """Add to each word's uses: in all, as a verb, in an article's phrase, and last in it."""
    words, joined = ["", *tokens.words, ""], [False, *tokens.joined, False]
    is_content = [False, *tokens.is_content, False]
    in_phrase = False
    for at in range(1, len(words) - 1):
        before, after = words[at - 1] * joined[at], words[at + 1] * joined[at + 1]
        in_phrase = is_content[at] and (before in ARTICLES or (in_phrase and joined[at]))
        if is_content[at]:
            is_verb = before in BEFORE_A_VERB or after in OBJECT_STARTS
            counts = usages[words[at]]
            counts[0] += 1
            counts[1] += is_verb
            counts[2] += in_phrase and not is_verb
            counts[3] += in_phrase and not is_verb and not (after and is_content[at + 1])


def shares(counts, prior):
    """Return the three shares of `Usage`, smoothed towards `prior`."""
    uses, verb, nominal, head = counts
    pairs = (verb, uses), (nominal, uses), (head, nominal)
    return [round((100 * n + 3 * p) / (of + 3)) for (n, of), p in zip(pairs, prior, strict=True)]


def usage_table(usages):
    suffixes = defaultdict(lambda: [0] * 4)
    for word, counts in usages.items():
        if counts[0] < 5 * LEAST_USES:
            suffix = f"-{word[-SUFFIX_LENGTH:]}"
            suffixes[suffix] = [a + b for a, b in zip(suffixes[suffix], counts, strict=True)]
    usual = 5, 40, 50
    table = {suffix: shares(counts, usual) for suffix, counts in suffixes.items() if counts[0] > 50}
    for word, counts in usages.items():
        if counts[0] >= LEAST_USES:
            table[word] = shares(counts, table.get(f"-{word[-SUFFIX_LENGTH:]}", usual))
    return table


def build(language, texts):
    holders, repeaters, usages = Counter(), Counter(), defaultdict(lambda: [0] * 4)
    for text in texts:
        tokens = tokenise(text, language)
        stems = Counter(s for s, keep in zip(tokens.stems, tokens.is_content, strict=True) if keep)
        holders.update(stems.keys())
        repeaters.update(stem for stem, count in stems.items() if count > 1)
        if language == "en":
            count_usages(tokens, usages)
    stems = {
        stem: [
            round(100 * math.log(len(texts) / count) / math.log(len(texts))),
            round((100 * repeaters[stem] + 5 * 30) / (count + 5)),
        ]
        for stem, count in holders.items()
        if count >= 3
    }
    tables = json.dumps(
        {"stems": stems, "usages": usage_table(usages)}, sort_keys=True, separators=",:"
    )
    (LEXICON_FOLDER / f"{language}.json.gz").write_bytes(gzip.compress(tables.encode(), mtime=0))


if __name__ == "__main__":
    articles = [article for article in read_articles(sys.argv[1]) if article.split == "train"]
    for language in sorted({article.lang for article in articles}):
        texts = list(passages(article for article in articles if article.lang == language))
        build(language, Random(0).sample(texts, min(len(texts), MOST_PASSAGES)))
