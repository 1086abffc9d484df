"""What small chunks, blended vectors and growing passages each gain over semchunk."""

import time

import numpy as np

from bertchunker import Chunker
from bertchunker.evaluation import Blended, Embedder, Grown, match_mean_size, paired_difference
from bertchunker.evaluation.retrieval import score_index
from bertchunker.evaluation.splitters import build_index
from bertchunker.networks.sentence_encoder import MINILM, load_sentence_encoder
from bertchunker.retrieval.blend import BEST_SIZE, Blend
from minilm import E5, MiniLM
from peers import semchunk_splitter
from timing import parser_for, retrieval_set, retrieval_texts, show

SETS = "chroma", "covidqa", "doc2dial", "selqa", "tatqa", "qmsum"
FIGURES = "budget_recall", "complete_answers"
PEER = "semchunk at 256"


def indexes_of(texts, same_mean_size):
    indexes = {PEER: build_index(semchunk_splitter(256), texts)}
    small = build_index(chunker := Chunker(BEST_SIZE), texts)
    if same_mean_size:
        _, indexes["semchunk at our mean size"] = match_mean_size(
            semchunk_splitter, texts, small.sizes.mean(), BEST_SIZE
        )
    return indexes | {
        f"ours at {BEST_SIZE}": small,
        "blended": build_index(Blended(chunker), texts),
        "and grown": build_index(Grown(chunker), texts),
    }


def compare(model, sets, indexes):
    embedder = Embedder(MiniLM(model))

    def figures(name, splitter):
        scores = score_index(sets[name], indexes[name][splitter], embedder)
        return 100 * np.array([getattr(scores, figure) for figure in FIGURES])

    def pair(values, form=".1f"):
        return " / ".join(format(value, form) for value in values)

    rows, peer = [], {name: figures(name, PEER) for name in sets}
    for splitter in next(iter(indexes.values())):
        own = {name: figures(name, splitter) for name in sets}
        sizes = np.concatenate([indexes[name][splitter].sizes for name in sets])
        leads = np.array([list(map(paired_difference, own[name], peer[name])) for name in sets])
        rows.append(
            {"splitter": splitter, "vectors": len(sizes), "mean size": f"{sizes.mean():.0f}"}
            | {name: pair(each.mean(1)) for name, each in own.items()}
            | {"lead": pair(leads[..., 0].mean(0), "+.1f")}
            | {"standard error": pair(np.linalg.norm(leads[..., 1], axis=0) / len(sets))}
        )
    show(f"{model}: budget recall / complete answers", rows)


def cost(texts):
    """Show the processor time of blending beside that of embedding, with nothing cached."""
    model = load_sentence_encoder(MINILM)
    documents = list(Chunker(BEST_SIZE).split_many(texts))
    distinct = Blend(documents).texts
    start = time.process_time()
    vectors = model.encode(distinct)
    middle = time.process_time()
    Blend(documents).vectors(vectors)
    embedding, blending = middle - start, time.process_time() - middle
    paths = len(distinct) - len({chunk.text for chunks in documents for chunk in chunks})
    row = {"chunks": sum(map(len, documents)), "paths": paths, "embedding, s": f"{embedding:.1f}"}
    show("Cost", [row | {"blending, s": f"{blending:.3f}", "share": f"{blending / embedding:.2%}"}])


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--sets", nargs="*", default=SETS)
    parser.add_argument("--models", nargs="*", default=[MINILM, E5])
    parser.add_argument("--same-mean-size", action="store_true", help="add semchunk at ours")
    parser.add_argument("--cost", action="store_true", help="time the blending")
    options = parser.parse_args()
    sets = {name: retrieval_set(options.data, name) for name in options.sets}
    indexes = {name: indexes_of(data.texts, options.same_mean_size) for name, data in sets.items()}
    for model in options.models if sets else ():
        compare(model, sets, indexes)
    if options.cost:
        cost(retrieval_texts(options.data, ["selqa"]))
