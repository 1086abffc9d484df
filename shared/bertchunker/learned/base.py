"""What the term extractor and the classifier share: tagging chunks, saving and loading."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from bertchunker.records import Chunk, Keyword, Tags
from bertchunker.support.checks import check_texts
from bertchunker.support.files import StrPath, check_vacant, whole_folder
from bertchunker.support.fingerprints import short_hash
from bertchunker.tagging.tagger import MAX_TAGGED_LENGTH, Tagger, chunk_texts

FORMAT_VERSION = 1
SETTINGS_FILE = "tagger.json"


def read_saved(folder: Path) -> dict[str, Any]:
    """Return the `kind`, `settings` and `learned` values of a saved tagger."""
    try:
        saved = dict(json.loads((folder / SETTINGS_FILE).read_text(encoding="utf-8")))
    except FileNotFoundError:
        raise FileNotFoundError(f"{folder} is no saved tagger: it lacks {SETTINGS_FILE}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{folder / SETTINGS_FILE} is damaged: {error}") from None
    if saved.get("format_version") != FORMAT_VERSION:
        raise ValueError(f"the tagger in {folder} has a newer format; upgrade bertchunker")
    return saved


class LearnedTagger(ABC):
    """A tagger that is fitted first. Once fitted, it is safe to share between threads."""

    folder: Path | None = None
    """Where it was last saved or loaded, unless it has been fitted since."""
    _weights_hash = ""

    def tag(self, chunks: Iterable[Chunk | str], title: str | None = None) -> list[Tags]:
        """Tag one document's chunks: learned keywords, and the context that `Tagger` gives."""
        chunks = chunks if isinstance(chunks, str) else list(chunks)
        keywords = [[k.text for k in found] for found in self._keywords(chunk_texts(chunks), True)]
        return list(map(Tags, keywords, Tagger().context(chunks, title)))

    def extract_many(self, texts: Iterable[str]) -> list[list[Keyword]]:
        """Return the keywords of unrelated texts, as `Tagger` does."""
        return self._keywords(check_texts(texts, MAX_TAGGED_LENGTH), False)

    def save(self, folder: StrPath) -> None:
        """Write a new folder, whole or not at all."""
        self._check_fitted()
        folder = Path(folder).absolute()
        check_vacant(folder)
        saved = {
            "format_version": FORMAT_VERSION,
            "kind": type(self).__name__,
            "weights_hash": self._weights_hash,
            "settings": self.settings(),
        }
        with whole_folder(folder) as draft:
            text = json.dumps(saved | {"learned": self._write(draft)}, indent=1)
            (draft / SETTINGS_FILE).write_text(text + "\n", encoding="utf-8")
        self.folder = folder

    @classmethod
    def load(cls, folder: StrPath, **settings: Any) -> Self:
        """Read a saved folder. Keywords replace its settings, such as `top_n` or `device`."""
        folder = Path(folder).absolute()
        saved = read_saved(folder)
        if saved["kind"] != cls.__name__:
            raise ValueError(f"{folder} holds a {saved['kind']}, not a {cls.__name__}")
        tagger = cls(**saved["settings"] | settings)
        tagger._read(folder, saved["learned"])
        tagger.folder, tagger._weights_hash = folder, saved["weights_hash"]
        return tagger

    def fingerprint(self) -> str:
        """Return a hash of all that decides the tags, for use as a cache key."""
        self._check_fitted()
        return short_hash(f"{self._weights_hash}{json.dumps(self.settings())}")

    def _check_fitted(self) -> None:
        if not self._weights_hash:
            raise ValueError(f"this {type(self).__name__} is not fitted; call fit or load first")

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Return the constructor's arguments that a saved folder keeps."""

    @abstractmethod
    def _keywords(self, texts: list[str], together: bool) -> list[list[Keyword]]:
        """Return each text's best `top_n`. `together` says that they are one document."""

    @abstractmethod
    def _write(self, folder: Path) -> dict[str, Any]:
        """Write the weights, and return what else was learned."""

    @abstractmethod
    def _read(self, folder: Path, learned: dict[str, Any]) -> None: ...
