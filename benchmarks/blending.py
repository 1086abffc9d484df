"""What small chunks gain in budget recall, and what blending their vectors adds."""

import time

import numpy as np

from bertchunker import Chunker
from bertchunker.evaluation import Blended, Embedder, match_mean_size, paired_difference
from bertchunker.evaluation.retrieval import score_index
from bertchunker.evaluation.splitters import build_index
from bertchunker.networks.sentence_encoder import MINILM, load_sentence_encoder
from bertchunker.retrieval.blend import BEST_SIZE, Blend
from minilm import E5, MiniLM
from peers import semchunk_splitter
from timing import parser_for, retrieval_set, retrieval_texts, show

SETS = "chroma", "covidqa", "doc2dial", "selqa"
RECIPE = f"ours at {BEST_SIZE}, blended"


def indexes_of(texts, same_mean_size):
    indexes = {f"semchunk at {n}": build_index(semchunk_splitter(n), texts) for n in (256, 128, 64)}
    small = indexes[f"ours at {BEST_SIZE}"] = build_index(Chunker(BEST_SIZE), texts)
    if same_mean_size:
        _, indexes["semchunk at that mean size"] = match_mean_size(
            semchunk_splitter, texts, small.sizes.mean(), BEST_SIZE
        )
    indexes[RECIPE] = build_index(Blended(Chunker(BEST_SIZE)), texts)
    return indexes


def compare(model, sets, indexes):
    embedder = Embedder(MiniLM(model))
    recalls = {
        name: {
            splitter: 100 * score_index(data, index, embedder).budget_recall
            for splitter, index in indexes[name].items()
        }
        for name, data in sets.items()
    }
    rows = []
    for splitter in next(iter(indexes.values())):
        sizes = np.concatenate([indexes[name][splitter].sizes for name in sets])
        leads = [paired_difference(each[RECIPE], each[splitter]) for each in recalls.values()]
        gains, errors = np.array(leads).T
        rows.append(
            {"splitter": splitter, "vectors": len(sizes), "mean size": f"{sizes.mean():.0f}"}
            | {name: f"{each[splitter].mean():.1f}" for name, each in recalls.items()}
            | {"mean": f"{np.mean([each[splitter].mean() for each in recalls.values()]):.1f}"}
            | {"recipe's lead": f"{gains.mean():.1f} ± {np.linalg.norm(errors) / len(sets):.1f}"}
        )
    show(model, rows)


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
