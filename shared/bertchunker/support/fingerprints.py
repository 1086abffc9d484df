"""Descriptions that change when a thing's behaviour does, for the keys of users' caches."""

import hashlib
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType
from typing import Any

_DEEPEST = 4


def describe_callable(value: object, depth: int = 0) -> str:
    """Describe a function or object by its code and plain settings, never by its address."""
    if isinstance(value, str | bytes | int | float | None):
        return repr(value)
    named = value if hasattr(value, "__qualname__") else type(value)
    name = f"{getattr(named, '__module__', '')}.{named.__qualname__}"
    parts = _parts(value) if depth < _DEEPEST else ()
    return f"{name}({','.join(describe_callable(part, depth + 1) for part in parts)})"


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, FunctionType):
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, *cells
    if isinstance(value, CodeType):
        return value.co_code, *value.co_names, *value.co_consts
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, partial):
        return value.func, *value.args, *value.keywords.items()
    if isinstance(value, tuple):
        return value
    settings = getattr(value, "__dict__", {}).items()
    return [item for item in settings if not item[0].startswith("_")]


def short_hash(description: str) -> str:
    """Return a short hash of a text."""
    return hashlib.sha256(description.encode(errors="surrogatepass")).hexdigest()[:16]


def hash_files(files: Iterable[Path]) -> str:
    """Return a short hash of the files' contents."""
    digest = hashlib.sha256()
    for file in sorted(files):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16]


def hash_arrays(arrays: Iterable[Any]) -> str:
    """Return a short hash of NumPy arrays."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(array.tobytes())
    return digest.hexdigest()[:16]
