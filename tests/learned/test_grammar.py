import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bertchunker.learned.grammar import Grammar, Mention, check_orders

ORDERS = [[], ["A", ["B", "gap@A"]], ["B"]]
LETTERS = "oAaBb"  # the labels: outside, then each role's first word and its others


def spelled(mentions, length):
    letters = ["o"] * length
    for first, stop, role, _ in mentions:
        letters[first:stop] = (role + role.lower() * length)[: stop - first]
    return "".join(letters)


@pytest.mark.parametrize(
    ("orders", "valid"),
    [(None, "(o|Aa*|Bb*)*"), (ORDERS, "o*(Aa*o*(Bb*o*Aa*o*)+|Bb*o*)?")],
)
@given(st.integers(0, 5), st.integers(0, 999))
def test_the_path_is_the_best_valid_one(orders, valid, length, seed):
    scores = np.log(np.random.default_rng(seed).dirichlet(np.ones(5), length))
    paths = filter(re.compile(valid).fullmatch, map("".join, product(LETTERS, repeat=length)))
    best = max(paths, key=lambda p: sum(scores[i, LETTERS.index(c)] for i, c in enumerate(p)))
    assert spelled(Grammar(["A", "B"], orders).decode(scores), length) == best


def test_an_empty_role_sits_at_the_start_of_its_span():
    scores = np.log(np.eye(5)[[1, 3, 0, 1, 2]].clip(1e-9))
    assert Grammar(["A", "B"], ORDERS).decode(scores)[2:] == [
        Mention(3, 3, "gap"),
        Mention(3, 5, "A"),
    ]
    assert Grammar(["A", "B"], [["A", "B"]]).decode(scores[:1]) == []


def test_a_wrong_grammar_is_named():
    with pytest.raises(TypeError, match="list of orders"):
        check_orders(["A", "B"])
    with pytest.raises(ValueError, match="role 'B', and no label has"):
        Grammar(["A"], ORDERS)
