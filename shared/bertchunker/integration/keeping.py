"""Keeping one whole version of each document in a store that has no transactions.

A document has two sets of ids. A new version is written under the free set, its first chunk last,
and only then is the old one deleted, its first chunk first.
"""

import time
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

from tqdm import tqdm

from bertchunker.integration.folders import Folder
from bertchunker.integration.metadata import file_of
from bertchunker.integration.stamps import Stamp, nth_id, stable_id
from bertchunker.support.fingerprints import hash_texts
from bertchunker.support.workers import batched, in_slices

type Held = dict[str, Stamp | None]  # stored chunks by their ids

IDS_PER_CALL = 1000  # Stores limit the size of a request; Chroma's is 5,461.

_BATCH_LENGTH, _BATCH_FILES = 500_000, 64
_WAITS = 0, 0.1, 0.4, 1.5, 6  # seconds, for a store that shows a write only after a while


class Changes(NamedTuple):
    """How many documents a sync has added, replaced, deleted and left as they were."""

    added: int = 0
    replaced: int = 0
    deleted: int = 0
    unchanged: int = 0


class Keeper[Whole, Part](ABC):
    """Adds, replaces and deletes documents. A subclass speaks to one framework's stores."""

    lock: AbstractContextManager[Any]
    scope: tuple[object, ...] = ()
    """What tells this collection from others whose ids it must not share."""

    @abstractmethod
    def settings(self) -> str:
        """Describe all that decides a document's chunks and vectors."""

    @abstractmethod
    def content(self, document: Whole) -> tuple[str, Mapping[str, Any]]:
        """Return a document's text and metadata."""

    @abstractmethod
    def prepare(self, documents: Mapping[str, Sequence[Whole]]) -> Mapping[str, Sequence[Part]]:
        """Cut and embed documents. Each name has one or more, such as a file's pages."""

    @abstractmethod
    def stamped(self, name: str, chunks: Sequence[Part], stamp: Stamp) -> list[Part]:
        """Give a document's chunks their ids and the stamp."""

    @abstractmethod
    def write(self, chunks: list[Part]) -> None:
        """Add chunks to the store."""

    @abstractmethod
    def confirm(self, stamps: Mapping[str, Stamp], ids: list[str]) -> bool:
        """Tell whether the store shows these chunks, just written, of the stamped documents."""

    @abstractmethod
    def find(self, names: Collection[str]) -> Mapping[str, Held]:
        """Return all chunks of those documents that have any."""

    @abstractmethod
    def scan(self) -> Iterable[tuple[str, Stamp | None]]:
        """Yield the name and stamp of each stored version, once or more."""

    @abstractmethod
    def remove(self, ids: list[str]) -> None:
        """Delete chunks that the store holds."""

    def heads(self, name: str) -> list[str]:
        """Return the two ids that a document's first chunk may have."""
        return [nth_id(stable_id(*self.scope, name, side), 0) for side in "ab"]

    def put(self, documents: Mapping[str, Sequence[Whole]]) -> dict[str, tuple[str, list[str]]]:
        """Store the documents that have changed. Each name gets a field of `Changes`, and ids."""
        settings = self.settings()
        contents = {name: list(map(self.content, own)) for name, own in documents.items()}
        versions = {name: _version(settings, own) for name, own in contents.items()}
        with self.lock:
            held = self.find(documents)
            kept = {name: _best(own, versions[name]) for name, own in held.items()}
            same = {name: own for name, own in kept.items() if _is_whole(own, versions[name])}
            self._remove_all(_others(held, same))
        results = {name: ("unchanged", sorted(own)) for name, own in same.items()}
        if changed := {name: own for name, own in documents.items() if name not in same}:
            chunks = self.prepare(changed)
            files = {
                name: file_of(contents[name][0][1]) if contents[name] else "" for name in changed
            }
            stamps = {n: Stamp("", versions[n], len(chunks.get(n, ())), files[n]) for n in changed}
            with self.lock:
                results |= self._replace(chunks, stamps)
        return {name: results[name] for name in documents}

    def delete(self, names: Iterable[str]) -> None:
        """Delete all chunks of some documents."""
        if isinstance(names, str):
            raise TypeError("delete takes a list of names, not one name")
        with self.lock:
            self._remove_all(self.find(set(map(str, names))).values())

    def sync(
        self, folder: Folder, documents: Iterable[Whole], show_progress: bool | None
    ) -> Changes:
        """Make the store match a folder, given the documents that are being read from it."""
        if not isinstance(folder, Folder):
            raise TypeError(
                "sync needs a BertLoader or BertReader, which know what they cannot read"
            )
        total = len(folder.files())
        with self.lock:
            stored = {(name, stamp.file) for name, stamp in self.scan() if stamp and stamp.file}
        is_hidden = folder.show_progress or (None if show_progress is None else not show_progress)
        shown = tqdm(documents, "Syncing", total, unit="file", disable=is_hidden)
        outcomes: dict[str, str] = {}
        for batch in batched(shown, lambda d: len(self.content(d)[0]), _BATCH_LENGTH, _BATCH_FILES):
            results = self.put({self.content(each)[1]["source"]: [each] for each in batch})
            outcomes |= {name: outcome for name, (outcome, _) in results.items()}
        folder.files()  # It may have been unmounted meanwhile.
        gone = {name for name, file in stored if name not in outcomes and folder.lost(name, file)}
        for names in in_slices(sorted(gone), _BATCH_FILES):
            self.delete(names)
        return Changes(**Counter([*outcomes.values(), *["deleted"] * len(gone)]))

    def _replace(
        self, chunks: Mapping[str, Sequence[Part]], stamps: dict[str, Stamp]
    ) -> dict[str, tuple[str, list[str]]]:
        held = self.find(stamps)  # Another thread may have written while this one embedded.
        old = {name: _best(own, "") for name, own in held.items()}
        self._remove_all(_others(held, old))
        new: dict[str, Stamp] = {}
        results = {}
        for name, stamp in stamps.items():
            taken = {each.head for each in old.get(name, {}).values() if each}
            head = next(each for each in self.heads(name) if each not in taken)
            outcomes = ("added", "replaced") if stamp.length else ("unchanged", "deleted")
            results[name] = outcomes[name in old], [nth_id(head, n) for n in range(stamp.length)]
            new |= {name: stamp._replace(head=head)} if stamp.length else {}
        ready = {name: self.stamped(name, chunks[name], stamp) for name, stamp in new.items()}
        try:
            for part in slice(1, None), slice(1):
                self.write([chunk for own in ready.values() for chunk in own[part]])
                self._await(new, [each for name in new for each in results[name][1][part]])
        except Exception:
            with suppress(Exception):  # What stays is removed by the next call.
                self._remove_all(_others(self.find(new), {n: old.get(n, {}) for n in new}))
            raise
        self._remove_all(old.values())
        return results

    def _await(self, stamps: Mapping[str, Stamp], ids: list[str]) -> None:
        for seconds in _WAITS:
            time.sleep(seconds)
            if not ids or self.confirm(stamps, ids):
                return
        raise RuntimeError("the store does not hold the chunks that it was given; nothing changed")

    def _remove_all(self, versions: Iterable[Held]) -> None:
        """Delete heads, and then from the end: what a failure leaves must still be found."""
        rows = [row for own in versions for row in own.items()]
        ids = [key for key, stamp in rows if stamp and stamp.head == key]
        ids += [key for key, stamp in reversed(rows) if not stamp or stamp.head != key]
        for some in in_slices(ids, IDS_PER_CALL):
            self.remove(some)


