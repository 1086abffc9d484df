"""Reading users' files, and writing folders whole or not at all."""

import json
import lzma
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

StrPath: TypeAlias = str | os.PathLike[str]
Record = TypeVar("Record")

_TEXT_SUFFIXES = {".md", ".markdown", ".txt", ".text", ".rst"}


def is_jsonl(path: Path) -> bool:
    """Tell by its name whether a file holds JSON lines."""
    return path.name.lower().endswith((".jsonl", ".jsonl.xz"))


def find_files(path: StrPath) -> list[Path]:
    """Return the file itself, or the text and JSONL files under a folder."""
    path = Path(path)
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and (file.suffix.lower() in _TEXT_SUFFIXES or is_jsonl(file))
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        raise ValueError(f"{path} holds no Markdown, text or JSONL files")
    return files


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    """Read a text file, with its line ends as they are."""
    try:
        text = path.read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not {error.encoding} text (byte {error.start})") from None
    if "\0" in text or text.startswith("%PDF-"):
        raise ValueError(f"{path} is binary, or text in another encoding such as UTF-16")
    return text


def read_records(path: Path, convert: Callable[[dict[str, Any]], Record]) -> Iterator[Record]:
    """Convert each line of a JSONL file, which may be xz-compressed. Errors name the line."""
    with lzma.open(path) if path.suffix == ".xz" else path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            try:
                yield convert(json.loads(line))
            except KeyError as error:
                raise ValueError(f"{path}, line {number}: the field {error} is missing") from None
            except (ValueError, TypeError, AttributeError) as error:
                raise ValueError(f"{path}, line {number}: {error}") from None


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the name `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    holder = Path(tempfile.mkdtemp(prefix=f".{path.name}.", dir=path.parent))
    try:
        draft = holder / "draft"
        draft.mkdir()
        yield draft
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
        draft.rename(path)
    finally:
        shutil.rmtree(holder)
