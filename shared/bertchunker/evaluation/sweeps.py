"""Comparing splitters over chunk sizes. Size moves recall more than the method does."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from bertchunker.evaluation.questions import QuestionSet
from bertchunker.evaluation.retrieval import RetrievalScores, score_index
from bertchunker.evaluation.retrievers import BM25, Retriever
from bertchunker.evaluation.splitters import Index, Splitter, build_index
from bertchunker.support.checks import require
from bertchunker.support.files import StrPath

type SplitterFactory = Callable[[int], Splitter]

_SIZE_TOLERANCE = 0.01
_MOST_TRIES = 8


class Trial(NamedTuple):
    """One splitter and retriever at one size.

    Attributes:
        splitter: Its name.
        retriever: Its name.
        size: The limit of the sweep's first splitter.
        limit: What this splitter was given, to reach the same mean size.
        scores: The figures at `limit`.
        at_same_limit: The figures with `size` as its limit, if the sweep was asked for them.
    """

    splitter: str
    retriever: str
    size: int
    limit: int
    scores: RetrievalScores
    at_same_limit: RetrievalScores | None = None


def match_mean_size(
    factory: SplitterFactory, texts: Sequence[str], mean_size: float, limit: int
) -> tuple[int, Index]:
    """Search for the limit that gives a splitter's chunks a mean size, within 1% if it can.

    Args:
        factory: Makes the splitter from a limit.
        texts: What is split.
        mean_size: The aim, in tokens of the built-in counter.
        limit: The first one to try.

    Returns:
        The limit that came nearest, and its chunks.
    """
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
    same_limit: bool = False,
) -> list[Trial]:
    """Try the first splitter at each size, and each other one at the same mean chunk size.

    Args:
        data: The texts and questions.
        splitters: By name, functions that make a splitter from a limit, such as `Chunker`.
        sizes: The limits of the first splitter.
        retrievers: By name; by default BM25 alone.
        k: As for `evaluate_retrieval`.
        same_limit: Also try each splitter at the same limit as the first.

    Returns:
        A trial for each size, splitter and retriever, in that order.
    """
    trials = []
    for size in sizes:
        first = None
        for name, factory in splitters.items():
            if first is None:
                limit, index = size, build_index(factory(size), data.texts)
                first = index
            else:
                limit, index = match_mean_size(factory, data.texts, first.sizes.mean(), size)
            other = build_index(factory(size), data.texts) if same_limit and limit != size else None
            for judge, retriever in (retrievers or {"bm25": BM25()}).items():
                scores = score_index(data, index, retriever, k)
                at_size = score_index(data, other, retriever, k) if other else scores
                trials.append(
                    Trial(name, judge, size, limit, scores, at_size if same_limit else None)
                )
    return trials


def plot_sweep(trials: Sequence[Trial], path: StrPath) -> None:
    """Draw budget recall against mean size, a panel per retriever.

    Args:
        trials: What `sweep` returned.
        path: The image to write. Its suffix sets the format.

    Raises:
        ImportError: The `torch` extra, which has matplotlib, is not installed.
    """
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
