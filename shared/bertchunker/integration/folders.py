"""A file or a folder as the frameworks' loaders read it."""

import os
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from bertchunker.integration.metadata import file_mark, source_metadata
from bertchunker.integration.rows import Failure, attempt_each
from bertchunker.reading.decoding import NoDocumentError
from bertchunker.reading.reader import read
from bertchunker.reading.walking import Selection, files_under, is_regular
from bertchunker.support.files import StrPath


class Folder:
    """Reads each file as one document, lazily, and as `bertchunker.read` does.

    Args:
        path: A file or a folder. Hidden files, pictures and other binary files are passed over.
        include: Patterns such as `"*.pdf"`, for a file's name, its path or a folder that it is in.
        exclude: Such patterns, for what to leave out.
        encoding: That of the text files. By default it is detected.
        raw: Convert nothing.
        show_progress: Show a bar on standard error.

    Attributes:
        failed: After a run, why each bad file could not be read. Each gave a warning.
        skipped: After a run, the files that are no documents.
    """

    def __init__(
        self,
        path: StrPath,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        *,
        encoding: str | None = None,
        raw: bool = False,
        show_progress: bool = False,
    ) -> None:
        self.path, self.encoding, self.raw, self.show_progress = path, encoding, raw, show_progress
        self.selection = Selection(*([p] if isinstance(p, str) else p for p in (include, exclude)))
        self.failed: dict[str, str] = {}
        self.skipped: list[str] = []

    def files(self, other: StrPath = "") -> list[Path]:
        """Return the files to read, or those of another path.

        Raises:
            OSError: The path is missing, or is an empty folder, as an unmounted one is.
        """
        path = Path(other or self.path)
        if not path.resolve(strict=True).is_dir():
            return [path]
        if next(files_under(path), path) == path:
            raise FileNotFoundError(f"{path} holds no files that can be listed; is it mounted?")
        return list(files_under(path, self.selection))

    def lost(self, name: str, mark: str) -> bool:
        """Tell whether a stored file that the last run did not give was this folder's to give."""
        root, file = (Path(os.path.abspath(each)) for each in (self.path, name))  # noqa: PTH100
        if mark != file_mark(name) or not file.is_relative_to(root) or name in self.skipped:
            return False
        if any(file.is_relative_to(os.path.abspath(bad)) for bad in self.failed):  # noqa: PTH100
            return False
        # A file that `include` passes over may be another loader's.
        return Selection(self.selection.include).takes(file.relative_to(root)) or not file.exists()

    def _documents(self, other: StrPath = "") -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield each file's text and metadata. Only a path that is itself a bad file raises."""
        self.failed, self.skipped = {}, []
        for file in tqdm(self.files(other), "Reading", unit="file", disable=not self.show_progress):
            name = str(file).encode(errors="backslashreplace").decode()
            if file == Path(other or self.path):
                yield self._read(file, name)
                continue
            [result] = attempt_each(lambda pairs: [self._read(*pairs[0])], [(file, name)])
            if not isinstance(result, Failure):
                yield result
            elif isinstance(result.error, NoDocumentError):
                self.skipped.append(name)
            else:
                self.failed[name] = str(result).removeprefix(f"{name}: ")
                warnings.warn(f"{name}: {self.failed[name]}", stacklevel=2)

    def _read(self, file: Path, name: str) -> tuple[str, dict[str, Any]]:
        if not is_regular(file):
            raise NoDocumentError(f"{name} is no document")
        source = read(file, encoding=self.encoding, raw=self.raw)
        return source.text, source_metadata(name, source)
