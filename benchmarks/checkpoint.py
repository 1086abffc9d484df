"""A token classifier through bertchunker, beside the published loop on the same weights."""

from functools import partial

import numpy as np
from transformers import AutoModelForTokenClassification, AutoTokenizer

import published
from bertchunker import Checkpoint, Chunker, Document
from bertchunker.scoring.loading import load_scorer
from timing import RETRIEVAL_SETS, megabytes, parser_for, retrieval_texts, seconds, show

if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("model", help="a folder or Hub id in the convention of bert-chunker-3.5")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--length", type=int, default=25_000, help="characters from each set")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    texts = [retrieval_texts(options.data, [name])[0][: options.length] for name in RETRIEVAL_SETS]
    model = AutoModelForTokenClassification.from_pretrained(options.model).eval().to(options.device)
    loop = partial(published.split, model, AutoTokenizer.from_pretrained(options.model), limit=254)
    baseline = seconds(lambda: list(map(loop, texts)), options.repeats)
    print(f"The published loop: {1000 * megabytes(texts) / baseline:.1f} kB/s")

    rows, scores = [], {}
    for precision in "fp32", "auto":
        checkpoint = Checkpoint(options.model, precision=precision)
        split = Chunker(model=checkpoint, device=options.device).split_many
        scorer = load_scorer(checkpoint, options.device)
        scores[precision] = np.concatenate(scorer.score([Document(text[:8000]) for text in texts]))
        time = seconds(lambda split=split: list(split(texts)), options.repeats)
        correlation = np.corrcoef(scores[precision], scores["fp32"])[0, 1]
        rows.append(
            {"precision": precision, "speed": f"{baseline / time:.1f}x", "r": f"{correlation:.4f}"}
        )
    show("Speed over the published loop, and correlation with fp32", rows)