def _version(settings: str, contents: list[tuple[str, Mapping[str, Any]]]) -> str:
    parts = (repr((len(text), sorted(map(repr, more.items())))) + text for text, more in contents)
    return hash_texts([settings, *parts])


def _is_whole(chunks: Held, version: str | None = None) -> bool:
    """Tell whether these are all the chunks of one version, or of this very one."""
    stamp, *others = set(chunks.values())
    if stamp is None or others:
        return not others and version is None
    return stamp.length == len(chunks) and version in (None, stamp.version)


def _best(chunks: Held, version: str) -> Held:
    """Return the chunks of the version that is wanted, or else of the most complete."""
    versions: dict[str, Held] = defaultdict(dict)
    for key, stamp in chunks.items():
        versions[stamp.head if stamp else ""][key] = stamp

    def worth(head: str) -> tuple[bool, bool, bool, int]:
        own = versions[head]  # Without stamps, there is no telling whether some are missing.
        return _is_whole(own, version), _is_whole(own), head in own, len(own)

    return versions[max(versions, key=worth)]


def _others(held: Mapping[str, Held], kept: Mapping[str, Held]) -> list[Held]:
    """Return what some documents have in the store besides the chunks that are kept."""
    return [
        {key: stamp for key, stamp in held.get(name, {}).items() if key not in own}
        for name, own in kept.items()
    ]
