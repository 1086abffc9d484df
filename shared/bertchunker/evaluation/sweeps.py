"""Comparing splitters over chunk sizes. Size moves recall more than the method does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from bertchunker.evaluation.questions import QuestionSet
from bertchunker.evaluation.retrieval import RetrievalScores, score_index
from bertchunker.evaluation.retrievers import BM25, Retriever
from bertchunker.evaluation.splitters import Index, Splitter, build_index
from bertchunker.support.extras import require
from bertchunker.support.files import StrPath

SplitterFactory: TypeAlias = Callable[[int], Splitter]

_SIZE_TOLERANCE = 0.01
_MOST_TRIES = 8


class Trial(NamedTuple):
    """One splitter and retriever at one `size`. `limit` is what the splitter was given for it."""

    splitter: str
    retriever: str
    size: int
    limit: int
    scores: RetrievalScores


def match_mean_size(
    factory: SplitterFactory, texts: Sequence[str], mean_size: float, limit: int
) -> tuple[int, Index]:
    """Search from `limit` for the one whose chunks come nearest to `mean_size`."""
    tried: dict[int, Index] = {}
    while limit not in tried and len(tried) < _MOST_TRIES:
        tried[limit] = build_index(factory(limit), texts)
        ratio = mean_size / tried[limit].sizes.mean()
        if abs(ratio - 1) <= _SIZE_TOLERANCE:
            break
        limit = max(1, round(limit * ratio))
    return min(tried.items(), key=lambda entry: abs(entry[1].sizes.mean() - mean_size))


def sweep(
    data: QuestionSet,
    splitters: Mapping[str, SplitterFactory],
    sizes: Iterable[int],
    retrievers: Mapping[str, Retriever] | None = None,
    k: int = 5,
) -> list[Trial]:
    """Try the first splitter at each size, and each other one at the same mean chunk size."""
    trials = []
    for size in sizes:
        first = None
        for name, factory in splitters.items():
            if first is None:
                limit, index = size, build_index(factory(size), data.texts)
                first = index
            else:
                limit, index = match_mean_size(factory, data.texts, first.sizes.mean(), size)
            for judge, retriever in (retrievers or {"bm25": BM25()}).items():
                trials.append(
                    Trial(name, judge, size, limit, score_index(data, index, retriever, k))
                )
    return trials


def plot_sweep(trials: Sequence[Trial], path: StrPath) -> None:
    """Draw budget recall against mean size, a panel per retriever. The suffix sets the format."""
    require("torch", "matplotlib")
    from matplotlib.figure import Figure

    retrievers = list(dict.fromkeys(trial.retriever for trial in trials))
    figure = Figure((4.6 * len(retrievers), 3.6), dpi=110, layout="constrained")
    panels = figure.subplots(1, len(retrievers), squeeze=False)[0]
    for retriever, panel in zip(retrievers, panels, strict=True):
        for name in dict.fromkeys(trial.splitter for trial in trials):
            points = sorted(
                (trial.scores.mean_size, 100 * trial.scores.budget_recall.mean())
                for trial in trials
                if (trial.splitter, trial.retriever) == (name, retriever)
            )
            panel.plot(*zip(*points, strict=True), "o-", label=name.replace("$", r"\$"))
        panel.set_title(retriever, parse_math=False)
        panel.set(xlabel="mean chunk size (tokens)", ylabel="budget recall (%)")
        panel.grid(alpha=0.3)
    panels[0].legend()
    figure.savefig(path)
