"""Finding and deleting a document's chunks in a vector store that can only be asked by id."""

import uuid
from collections.abc import Iterator, Sequence

from langchain_core.indexing import RecordManager
from langchain_core.vectorstores import VectorStore

IDS_PER_CALL = 1000  # Stores limit the size of a request; Chroma's is 5,461.

_FIRST_LOOK = 4
_NAMESPACE = uuid.UUID("9f1d3c52-6a47-4b0e-8d35-2c7e5b91a6f4")


def stable_id(document_id: str, number: int) -> str:
    """Return the id of a document's chunk, as a UUID, which some stores insist on."""
    return str(uuid.uuid5(_NAMESPACE, ascii((document_id, number))))


def delete_chunks(
    store: VectorStore, records: RecordManager | None, document_ids: Sequence[str]
) -> None:
    """Delete all chunks of these documents. The last go first, so that none is ever cut off."""
    if records is None:
        ids = _look_up(store, document_ids)
    else:
        ids = [key for some in _slices(document_ids) for key in records.list_keys(group_ids=some)]
    for some in _slices(ids[::-1]):
        if store.delete(some) is False:
            raise RuntimeError(f"{type(store).__name__} did not delete a document's old chunks")
        if records is not None:
            records.delete_keys(some)


def _look_up(store: VectorStore, document_ids: Sequence[str]) -> list[str]:
    """Ask for each document's chunks by their numbers, in growing steps, until none is found."""
    ids: list[str] = []
    numbers = range(_FIRST_LOOK)
    while document_ids:
        owners = {stable_id(name, number): name for name in document_ids for number in numbers}
        try:
            found = {each.id for some in _slices(list(owners)) for each in store.get_by_ids(some)}
        except NotImplementedError:
            raise ValueError(
                f"{type(store).__name__} cannot look chunks up by id; pass a record_manager, so "
                "that a document's old chunks can be deleted"
            ) from None
        ids += filter(found.__contains__, owners)
        document_ids = list({name for key, name in owners.items() if key in found})
        numbers = range(numbers.stop, 2 * numbers.stop)
    return ids


def _slices(items: Sequence[str]) -> Iterator[list[str]]:
    return (list(items[at : at + IDS_PER_CALL]) for at in range(0, len(items), IDS_PER_CALL))
