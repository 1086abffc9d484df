"""Chunking a Ray dataset. Ray schedules the work, and repeats that of an actor that dies."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bertchunker.chunking.chunker import Chunker
from bertchunker.integration.batches import TITLE_KEYS
from bertchunker.integration.rows import CHUNK_FIELDS, TAG_FIELDS, Source, chunk_rows, passed_names
from bertchunker.support.checks import check_count
from bertchunker.support.extras import require
from bertchunker.tagging.tagger import Tagger, TagsChunks

require("ray", "ray", "pyarrow")

import pyarrow as pa  # noqa: E402
import ray.data  # noqa: E402

_DOCUMENTS_PER_BATCH = 256
_DEFAULT_TAGGER = Tagger()
_STRINGS = pa.list_(pa.string())
_TYPES = dict(
    zip(
        (*CHUNK_FIELDS, *TAG_FIELDS),
        (pa.string(), pa.int64(), pa.int64(), pa.int64(), pa.float64(), *[_STRINGS] * 3),
        strict=True,
    )
)


def split_dataset(
    documents: ray.data.Dataset,
    chunker: Chunker | None = None,
    tagger: TagsChunks | None = _DEFAULT_TAGGER,
    *,
    text_field: str = "text",
    id_field: str = "id",
    actors: int | None = None,
    on_error: Callable[[str], object] | None = None,
) -> ray.data.Dataset:
    """Map a dataset of documents to one of tagged chunks, lazily and in order.

    Args:
        documents: Rows with a text. Their other columns pass through, and the id becomes `source`.
        chunker: By default `Chunker()`. Each actor loads its model once.
        tagger: `None` leaves the tags out.
        actors: How many, with a core each. By default, as many as Ray can place.
        on_error: Called in the actor with a message for each row without a usable text, which is
            then skipped. By default such a row ends the job.
    """
    chunker = chunker or Chunker()
    if actors is not None:
        check_count("actors", actors, 1)
    settings = (
        replace(chunker, threads=chunker.threads or 1),
        tagger,
        text_field,
        id_field,
        on_error,
    )
    chunks = documents.map_batches(
        _Splitter,
        fn_constructor_args=settings,
        batch_size=_DOCUMENTS_PER_BATCH,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=actors),
        num_cpus=chunker.threads or 1,
    )
    chunks.context.execution_options.preserve_order = True
    return chunks


class _Splitter:
    def __init__(
        self,
        chunker: Chunker,
        tagger: TagsChunks | None,
        text_field: str,
        id_field: str,
        on_error: Callable[[str], object] | None,
    ) -> None:
        self._chunker, self._tagger, self._on_error = chunker, tagger, on_error
        self._text_field, self._id_field = text_field, id_field

    def __call__(self, table: Any) -> Any:
        names = table.column_names
        if self._text_field not in names:
            raise ValueError(f"there is no text column {self._text_field!r}, only {names}")
        sources = self._sources(table)
        found = chunk_rows(list(sources.values()), self._chunker, self._tagger)
        owned = [(i, row) for i, rows in zip(sources, found, strict=True) for row in rows]
        passed = table.drop_columns(self._text_field).take(pa.array([i for i, _ in owned], "int64"))
        has_id = self._id_field in passed.column_names
        columns = {"source": passed[self._id_field] if has_id else pa.nulls(len(owned), "string")}
        for name in (*CHUNK_FIELDS, *(TAG_FIELDS if self._tagger else ())):
            columns[name] = pa.array([row[name] for _, row in owned], _TYPES[name])
        others = zip(passed_names(passed.column_names), passed.columns, strict=True)
        return pa.table(columns | dict(others))

    def _sources(self, table: Any) -> dict[int, Source]:
        read = {self._text_field, self._id_field, *TITLE_KEYS}
        sources = {}
        for index, row in enumerate(
            table.select([name for name in table.column_names if name in read]).to_pylist()
        ):
            try:
                sources[index] = Source.of(row, self._text_field, self._id_field)
            except (TypeError, ValueError) as error:
                message = f"the row with {self._id_field} {row.get(self._id_field)!r}: {error}"
                if self._on_error is None:
                    raise ValueError(message) from None
                self._on_error(message)
        return sources
