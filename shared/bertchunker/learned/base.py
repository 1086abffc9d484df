"""What the term extractor and the classifier share: tagging chunks, saving and loading."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

from bertchunker.records import Chunk, Keyword, Source, Tags
from bertchunker.support.checks import as_source
from bertchunker.support.files import StrPath, check_vacant
from bertchunker.support.fingerprints import short_hash
from bertchunker.support.saved_folders import blaming, read_settings, saved_folder, write_json
from bertchunker.support.workers import batched
from bertchunker.tagging.analysis import ANALYSIS_VERSION
from bertchunker.tagging.tagger import MAX_TAGGED_LENGTH, Tagger, chunk_texts, keyword_count

FORMAT_VERSION = 2  # Format 1 lacks the version of the analysis.
SETTINGS_FILE = "tagger.json"

_CHARACTERS_PER_BATCH, _TEXTS_PER_BATCH = 1_000_000, 256


def texts_of(texts: Iterable[str | Source]) -> list[str]:
    """Return the strings of some texts or sources, if each is short enough to tag."""
    if isinstance(texts, str | bytes | Source):
        raise TypeError("texts must be a list of texts, not one text")
    return [as_source(text, MAX_TAGGED_LENGTH).text for text in texts]


def read_saved(folder: Path) -> dict[str, Any]:
    """Verify a saved tagger, and return its `kind`, `settings` and `learned` values."""
    if not (file := folder / SETTINGS_FILE).is_file():
        raise FileNotFoundError(f"{folder} is no saved tagger: it lacks {SETTINGS_FILE}")
    saved = read_settings(file, FORMAT_VERSION)
    with blaming(file):
        if saved["format_version"] == 1:  # Only their indents tell 0.1.0's files from 0.2.0's.
            is_first = file.read_text(encoding="utf-8").startswith('{\n "')
            saved["learned"]["analysis_version"] = 1 if is_first else 2
        is_newer = saved["learned"]["analysis_version"] > ANALYSIS_VERSION
        saved = {name: saved[name] for name in ("kind", "weights_hash", "settings", "learned")}
    if is_newer:
        raise ValueError(f"{folder} was fitted with a newer analysis of words; upgrade bertchunker")
    return saved


class LearnedTagger(ABC):
    """A tagger that is fitted first. Once fitted, it is safe to share between threads."""

    top_n: int
    folder: Path | None = None
    """Where it was last saved or loaded, unless it has been fitted since."""
    _weights_hash = ""
    _analysis_version = ANALYSIS_VERSION

    def tag(self, chunks: Iterable[Chunk | Source | str], title: str | None = None) -> list[Tags]:
        """Tag the chunks of one document.

        Args:
            chunks: Its chunks or strings, in order.
            title: The document's title, which goes into each context.

        Returns:
            For each chunk, its best `top_n` keywords and the context that `Tagger` gives.

        Raises:
            ValueError: The tagger is not fitted, or a chunk is too long to tag.
        """
        chunks = chunks if isinstance(chunks, str | Source) else list(chunks)
        found = self._keywords(chunk_texts(chunks), True)
        keywords = [[keyword.text for keyword in each[: self.top_n]] for each in found]
        return list(map(Tags, keywords, Tagger().context(chunks, title)))

    def extract(self, text: str | Source, top_n: int | None = None) -> list[Keyword]:
        """Return one text's keywords, best first. See `extract_many`."""
        [keywords] = self.extract_many([text], top_n)
        return keywords

    def extract_many(
        self, texts: Iterable[str | Source], top_n: int | None = None
    ) -> Iterator[list[Keyword]]:
        """Find the keywords of unrelated texts, lazily and in order.

        Args:
            texts: Any iterable of texts. It is read a batch at a time.
            top_n: The most keywords for each, in place of the tagger's own `top_n`.

        Returns:
            An iterator of each text's keywords, best first.

        Raises:
            TypeError: `texts` is one string, or holds something else.
            ValueError: The tagger is not fitted, `top_n` is under 1, or a text is too long to tag.
        """
        count = keyword_count(texts, top_n, self.top_n)
        self._check_fitted()
        checked = (as_source(text, MAX_TAGGED_LENGTH).text for text in texts)
        batches = batched(checked, len, _CHARACTERS_PER_BATCH, _TEXTS_PER_BATCH)
        return (found[:count] for batch in batches for found in self._keywords(batch, False))

    def save(self, folder: StrPath) -> None:
        """Write the tagger to a new folder, whole or not at all.

        Raises:
            FileExistsError: `folder` exists, and is not an empty folder.
            ValueError: The tagger is not fitted.
        """
        self._check_fitted()
        folder = Path(folder).absolute()
        check_vacant(folder)
        saved = {
            "format_version": FORMAT_VERSION,
            "kind": type(self).__name__,
            "weights_hash": self._weights_hash,
            "settings": self.settings(),
        }
        with saved_folder(folder) as draft:
            learned = self._write(draft) | {"analysis_version": self._analysis_version}
            write_json(draft / SETTINGS_FILE, saved | {"learned": learned})
        self.folder = folder

    @classmethod
    def load(cls, folder: StrPath, **settings: Any) -> Self:
        """Read a saved tagger.

        Args:
            folder: What `save` wrote.
            settings: These replace the saved ones, such as `top_n` or `device`.

        Returns:
            The fitted tagger.

        Raises:
            FileNotFoundError: The folder holds no tagger.
            ValueError: A file is damaged, or the tagger is of another kind or a newer format.
        """
        folder = Path(folder).absolute()
        saved = read_saved(folder)
        if saved["kind"] != cls.__name__:
            raise ValueError(f"{folder} holds a {saved['kind']}, not a {cls.__name__}")
        with blaming(folder / SETTINGS_FILE):
            # Each setting is looked up, since a default in its place could change the tags.
            own = {name: saved["settings"][name] for name in cls(**saved["settings"]).settings()}
        tagger = cls(**own | settings)
        with blaming(folder / SETTINGS_FILE, (KeyError, TypeError)):
            tagger._read(folder, saved["learned"])
        tagger.folder, tagger._weights_hash = folder, saved["weights_hash"]
        tagger._analysis_version = saved["learned"]["analysis_version"]
        return tagger

    def fingerprint(self) -> str:
        """Return a hash of all that decides the tags, for use as a cache key."""
        self._check_fitted()
        return short_hash(f"{self._weights_hash}{json.dumps(self.settings())}")

    def _mark_fitted(self, weights_hash: str) -> Self:
        self._weights_hash, self.folder = weights_hash, None
        self._analysis_version = ANALYSIS_VERSION
        return self

    def _check_fitted(self) -> None:
        if not self._weights_hash:
            raise ValueError(f"this {type(self).__name__} is not fitted; call fit or load first")

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Return the constructor's arguments that a saved folder keeps."""

    @abstractmethod
    def _keywords(self, texts: list[str], together: bool) -> list[list[Keyword]]:
        """Return all of each text's keywords, best first. `together`: they are one document."""

    @abstractmethod
    def _write(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return what else was learned."""

    @abstractmethod
    def _read(self, folder: Path, learned: dict[str, Any]) -> None: ...
