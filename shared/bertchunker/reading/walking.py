"""Finding the files under a folder."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import NamedTuple


class Selection(NamedTuple):
    """Which files to read, as patterns for a file's name, its path or a folder that it is in."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def takes(self, path: PurePath) -> bool:
        """Tell whether to read a file."""
        is_included = not self.include or _matches(path, self.include)
        return is_included and not _matches(path, self.exclude)


EVERYTHING = Selection()


def _matches(path: PurePath, patterns: Sequence[str]) -> bool:
    globs = (PurePath(pattern.replace("**/", "")).as_posix().strip("/") for pattern in patterns)
    return any(fnmatchcase(f"/{path.as_posix()}/".lower(), f"*/{g}/*".lower()) for g in globs)


def files_under(folder: Path, selection: Selection = EVERYTHING) -> Iterator[Path]:
    """Yield the files that are not hidden, in order, and any folder that cannot be listed.

    Links are followed, but no folder is visited twice.
    """
    unreadable: list[OSError] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=unreadable.append, followlinks=True):
        real, within = Path(parent).resolve(), Path(parent).relative_to(folder)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and not _matches(within / name, selection.exclude)
        )
        for name in sorted(names):
            if not name.startswith(".") and selection.takes(within / name):
                yield Path(parent, name)
    yield from (Path(error.filename) for error in unreadable)


def is_regular(path: Path) -> bool:
    """Tell whether what was found is no pipe, device or lock file of an office program."""
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return not (is_special or path.name.startswith("~$"))
