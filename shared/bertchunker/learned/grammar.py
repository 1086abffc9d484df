"""Label grammars, and the most likely valid path through one.

A grammar is a list of orders. An order lists roles, and an inner list is a group that comes once
or more. `"V@R"` is a span of the role `R` with an empty span of the role `V` at its start.

Label 0 is outside any span. Role number `n` has label `2n + 1` on a span's first word, and
`2n + 2` on the others.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from bertchunker.support.arrays import Floats

type Role = str | None
type Orders = Sequence[Sequence[str | Sequence[str]]]


class Mention(NamedTuple):
    """Words `first` up to `stop` of a text."""

    first: int
    stop: int
    role: Role = None
    score: float = 1.0


def check_orders(orders: Orders) -> Orders:
    """Return the orders as plain lists, if they have the shape of a grammar."""

    def is_list(value: object) -> bool:
        return isinstance(value, list | tuple)

    def is_step(step: str | Sequence[str]) -> bool:
        roles = step if is_list(step) else [step]
        return len(roles) > 0 and all(isinstance(role, str) for role in roles)

    if not (
        is_list(orders) and orders and all(is_list(o) and all(map(is_step, o)) for o in orders)
    ):
        raise TypeError(
            f'grammar must be a list of orders, like [[], ["A", ["B"]]], not {orders!r}'
        )
    return [[step if isinstance(step, str) else list(step) for step in order] for order in orders]


class Grammar:
    """An automaton with a start state, then per slot a first, an inner and an after state."""

    def __init__(self, roles: Sequence[Role], orders: Orders | None) -> None:
        self._slots: list[tuple[Role, list[str]]] = []  # each a role, and the empty ones before it
        if orders is None:
            self._slots = [(role, []) for role in roles]
            finals = list(range(-1, len(roles)))
            moves = [(source, target) for source in finals for target in range(len(roles))]
        else:
            moves, finals = self._read_orders(orders)
        for role, _ in self._slots:
            if role not in roles:
                raise ValueError(f"the grammar has the role {role!r}, and no label has")
        numbers = [roles.index(role) for role, _ in self._slots]
        self._labels = np.array(
            [0, *(label for n in numbers for label in (2 * n + 1, 2 * n + 2, 0))]
        )
        self._steps = np.full((len(self._labels),) * 2, -np.inf)  # by target, then source
        self._steps[0, 0] = 0
        for slot in range(len(self._slots)):
            first, inner, after = _states(slot)
            self._steps[inner, [first, inner]] = self._steps[after, [first, inner, after]] = 0
        for source, target in moves:
            self._steps[_states(target)[0], _states(source)] = 0
        self._finals = sorted(state for slot in finals for state in _states(slot))

    def _read_orders(self, orders: Orders) -> tuple[list[tuple[int, int]], list[int]]:
        moves: list[tuple[int, int]] = []
        finals = []
        for order in orders:
            last = -1
            for step in order:
                first = len(self._slots)
                for name in [step] if isinstance(step, str) else step:
                    *empty, role = name.split("@")
                    self._slots.append((role, empty))
                moves += pairwise([last, *range(first, len(self._slots))])
                last = len(self._slots) - 1
                if not isinstance(step, str):
                    moves.append((last, first))
            finals.append(last)
        return moves, finals

    @property
    def empty_roles(self) -> set[Role]:
        """The roles that the grammar places itself."""
        return {role for _, empty in self._slots for role in empty}

    def decode(self, log_probabilities: Floats) -> list[Mention]:
        """Return the spans of the best valid path (Viterbi), given a row of labels per word."""
        states = np.arange(len(self._labels))
        origins = np.empty((len(log_probabilities), len(states)), np.int16)
        totals = np.where(states == 0, 0.0, -np.inf)
        for word, row in enumerate(log_probabilities):
            options = self._steps + totals
            origins[word] = best = options.argmax(axis=1)
            totals = options[states, best] + row[self._labels]
        state = self._finals[totals[self._finals].argmax()]
        if totals[state] == -np.inf:  # The text is shorter than every order.
            return []

        mentions: list[Mention] = []
        chances: list[float] = []
        for word in reversed(range(len(origins))):
            if label := self._labels[state]:
                chances.append(float(np.exp(log_probabilities[word, label])))
            if label % 2:
                (role, empty), score = self._slots[state // 3], sum(chances) / len(chances)
                mentions.append(Mention(word, word + len(chances), role, score))
                mentions += [Mention(word, word, each, score) for each in reversed(empty)]
                chances = []
            state = int(origins[word, state])
        return mentions[::-1]


def _states(slot: int) -> list[int]:
    return [0] if slot < 0 else [3 * slot + 1, 3 * slot + 2, 3 * slot + 3]
