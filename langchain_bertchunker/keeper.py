"""A retriever's documents in its store, which may know chunks by their ids alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.documents import Document

from bertchunker.integration import saved
from bertchunker.integration.batches import Piece
from bertchunker.integration.framework_embedders import describe_embedder, embed_batch
from bertchunker.integration.keeping import IDS_PER_CALL, Held, Keeper
from bertchunker.integration.metadata import make_room
from bertchunker.integration.stamps import (
    CHUNK_NUMBER,
    CHUNK_SCORE,
    DOCUMENT_ID,
    TEXT_ID,
    Stamp,
    nth_id,
    stable_id,
)
from bertchunker.support.workers import in_slices
from langchain_bertchunker.embeddings import BlendedEmbeddings
from langchain_bertchunker.origins import ORIGIN, chunk_of, holds
from langchain_bertchunker.splitter import BertTextSplitter
from langchain_bertchunker.stores import Store
from langchain_bertchunker.transformer import BertKeywordTransformer

type _Embedded = tuple[Document, Any]

_OUR_KEYS = DOCUMENT_ID, TEXT_ID, CHUNK_NUMBER, CHUNK_SCORE
_NARROWEST_LOOK, _WIDEST_LOOK = 8, 128


@dataclass
class DocumentKeeper(Keeper[Document, _Embedded]):
    """Finds chunks by trying their ids or, in a store that cannot, in the record manager.

    Besides the ids, the records hold marks, `<text_id> <name>`: one of length 0 for a version
    that was begun, and one with its true length once it is whole.
    """

    store: Store
    records: Any
    blended: BlendedEmbeddings
    splitter: BertTextSplitter
    transformer: BertKeywordTransformer | None
    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        self.store.check()
        self.lock = self.blended.lock
        self._marks: dict[str, list[str]] = defaultdict(list)  # by their heads
        self._keeps_marks = self.records is not None and type(self.store) is Store
        self.scope = self.store.collection, *self.store.scope.items()

    def settings(self) -> str:
        """Describe the splitter, the tagger and the embedder."""
        tags = self.transformer and (
            saved.save_tagger(self.transformer.tagger),
            saved.tagging_fingerprint(self.transformer.tagger),
            self.transformer._as_list,
        )
        return f"{self.splitter.fingerprint()}{tags}{describe_embedder(self.blended.embeddings)}"

    def content(self, document: Document) -> tuple[str, Mapping[str, Any]]:
        """Return its text and metadata."""
        return document.page_content, document.metadata

    def prepare(self, documents: Mapping[str, Sequence[Document]]) -> dict[str, list[_Embedded]]:
        """Cut, tag and embed."""
        chunks = self.splitter.split_documents(
            Document(each.page_content, metadata=_with_name(each.metadata, name))
            for name, own in documents.items()
            for each in own
        )
        chunks = self.transformer.transform_documents(chunks) if self.transformer else chunks
        pieces = [
            Piece(c.page_content, None, vars(c)[ORIGIN][0], c.metadata, chunk_of(c)) for c in chunks
        ]
        model = self.blended.embeddings
        vectors = embed_batch(
            pieces, [piece.text for piece in pieces], model, model.embed_documents
        )
        self.store.fit(chunks)
        embedded = defaultdict(list)
        for chunk, vector in zip(chunks, vectors, strict=True):
            embedded[chunk.metadata[DOCUMENT_ID]].append((chunk, vector))
        return embedded

    def stamped(self, name: str, chunks: Sequence[_Embedded], stamp: Stamp) -> list[_Embedded]:
        """Number the chunks, and the texts that they were cut from."""
        texts: dict[object, int] = {}
        for number, (chunk, _) in enumerate(chunks):
            text, cut = vars(chunk)[ORIGIN]
            chunk.id = nth_id(stamp.head, number)
            text_id = stamp.text_id(texts.setdefault(text, len(texts)))
            ours = {TEXT_ID: text_id, CHUNK_NUMBER: number, CHUNK_SCORE: cut.chunk.score}
            chunk.metadata |= {key: ours[key] for key in ours if key in chunk.metadata}
        return list(chunks)

    def write(self, chunks: list[_Embedded]) -> None:
        """Record the chunks, and then hand them to the store with their vectors."""
        for run in _distinct_runs(chunks):
            documents, ids = [chunk for chunk, _ in run], [chunk.id for chunk, _ in run]
            if self.records is not None:
                owners = {chunk.id: chunk.metadata[DOCUMENT_ID] for chunk in documents}
                begun = {c.metadata[DOCUMENT_ID]: Stamp.of(c.metadata) for c in documents}
                self._record(owners, {n: s._replace(length=0) for n, s in begun.items() if s})
            with self.blended.serving({chunk.page_content: v.tolist() for chunk, v in run}):
                options = {**self.options, **self.store.scope, "ids": ids}
                given = self.store.call(self.store.store, "add_documents", documents, **options)
            if given and set(map(str, given)).isdisjoint(ids):
                self.store.call(self.store.store, "delete", given, **self.store.scope)
                raise ValueError(f"{self.store.name} ignores the ids of chunks; make it keep them")

    def confirm(self, stamps: Mapping[str, Stamp], ids: list[str]) -> bool:
        """Read the chunks back, and record the versions whose heads these are."""
        if (found := self._look_up(ids)) is not None and len(found) < len(ids):
            return False
        if self.records is not None and ids[0] == nth_id(ids[0], 0):
            self._record({}, stamps)
        return True

    def find(self, names: Collection[str]) -> dict[str, Held]:
        """Try each document's first ids, and go on for as long as more may follow."""
        held: dict[str, Held] = defaultdict(dict)
        width = max(_NARROWEST_LOOK, min(_WIDEST_LOOK, IDS_PER_CALL // (3 * len(names) or 1)))
        looks = {(name, head): range(width) for name in names for head in ("", *self.heads(name))}
        while looks:
            ids = {look: [_id(*look, n) for n in numbers] for look, numbers in looks.items()}
            if (found := self._look_up([key for own in ids.values() for key in own])) is None:
                return {name: own for name in names if (own := self._recorded(name))}
            later = {}
            for (name, head), numbers in looks.items():
                if own := {key: found[key] for key in ids[name, head] if key in found}:
                    held[name] |= own
                    stop = max(each.length if each else 2 * numbers.stop for each in own.values())
                    later[name, head] = range(numbers.stop, stop)
            looks = {look: numbers for look, numbers in later.items() if numbers}
        for name in names if self.records is not None else ():
            recorded = self._recorded(name).keys() - held.get(name, {})
            if recorded and (strays := self._look_up(list(recorded))):
                held[name] |= strays
            self._forget(list(recorded - held.get(name, {}).keys()))
        return held

    def scan(self) -> Iterable[tuple[str, Stamp | None]]:
        """List the store if it can be listed, and else the records."""
        if (rows := self.store.scan()) is not None and self._look_up([stable_id()]) is not None:
            return ((row.get(DOCUMENT_ID, ""), Stamp.of(row)) for row in rows)
        if self.records is None:
            raise ValueError(f"{self.store.name} cannot list its documents; pass a record_manager")
        marks = (key.partition(" ") for key in self.store.call(self.records, "list_keys"))
        stamps = ((name, Stamp.of({TEXT_ID: text_id})) for text_id, _, name in marks)
        return [(name, stamp) for name, stamp in stamps if stamp and stamp.head in self.heads(name)]

    def remove(self, ids: list[str]) -> None:
        """Delete the marks of whole versions, then the chunks, and last their records."""
        self._forget(
            [mark for key in ids for mark in self._marks[key] if mark.split(":")[2] != "0"]
        )
        if self.store.call(self.store.store, "delete", ids, **self.store.scope) is False:
            raise RuntimeError(f"{self.store.name} did not delete a document's old chunks")
        heads = {nth_id(key, 0) for key in ids}
        self._forget(ids + [mark for head in heads for mark in self._marks.pop(head, ())])

    def _record(self, owners: dict[Any, str], stamps: Mapping[str, Stamp]) -> None:
        if self._keeps_marks:
            owners |= {f"{stamp.text_id()} {name}": name for name, stamp in stamps.items()}
        if owners:
            self.store.call(self.records, "update", list(owners), group_ids=list(owners.values()))

    def _forget(self, keys: list[str]) -> None:
        if keys and self.records is not None:
            self.store.call(self.records, "delete_keys", keys)

    def _look_up(self, ids: list[str]) -> Held | None:
        try:
            found = [each for some in in_slices(ids, IDS_PER_CALL) for each in self.store.get(some)]
        except NotImplementedError:
            if self.records is not None:
                self._keeps_marks = True
                return None
            raise ValueError(
                f"{self.store.name} cannot look chunks up by id; pass a record_manager, so that a "
                "document's old chunks can be deleted"
            ) from None
        return {str(each.id or each.metadata["_id"]): Stamp.of(each.metadata) for each in found}

    def _recorded(self, name: str) -> Held:
        """Return the chunks that the records have for a document, in this scope."""
        keys = self.store.call(self.records, "list_keys", group_ids=[name])
        stamps = {head: Stamp(head, "-", 0, "") for head in self.heads(name)}
        for key in sorted(keys):  # A whole version's mark comes last.
            if (stamp := Stamp.of({TEXT_ID: key.partition(" ")[0]})) and stamp.head in stamps:
                stamps[stamp.head] = stamp
                self._marks[stamp.head].append(key)
        first_ids = {stable_id(name, number) for number in range(len(keys))}
        ids = sorted(key for key in keys if " " not in key)
        return {
            k: stamps.get(nth_id(k, 0)) for k in ids if k in first_ids or nth_id(k, 0) in stamps
        }


def _id(name: str, head: str, number: int) -> str:
    """Without a head, return the id that release 0.2.0 gave a chunk."""
    return nth_id(head, number) if head else stable_id(name, number)


def _with_name(metadata: dict[str, Any], name: str) -> dict[str, Any]:
    same = [DOCUMENT_ID] if holds(metadata, DOCUMENT_ID, name) else []
    blanks = dict(zip(_OUR_KEYS, (name, "", 0, 1.0), strict=True))
    return make_room(metadata, _OUR_KEYS, same) | blanks


def _distinct_runs(chunks: list[_Embedded]) -> Iterator[list[_Embedded]]:
    """Slice chunks so that no text repeats in a slice: a store asks for a vector by its text."""
    run: dict[str, _Embedded] = {}
    for chunk in chunks:
        if chunk[0].page_content in run or len(run) == IDS_PER_CALL:
            yield list(run.values())
            run = {}
        run[chunk[0].page_content] = chunk
    if run:
        yield list(run.values())
