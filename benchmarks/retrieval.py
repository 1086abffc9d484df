"""Budget recall beside the rule-based splitters, at the same limit and at the same mean size."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

import peers
from bertchunker import Chunker, ZeroScorer
from bertchunker.evaluation import (
    BM25,
    Embedder,
    WithContext,
    evaluate_retrieval,
    paired_difference,
    plot_sweep,
    read_articles,
    sweep,
)
from bertchunker.evaluation.rendering import MARKDOWN
from cloze import cloze_questions
from minilm import MiniLM
from timing import parser_for, retrieval_set, show

LIMIT = 256
OURS = "bertchunker"
SETS = "doc2dial", "selqa", "chroma", "covidqa"
PEERS = peers.PEERS | {"chonkie": peers.chonkie_spans}
SEMCHUNK = {"semchunk": PEERS["semchunk"]}


def table(title, scores):
    """Show scores by splitter, set and retriever, and each splitter's gain on the first."""
    recalls = {
        splitter: {name: np.mean([s.budget_recall for s in own], 0) for name, own in sets.items()}
        for splitter, sets in scores.items()
    }
    first = next(iter(recalls.values()))
    rows = []
    for splitter, sets in scores.items():
        row = {"splitter": splitter}
        for name, own in sets.items():
            row[name] = " / ".join(f"{100 * s.budget_recall.mean():.1f}" for s in own)
        own = recalls[splitter]
        gains, errors = 100 * np.array([paired_difference(own[n], first[n]) for n in sets]).T
        row["mean"] = f"{100 * np.mean([recall.mean() for recall in own.values()]):.2f}"
        row["gain"] = f"{gains.mean():+.2f} ± {np.linalg.norm(errors) / len(sets):.1f}"
        row["mean size"] = f"{np.mean([own[0].mean_size for own in sets.values()]):.0f}"
        rows.append(row)
    show(title, rows)


def at_same_limit(title, sets, rivals, retrievers):
    def scores(factory, data):
        return [evaluate_retrieval(data, factory(LIMIT), each) for each in retrievers.values()]

    table(
        f"{title}, at a limit of {LIMIT} ({' / '.join(retrievers)})",
        {
            splitter: {name: scores(factory, data) for name, data in sets.items()}
            for splitter, factory in {OURS: Chunker, **rivals}.items()
        },
    )


def at_same_size(title, sets, rivals, retrievers, sizes=(LIMIT,)):
    splitters = {OURS: Chunker, **rivals}
    trials = {name: sweep(data, splitters, sizes, retrievers) for name, data in sets.items()}
    for size in sizes:
        table(
            f"{title}, at the mean size that we have at {size} ({' / '.join(retrievers)})",
            {
                splitter: {
                    name: [t.scores for t in own if (t.splitter, t.size) == (splitter, size)]
                    for name, own in trials.items()
                }
                for splitter in splitters
            },
        )
    return trials.values()


def averaged(twins):
    """Merge the same trial on several sets into one point of the plot."""
    size = np.mean([trial.scores.mean_size for trial in twins])
    recall = np.array([trial.scores.budget_recall.mean() for trial in twins])
    return twins[0]._replace(scores=replace(twins[0].scores, mean_size=size, budget_recall=recall))


def main(options):
    load = cache(partial(retrieval_set, options.data))
    sets = {name: load(name) for name in options.sets}
    retrievers = {"BM25": BM25()} | ({} if options.bm25_only else {"MiniLM": Embedder(MiniLM())})
    if "semchunk" in options.parts:
        at_same_limit("semchunk", sets, SEMCHUNK, retrievers)
        trials = at_same_size("semchunk", sets, SEMCHUNK, retrievers, options.sizes)
        if options.plot:
            plot_sweep(list(map(averaged, zip(*trials, strict=True))), options.plot)
    if "context" in options.parts:
        context = {"with context": lambda limit: WithContext(Chunker(limit))}
        at_same_limit("Context", sets, context, retrievers)
        at_same_size("Context", sets, context, retrievers)
    if "peers" in options.parts:
        at_same_limit("All peers", sets, PEERS, retrievers)
    if "parts" in options.parts:
        without = {
            "sections=False": partial(Chunker, sections=False),
            "no model": partial(Chunker, model=ZeroScorer()),
        }
        at_same_limit("What each part gives", sets, without, retrievers)
    if "qmsum" in options.parts:
        for compare in at_same_limit, at_same_size:
            compare("Meetings", {"qmsum": load("qmsum")}, SEMCHUNK, retrievers)
    if "synthetic" in options.parts:
        articles = read_articles(options.data / "corpus")
        dev = [a for a in articles if (a.split, a.lang) == ("dev", "en")]
        genres = {
            genre: cloze_questions([a for a in dev if a.genre == genre], MARKDOWN)
            for genre in ("legal", "encyclopedia")
        }
        at_same_size("Synthetic questions", genres, SEMCHUNK, {"BM25": BM25()})


if __name__ == "__main__":
    parts = ["semchunk", "context", "peers", "parts", "qmsum", "synthetic"]
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sets", nargs="+", default=SETS, help="the _dev sets, to choose settings")
    parser.add_argument("--sizes", nargs="+", type=int, default=[LIMIT], help="beside semchunk")
    parser.add_argument("--bm25-only", action="store_true")
    parser.add_argument("--plot")
    main(parser.parse_args())
