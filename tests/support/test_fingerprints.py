"""A cache key is sound, or never matches."""

import os
import re
import subprocess
import sys
import threading
from functools import lru_cache, partial
from types import ModuleType

import numpy as np
import pytest

from bertchunker import Chunker, Tagger
from bertchunker.support.fingerprints import fingerprint_of, hash_texts, short_hash
from conftest import ROOT


class Holder:
    def __init__(self, value):
        self._value = value

    def score(self, documents):
        return [np.zeros(len(document.starts)) for document in documents]


class Forgetful(Holder):
    def __getstate__(self):
        return {}


class Slotted:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value


def defined(source, **names):
    namespace = {"__name__": "notebook", "lru_cache": lru_cache, **names}
    exec(source, namespace)
    return namespace["it"]


def module_with(value):
    module = ModuleType("config")
    module.SIZE = value
    return module


def in_a_cycle(value):
    holder = Holder(value)
    holder.me = [holder]
    return holder


MAKERS = {
    "private attribute": Holder,
    "list": lambda n: Holder([n]),
    "dict": lambda n: Holder({"a": n}),
    "set": lambda n: Holder({"a", "b", str(n)}),
    "deep": lambda n: Holder([[[[[[Holder({"a": [n]})]]]]]]),
    "middle of an array": lambda n: Holder(np.insert(np.zeros(5000), 2500, n)),
    "pattern": lambda n: Holder(re.compile("a" * 300 + str(n))),
    "our own objects": lambda n: Holder([Chunker(100 + n), Tagger()]),
    "state kept from pickle": Forgetful,
    "slots": Slotted,
    "cycle": in_a_cycle,
    "bound method": lambda n: Holder(n).score,
    "closure": lambda n: lambda text: n,
    "partial": lambda n: partial(max, default=[n]),
    "keyword default": lambda n: defined(f"def it(text, *, n={n}): return n"),
    "global": lambda n: defined("def it(text): return [WORDS for _ in text]", WORDS=[n]),
    "helper": lambda n: defined(f"def other(): return {n}\ndef it(): return other()"),
    "cached helper": lambda n: defined(f"other = lru_cache(lambda: {n})\nit = lambda: other()"),
    "module": lambda n: defined("def it(): return config.SIZE", config=module_with(n)),
    "class attribute": lambda n: defined(f"class A: words = [{n}]\nit = A()"),
    "inherited method": lambda n: defined(f"class A: f = lambda _: {n}\nclass B(A): ...\nit = B()"),
    "property": lambda n: defined(f"class A: p = property(lambda _: {n})\nit = A()"),
}


@pytest.mark.parametrize("make", MAKERS.values(), ids=MAKERS)
def test_keys_follow_the_whole_state(make):
    assert fingerprint_of(make(1)) == fingerprint_of(make(1)) != fingerprint_of(make(2))


def test_what_cannot_be_read_never_matches():
    chunker = Chunker(model=Holder(threading.Lock()))
    assert chunker.fingerprint() != chunker.fingerprint()


@pytest.mark.parametrize("wrap", [str, lambda text: lambda: text])
def test_an_objects_own_fingerprint_is_used(wrap):
    def key(version):
        scorer = Holder(threading.Lock())
        scorer.fingerprint = wrap(version)
        return Chunker(model=[scorer, "built-in"]).fingerprint()

    assert key("1") == key("1") != key("2")


def test_keys_are_the_same_in_every_process():
    program = (
        "import test_fingerprints as t; print([t.fingerprint_of(m(1)) for m in t.MAKERS.values()])"
    )
    keys = [
        subprocess.check_output(
            [sys.executable, "-c", program],
            cwd=ROOT / "tests" / "support",
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT / "tests")},
        )
        for seed in "12"
    ]
    assert keys[0] == keys[1]


def test_hashes_of_texts_are_those_that_users_have_stored():
    assert short_hash("abc") == hash_texts(["a", "bc"]) == "ba7816bf8f01cfea"
