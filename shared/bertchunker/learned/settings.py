"""The settings of each way to learn."""

from dataclasses import dataclass

from bertchunker.learned.grammar import Orders, check_orders
from bertchunker.networks.tuning import Settings, Tuning
from bertchunker.support.checks import check_count, check_share


@dataclass(frozen=True, kw_only=True)
class SpanSettings(Tuning):
    """`grammar` lists the orders in which a text may hold its roles. By default, any."""

    grammar: Orders | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.grammar is not None:
            object.__setattr__(self, "grammar", check_orders(self.grammar))


@dataclass(frozen=True, kw_only=True)
class ClassifierSettings(Tuning):
    """`word_edits` is the share of words that are replaced by a synonym, inserted or deleted."""

    word_edits: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("word_edits", self.word_edits)


@dataclass(frozen=True, kw_only=True)
class RogerSettings(Settings):
    """How to evolve a ranking of n-grams.

    Args:
        longest_term: In words.
        runs: Independent searches, of whose scores the median counts.
        generations: The most in one run.
        population: Ranking functions in each generation.
        max_negatives: The most negative candidates that a run samples.
        patience: End a run after this many generations without a better AUC.
        jobs: Runs at a time. By default, one per core.
        threshold: The least score of a term. By default, the one with the best F1 in `fit`.
    """

    longest_term: int = 4
    runs: int = 5
    generations: int = 150
    population: int = 24
    max_negatives: int = 10_000
    patience: int = 25
    jobs: int | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "longest_term", "runs", "generations", "max_negatives", "patience":
            check_count(name, getattr(self, name), 1)
        check_count("population", self.population, 4)
        check_count("jobs", 1 if self.jobs is None else self.jobs, 1)
        if not 0 <= (self.threshold or 0) <= 1:
            raise ValueError(f"threshold must be from 0 to 1, not {self.threshold}")
