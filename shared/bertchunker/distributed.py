"""Chunking a Ray dataset. Ray schedules the work, and repeats that of an actor that dies."""

import logging
import zlib
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any, get_type_hints

from bertchunker.chunking.chunker import Chunker
from bertchunker.integration.metadata import CHUNK_FIELDS, TAG_FIELDS, TITLE_KEYS
from bertchunker.integration.rows import (
    KILLED,
    Failure,
    attempt_each,
    chunk_rows,
    passed_names,
    read_row,
)
from bertchunker.records import Chunk, Tags
from bertchunker.scoring.loading import needs_torch
from bertchunker.support.checks import check_count, require
from bertchunker.support.workers import batched
from bertchunker.tagging.tagger import Tagger, TagsChunks

require("ray", "ray", "pyarrow")

import pyarrow as pa  # noqa: E402
import ray.data  # noqa: E402

_DOCUMENTS_PER_BATCH = 256
_BYTES_PER_TABLE = 1 << 25
_MOST_DEATHS = 2  # One may be the fault of the machine.
_ACTORS_PER_GPU = 4  # Enough to keep it busy, and few enough for its memory.
_DEFAULT_TAGGER = Tagger()
_TYPES = {
    name: {str: pa.string(), int: pa.int64(), float: pa.float64()}.get(hint, pa.list_(pa.string()))
    for name, hint in (get_type_hints(Chunk) | get_type_hints(Tags)).items()
}

_Row = dict[str, Any]


def split_dataset(
    documents: ray.data.Dataset,
    chunker: Chunker | None = None,
    tagger: TagsChunks | None = _DEFAULT_TAGGER,
    *,
    text_field: str = "text",
    id_field: str = "id",
    fields: Collection[str] | None = None,
    actors: int | None = None,
    on_error: Callable[[str], object] | None = None,
) -> ray.data.Dataset:
    """Map a dataset of documents to one of tagged chunks, lazily and in order.

    A row that has no text, raises an error or kills its actor is named and skipped.

    Args:
        documents: Rows with a text.
        chunker: By default `Chunker()`. Each actor loads its model once.
        tagger: `None` leaves the tags out.
        text_field: The column that holds the text.
        id_field: The column that becomes `source`.
        fields: The other columns that pass through to each chunk. By default, all.
        actors: How many, with a core each and, for a checkpoint, a share of a GPU. By default,
            as many as Ray can place.
        on_error: Called in the actor with the message that names a bad row. By default it is
            logged as a warning. If it raises, the job ends.

    Returns:
        A dataset with a row for each chunk.

    Raises:
        ValueError: `actors` is under 1.
    """
    chunker = chunker or Chunker()
    if actors is not None:
        check_count("actors", actors, 1)
    chunker = replace(chunker, threads=chunker.threads or 1)
    ledger = ray.remote(num_cpus=0, max_restarts=-1, max_task_retries=-1)(_Ledger).remote()
    on_error = on_error or logging.getLogger("bertchunker").warning
    chunks = documents.map_batches(
        _Splitter,
        fn_constructor_args=(chunker, tagger, text_field, id_field, fields, on_error, ledger),
        batch_size=_DOCUMENTS_PER_BATCH,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=actors),
        num_cpus=chunker.threads,
        num_gpus=_gpu_share(chunker, actors, ray.cluster_resources().get("GPU", 0)),
    )
    chunks.context.execution_options.preserve_order = True
    return chunks


def _gpu_share(chunker: Chunker, actors: int | None, gpus: float) -> float:
    """Return what an actor asks for. Without a share, all would load onto the first GPU."""
    if not (gpus and needs_torch(chunker.model) and (chunker.device or "cuda").startswith("cuda")):
        return 0
    # A share cannot span two GPUs, and Ray keeps four decimals.
    return 10_000 // (-(-actors // gpus) if actors else _ACTORS_PER_GPU) / 10_000


class _Ledger:
    """Remembers what each actor was at when it died. Ray would try that work again for ever."""

    def __init__(self) -> None:
        self._at: dict[str, str | None] = {}
        self._deaths: Counter[str] = Counter()

    def begin(self, actor: str, work: str) -> int:
        """Return how many actors this work has killed."""
        if unfinished := self._at.get(actor):
            self._deaths[unfinished] += 1
        self._at[actor] = work
        return self._deaths[work]

    def end(self, actor: str) -> None:
        self._at[actor] = None


@dataclass
class _Splitter:
    chunker: Chunker
    tagger: TagsChunks | None
    text_field: str
    id_field: str
    fields: Collection[str] | None
    on_error: Callable[[str], object]
    ledger: Any

    def __call__(self, table: Any) -> Iterator[Any]:
        names = table.column_names
        if self.text_field not in names:
            raise ValueError(f"there is no text column {self.text_field!r}, only {names}")
        read = table.select(
            [n for n in names if n in (self.text_field, self.id_field, *TITLE_KEYS)]
        )
        owned = []
        for index, result in enumerate(self._survive(read)):
            if isinstance(result, Failure):
                name = table[self.id_field][index].as_py() if self.id_field in names else None
                self.on_error(f"the row with {self.id_field} {name!r}: {result}")
            else:
                owned += [(index, row) for row in result]
        # Each chunk repeats the fields of its document, which may be long.
        passed = table.select(list(passed_names(names, self.text_field, self.fields)))
        sizes = [passed.slice(index, 1).nbytes for index in range(len(table))]
        parts = list(batched(owned, lambda pair: sizes[pair[0]], _BYTES_PER_TABLE, len(owned)))
        for part in parts or [[]]:
            yield self._table(table, part)

    def _survive(self, table: Any) -> list[list[_Row] | Failure]:
        """Split the rows. If they have killed an actor before, take them one at a time."""
        actor = ray.get_runtime_context().get_actor_id()  # It outlives a restart.
        work = str([zlib.crc32(batch.serialize()) for batch in table.to_batches()])
        deaths = ray.get(self.ledger.begin.remote(actor, work))
        results: list[list[_Row] | Failure] | None = None
        if deaths < (_MOST_DEATHS if len(table) == 1 else 1):
            results = attempt_each(lambda rows: self._split(table.take(rows)), [*range(len(table))])
        ray.get(self.ledger.end.remote(actor))
        if results is None and len(table) > 1:
            return [self._survive(table.slice(index, 1))[0] for index in range(len(table))]
        return [Failure(ValueError(KILLED))] if results is None else results

    def _split(self, table: Any) -> Iterator[list[_Row]]:
        sources = [read_row(row, self.text_field) for row in table.to_pylist()]
        return chunk_rows(sources, self.chunker, self.tagger)

    def _table(self, table: Any, owned: list[tuple[int, _Row]]) -> Any:
        owners, names = pa.array([index for index, _ in owned], "int64"), table.column_names
        has_id = self.id_field in names and self.id_field != self.text_field
        source = table[self.id_field].take(owners) if has_id else pa.nulls(len(owned), "string")
        columns = {"source": source}
        for name in (*CHUNK_FIELDS, *(TAG_FIELDS if self.tagger else ())):
            columns[name] = pa.array([row[name] for _, row in owned], _TYPES[name])
        for name, new in passed_names(names, self.text_field, self.fields).items():
            columns[new] = table[name].take(owners)
        return pa.table(columns)
