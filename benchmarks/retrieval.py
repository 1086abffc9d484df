"""Budget recall beside the rule-based splitters, each at the same mean chunk size as ours."""

import re
from dataclasses import replace
from functools import cache, partial

import numpy as np

import peers
from bertchunker import Chunker, ZeroScorer
from bertchunker.evaluation import (
    BM25,
    Embedder,
    QuestionSet,
    WithContext,
    paired_difference,
    plot_sweep,
    read_articles,
    sweep,
)
from bertchunker.reading.rendering import MARKDOWN
from bertchunker.scoring.loading import load_scorer
from cloze import cloze_questions
from minilm import MiniLM
from timing import parser_for, retrieval_set, show

OURS = "bertchunker"
PEERS = peers.PEERS | {"chonkie": peers.chonkie_spans}


class Remembering:
    """Scores each text once, however many limits are tried."""

    def __init__(self, model):
        self.scorer, self.scores = load_scorer(model), {}

    def score(self, documents):
        for document in documents:
            if document.text not in self.scores:
                [self.scores[document.text]] = self.scorer.score([document])
        return [self.scores[document.text] for document in documents]


def flatten(data):
    """Put each text on one line with single spaces, and move its evidence along."""
    texts, offsets = [], []
    for text in data.texts:
        kept = np.ones(len(text) + 1, int)
        for gap in re.finditer(r"\s{2,}", text):
            kept[gap.start() + 1 : gap.end()] = 0
        offsets.append(kept.cumsum() - kept)
        texts.append(re.sub(r"\s+", " ", text))
    questions = [
        question._replace(evidence=offsets[question.document][np.array(question.evidence)].tolist())
        for question in data.questions
    ]
    return QuestionSet(texts, questions, data.within_document)


def compare(title, sets, rivals, sizes, retrievers):
    """Show each splitter's means over the sets, sizes and retrievers, and our lead."""
    splitters = {OURS: Chunker, **rivals}
    trials = {name: sweep(data, splitters, sizes, retrievers) for name, data in sets.items()}

    def recall(name, splitter, retriever=None):
        chosen = (
            t for t in trials[name] if t.splitter == splitter and retriever in (None, t.retriever)
        )
        return np.mean([trial.scores.budget_recall for trial in chosen], axis=0)

    def mean_sizes(splitter):
        return np.array(
            [t.scores.mean_size for n in sets for t in trials[n] if t.splitter == splitter]
        )

    rows = []
    for splitter in splitters:
        row = {"splitter": splitter}
        for name in sets:
            row |= {
                f"{name} {r}": f"{100 * recall(name, splitter, r).mean():.1f}" for r in retrievers
            }
        leads = [paired_difference(recall(name, OURS), recall(name, splitter)) for name in sets]
        gains, errors = 100 * np.array(leads).T
        row["mean"] = f"{100 * np.mean([recall(name, splitter).mean() for name in sets]):.1f}"
        row["our lead"] = f"{gains.mean():.1f} ± {np.linalg.norm(errors) / len(sets):.1f}"
        row["size off by"] = f"{abs(mean_sizes(splitter) / mean_sizes(OURS) - 1).max():.1%}"
        rows.append(row)
    show(f"{title} (limits {sizes}, our mean size {mean_sizes(OURS).mean():.0f})", rows)
    return list(trials.values())


def averaged(twins):
    """Merge the same trial on several sets into one point of the plot."""
    size = np.mean([trial.scores.mean_size for trial in twins])
    recall = np.array([trial.scores.budget_recall.mean() for trial in twins])
    return twins[0]._replace(scores=replace(twins[0].scores, mean_size=size, budget_recall=recall))


def main(options):
    load = cache(partial(retrieval_set, options.data))
    both = {name: load(name) for name in ("chroma", "covidqa")}
    retrievers = {"BM25": BM25()}
    if not options.bm25_only:
        retrievers["MiniLM"] = Embedder(MiniLM())
    rivals = {"no model": partial(Chunker, model=ZeroScorer()), **PEERS}
    if "main" in options.parts:
        trials = compare("As written", both, rivals, options.sizes, retrievers)
        if options.plot:
            plot_sweep(list(map(averaged, zip(*trials, strict=True))), options.plot)
    if "qmsum" in options.parts:
        compare("Meetings", {"qmsum": load("qmsum")}, PEERS, [200], retrievers)
    if "flat" in options.parts:
        flat = {name: flatten(data) for name, data in both.items()}
        compare("On one line", flat, PEERS, [256], retrievers)
    if "greedy" in options.parts:
        ablations = {"greedy": partial(Chunker, selection="greedy", model=Remembering(None))}
        if options.token_model:
            scorer = Remembering(options.token_model)
            ablations["token model, greedy"] = partial(Chunker, selection="greedy", model=scorer)
        compare("Selection", both, ablations, [256], retrievers)
    if "context" in options.parts:
        # The same chunks as at a limit of 200, with room for context on top.
        context = {"with context": lambda limit: WithContext(Chunker(limit + 24))}
        compare("Context", {**both, "qmsum": load("qmsum")}, context, [200], retrievers)
    if "structured" in options.parts:
        dev = [
            a for a in read_articles(options.data / "corpus") if (a.split, a.lang) == ("dev", "en")
        ]
        sets = {
            genre: cloze_questions([a for a in dev if a.genre == genre], MARKDOWN)
            for genre in ("legal", "encyclopedia")
        }
        compare("Markdown with synthetic questions", sets, rivals, [256], {"BM25": BM25()})


if __name__ == "__main__":
    parts = ["main", "qmsum", "flat", "greedy", "context", "structured"]
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--sizes", nargs="+", type=int, default=[200, 256, 400])
    parser.add_argument("--token-model", help="a classifier to run as the published ones are")
    parser.add_argument("--bm25-only", action="store_true")
    parser.add_argument("--plot")
    main(parser.parse_args())
