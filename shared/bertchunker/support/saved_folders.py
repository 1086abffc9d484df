"""The folders of models and taggers: their settings files, and checksums that reveal damage."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bertchunker.support.files import whole_folder
from bertchunker.support.fingerprints import hash_files, short_hash

CHECKSUMS_FILE = "bertchunker_checksums.json"

_NO_DAMAGE = FileNotFoundError, PermissionError, ImportError, MemoryError


class DamagedFileError(ValueError):
    """A saved file cannot be used. The message names it."""


@contextmanager
def blaming(file: Path, kinds: tuple[type[Exception], ...] = (Exception,)) -> Iterator[None]:
    """Report errors in the block as damage to `file`: those of `kinds`, or by default any."""
    try:
        yield
    except (DamagedFileError, *_NO_DAMAGE):
        raise
    except kinds as error:  # ONNX Runtime, zipfile and json share no narrower base.
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamagedFileError(f"{file} is damaged: {reason}") from error


def write_json(file: Path, content: dict[str, Any]) -> None:
    """Write a settings file."""
    file.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def read_settings(file: Path, newest_version: int) -> dict[str, Any]:
    """Verify a saved folder, and return its settings file if this release knows the format."""
    with blaming(file):
        settings = dict(json.loads(file.read_bytes()))
        version = int(settings["format_version"])
    if version > newest_version:
        raise ValueError(
            f"cannot read {file}: its format version is {version}, and this release reads up to "
            f"version {newest_version}; upgrade bertchunker"
        )
    verify_checksums(file.parent)
    return settings


@contextmanager
def saved_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block ends well, it gets checksums and the name `path`."""
    with whole_folder(path) as draft:
        yield draft
        write_checksums(draft)


def write_checksums(folder: Path) -> None:
    """Record each file in a folder and below it, except a model card, which people edit."""
    skipped = CHECKSUMS_FILE, "README.md"
    files = sorted(f for f in folder.rglob("*") if f.is_file() and f.name not in skipped)
    checksums = {file.relative_to(folder).as_posix(): _checksum(file) for file in files}
    write_json(folder / CHECKSUMS_FILE, checksums)


def verify_checksums(folder: Path) -> None:
    """Raise if a recorded file is missing or has changed. A folder without a record passes."""
    record = folder / CHECKSUMS_FILE
    if not record.is_file():
        return
    with blaming(record):
        checksums = dict(json.loads(record.read_bytes()))
    for name, checksum in checksums.items():
        if not (folder / name).is_file():
            raise DamagedFileError(f"{folder / name} is missing; copy the whole folder again")
        if _checksum(folder / name) != checksum:
            raise DamagedFileError(
                f"{folder / name} is damaged: it has changed since it was saved. Copy it again, "
                f"or if you changed it on purpose, delete {record}"
            )


def _checksum(file: Path) -> str:
    if file.suffix == ".json":  # Git may change a text file's line ends, which does no harm.
        return short_hash(file.read_text(encoding="utf-8", errors="surrogateescape"))
    return hash_files([file])
