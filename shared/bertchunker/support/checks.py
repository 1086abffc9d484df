"""Checks on arguments, and on the optional dependencies of a feature."""

import operator
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any

import numpy as np

from bertchunker.records import Source
from bertchunker.support.arrays import Floats

MAX_TEXT_LENGTH = 200_000_000


def check_count(name: str, value: Any, least: int) -> None:
    """Raise unless `value` is a whole number of at least `least`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    if operator.index(value) < least:
        raise ValueError(f"{name} must be at least {least}, not {value}")


def check_positive(name: str, value: float | None) -> None:
    """Raise unless `value` is `None`, or a finite number above 0."""
    if value is not None and not 0 < value < float("inf"):
        raise ValueError(f"{name} must be above 0, not {value}")


def check_share(name: str, value: float) -> None:
    """Raise unless `value` is at least 0 and under 1."""
    if not 0 <= value < 1:
        raise ValueError(f"{name} must be a share under 1, not {value}")


def check_finite(scores: Floats) -> Floats:
    """Return a model's scores, if all of them are finite."""
    if not np.isfinite(scores).all():
        raise ValueError("the model gives scores that are not finite; its weights may be damaged")
    return scores


def check_texts(texts: Iterable[str], limit: int = MAX_TEXT_LENGTH) -> list[str]:
    """Return `texts` as a list, if they are strings within the limit."""
    if isinstance(texts, str | bytes):
        raise TypeError("texts must be a list of texts, not one text")
    return [check_text(text, limit) for text in texts]


def as_source(text: object, limit: int = MAX_TEXT_LENGTH) -> Source:
    """Return a `Source` or a string as a `Source`, if its text is within the limit."""
    if not isinstance(text, Source):
        return Source(check_text(text, limit))
    check_text(text.text, limit)
    return text


def check_text(text: object, limit: int = MAX_TEXT_LENGTH) -> str:
    """Return `text`, if it is a string within the limit."""
    if not isinstance(text, str):
        hint = ": decode it first" if isinstance(text, bytes | bytearray) else ""
        raise TypeError(f"text must be a str, not {type(text).__name__}{hint}")
    if len(text) > limit:
        raise ValueError(f"a text of {len(text):,} characters is over the limit of {limit:,}")
    return text


def require(extra: str, *modules: str) -> None:
    """Raise an `ImportError` with the install command unless all `modules` are installed."""
    missing = [module for module in modules if not _is_installed(module)]
    if missing:
        raise ImportError(
            f"This needs bertchunker's '{extra}' extra (missing: {', '.join(missing)}). "
            f'In a clone of bertchunker, run: pip install ".[{extra}]"'
        )


def _is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:  # Its parent package is missing.
        return False
