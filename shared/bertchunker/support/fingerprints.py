"""Hashes of texts, files, arrays and objects, for cache keys and checksums."""

import copyreg
import hashlib
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_DIGITS = 16
_ATOMS = str, bytes, int, float, complex, bool, type(None), type(...)


def short_hash(text: str) -> str:
    """Return a short hash of a text."""
    return hash_texts([text])


def hash_texts(texts: Iterable[str]) -> str:
    """Return a short hash of texts, one after the other."""
    return _hash(text.encode(errors="surrogatepass") for text in texts)


def hash_files(files: Iterable[Path]) -> str:
    """Return a short hash of the files' contents."""
    return _hash(map(_file_digest, sorted(files)))


def hash_arrays(arrays: Iterable[Any]) -> str:
    """Return a short hash of NumPy arrays."""
    return _hash(array.tobytes() for array in arrays)


def fingerprint_of(value: object) -> str:
    """Return a cache key that differs whenever an object or function may behave differently.

    It stands for the object's own `fingerprint`, if it has one. Otherwise it is a hash of its whole
    state, with the code and the globals of all that is not an installed library. If some state
    cannot be read, such as a lock or a connection, each call gives a new key.
    """
    try:
        return _hash_state(value, {})
    except Exception:  # Reading state runs the object's own code, which may raise anything.
        return uuid.uuid4().hex


def _hash(parts: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:_DIGITS]


def _file_digest(file: Path) -> bytes:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").digest()


def _hash_state(value: Any, seen: dict[int, tuple[str, object]]) -> str:
    """Hash a value. `seen` also holds each object, so that its id is not used again."""
    if type(value) in _ATOMS:
        return _hash([b"b", value]) if type(value) is bytes else short_hash(f"a{value!r}")
    if id(value) not in seen:
        seen[id(value)] = f"cycle {len(seen)}", value
        parts = [_hash_state(part, seen) for part in _parts(value)]
        if type(value) in (set, frozenset):  # Their order differs between processes.
            parts.sort()
        seen[id(value)] = hash_texts([type(value).__qualname__, *parts]), value
    return seen[id(value)][0]


def _parts(value: Any) -> Iterable[object]:
    if type(value) in (tuple, list, set, frozenset):
        return tuple(value)
    if type(value) is dict:
        return [part for item in value.items() for part in item]
    if isinstance(value, ModuleType):
        return value.__name__, _library_version(value.__name__)
    if isinstance(value, type):
        return _class_parts(value)
    if isinstance(value, FunctionType):
        return _function_parts(value)
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, value.co_consts, value.co_exceptiontable
    if isinstance(value, MethodType):
        return value.__func__, value.__self__
    if isinstance(value, property):
        return [value.fget]
    if isinstance(value, cached_property):
        return [value.func]
    if own := getattr(value, "fingerprint", None):
        return type(value).__qualname__, own() if callable(own) else own
    return _object_parts(value)


def _class_parts(kind: type) -> Iterator[object]:
    version = _library_version(kind.__module__)
    yield from (kind.__module__, kind.__qualname__, version, kind.__bases__)
    for name, member in vars(kind).items():
        if isinstance(member, FunctionType):
            yield name, member if version is None else member.__code__
        elif version is None and not name.startswith(("__", "_abc_")):
            yield name, member


def _function_parts(function: FunctionType) -> Iterator[object]:
    module = function.__globals__.get("__name__", "")
    version = _library_version(module)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from (module, function.__code__, version, cells, vars(function))
    yield from (function.__defaults__, function.__kwdefaults__)
    if version is None:
        yield from _globals_read(function.__globals__, sorted(_names(function.__code__)))


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


def _globals_read(namespace: dict[str, Any], names: list[str]) -> Iterator[object]:
    """Yield the globals of these names, and those of the user's modules, as in `config.SIZE`."""
    for name in filter(namespace.__contains__, names):
        yield name, (value := namespace[name])
        if isinstance(value, ModuleType) and _library_version(value.__name__) is None:
            yield from _globals_read(vars(value), [other for other in names if other != name])


def _object_parts(value: Any) -> Iterator[object]:
    """Yield what pickle would save, and the attributes that a user's class may keep from it."""
    if hasattr(value, "__wrapped__"):  # A cached function, or a static or class method.
        yield value.__wrapped__
        if _library_version(type(value).__module__) is not None:
            return
    reduce = copyreg.dispatch_table.get(type(value))
    reduced = reduce(value) if reduce else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        yield getattr(value, "__module__", None), reduced
    else:
        yield from (list(part) if isinstance(part, Iterator) else part for part in reduced)
    if _library_version(type(value).__module__) is None:
        yield getattr(value, "__dict__", None)


def _library_version(module: str) -> str | None:
    """Return the version, or "", of the library that holds a module; `None` for a user's code."""
    package = module.partition(".")[0]
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    if package in sys.stdlib_module_names or package == __name__.partition(".")[0]:
        return ""
    if "site-packages" in file or "dist-packages" in file:
        return str(vars(sys.modules[package]).get("__version__", ""))
    return None
