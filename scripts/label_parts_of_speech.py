"""Label more sentences with their parts of speech, for `train_parts_of_speech.py`.

    python scripts/label_parts_of_speech.py DATA FOLDER

Multilingual BERT learns from the treebanks' train rows, and labels sentences of the corpus's train
split. FOLDER gets a file for each language, in the treebanks' format but without lemmas.
"""

import json
import re
import sys
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from bertchunker.evaluation.corpus import read_articles
from bertchunker.reading.decoding import read_records

TEACHER = "google-bert/bert-base-multilingual-cased"
LAYERS = 6  # The lower half knows the parts of speech, at half the cost.
WORDS_TO_LABEL = {"fr": 250_000, "es": 220_000, "en": 450_000, "ru": 250_000, "de": 120_000}
SENTENCES_TO_LEARN = 3000  # of each language
PARTS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
WORD = re.compile(r"\w+|[^\w\s]")
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-ZА-Я])|\n")


def batches(rows, size):
    rows = sorted(rows, key=lambda row: len(row["text"]))
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def encode(tokenizer, rows):
    """Return the inputs, and the row, token and record of each word."""
    inputs = tokenizer([row["text"] for row in rows], padding=True, return_tensors="pt")
    return inputs, [
        (number, token, word)
        for number, row in enumerate(rows)
        for word in row["words"]
        if (token := inputs.char_to_token(number, word[0])) is not None
    ]


def teach(network, tokenizer, rows):
    network.train().bert.embeddings.requires_grad_(False)
    steps = batches(rows, 24)
    Random(0).shuffle(steps)
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 2e-4, len(steps), pct_start=0.1)
    for batch in steps:
        inputs, words = encode(tokenizer, batch)
        labels = torch.full_like(inputs["input_ids"], -100)
        for number, token, word in words:
            labels[number, token] = PARTS.index(word[2])
        with torch.autocast("cpu", torch.bfloat16):
            network(**inputs, labels=labels).loss.backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()


def choose_sentences(articles, budget):
    """Draw on the genres in turn, and skip the sentences whose words are all well covered."""
    genres = defaultdict(set)
    for article in articles:
        for block in article.blocks:
            if block.kind not in ("code", "table"):
                genres[article.genre].update(SENTENCE_END.split(block.text))
    pools = [Random(0).sample(sorted(pool), len(pool)) for _, pool in sorted(genres.items())]
    seen = Counter()
    for text in filter(None, chain.from_iterable(zip_longest(*pools))):
        words = [word for word in WORD.findall(text.lower()) if word.isalpha()]
        if 10 < len(text) < 300 and sum(seen[word] < 8 for word in words) > len(words) / 10:
            seen.update(words)
            yield {"text": text, "words": [list(word.span()) for word in WORD.finditer(text)]}
            if (budget := budget - len(words)) < 0:
                return


def label(network, tokenizer, rows):
    for batch in batches(rows, 32):
        inputs, words = encode(tokenizer, batch)
        with torch.inference_mode():
            parts = network(**inputs).logits.argmax(dim=2).tolist()
        labelled = [{"split": "train", "text": row["text"], "words": []} for row in batch]
        for number, token, span in words:
            labelled[number]["words"].append([*span, PARTS[parts[number][token]], None])
        yield from labelled


if __name__ == "__main__":
    data, folder = map(Path, sys.argv[1:])
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(TEACHER)
    network = AutoModelForTokenClassification.from_pretrained(
        TEACHER, num_hidden_layers=LAYERS, num_labels=len(PARTS)
    )
    lessons = []
    for language in WORDS_TO_LABEL:
        rows = read_records(data / "grammar" / f"{language}.jsonl.xz", dict)
        rows = [row for row in rows if row["split"] == "train" and len(row["text"]) < 600]
        lessons += Random(0).sample(rows, min(len(rows), SENTENCES_TO_LEARN))
    teach(network, tokenizer, lessons)
    network.eval().bfloat16()
    articles = [article for article in read_articles(data / "corpus") if article.split == "train"]
    folder.mkdir(exist_ok=True)
    for language, budget in WORDS_TO_LABEL.items():
        chosen = choose_sentences((each for each in articles if each.lang == language), budget)
        lines = (json.dumps(row) + "\n" for row in label(network, tokenizer, chosen))
        (folder / f"{language}.jsonl").write_text("".join(lines))
