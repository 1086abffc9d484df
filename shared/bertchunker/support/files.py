"""Writing files and folders whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

type StrPath = str | os.PathLike[str]


def check_vacant(path: Path) -> None:
    """Raise if writing a folder there would replace anything."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise FileExistsError(f"{path} exists; choose another name, or remove it first")


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a free path in a temporary folder. If the block ends well, it replaces `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as holder:
        draft = Path(holder, "draft")
        yield draft
        draft.replace(path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the name `path` only if the block ends well."""
    with draft_of(path) as draft:
        draft.mkdir()
        yield draft
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file, which takes the name `path` only if the block ends well."""
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    with draft_of(path) as draft:
        with draft.open("wb") as stream:
            yield stream
        if path.exists():
            shutil.copymode(path, draft)
