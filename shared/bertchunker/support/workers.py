"""Threads for one call, shared between its documents and the parts of a long one."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol


class _Slices(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, where: slice, /) -> Any: ...


_current_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


def available_cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_slices[Sliceable: _Slices](items: Sliceable, size: int) -> Iterator[Sliceable]:
    """Yield consecutive slices of a list, string or array. All but the last have `size` items."""
    return (items[start : start + size] for start in range(0, len(items), size))


def batched[Item](
    items: Iterable[Item], weigh: Callable[[Item], int], weight: int, count: int
) -> Iterator[list[Item]]:
    """Group items until they reach `weight` or `count`."""
    batch: list[Item] = []
    total = 0
    try:
        for item in items:
            total += weigh(item)
            batch.append(item)
            if total >= weight or len(batch) == count:
                yield batch
                batch, total = [], 0
    except Exception:
        yield batch  # The items before a bad one are still delivered.
        raise
    if batch:
        yield batch


class _Job[Result]:
    """Work for the pool that a waiting thread can take back, so nested jobs cannot deadlock."""

    def __init__(self, pool: ThreadPoolExecutor, work: Callable[[], Result], offer: bool) -> None:
        self._pool, self._work = pool, work
        self.future: Future[Result] = pool.submit(self._run) if offer else Future()

    def _run(self) -> Result:
        token = _current_pool.set(self._pool)
        try:
            return self._work()
        finally:
            _current_pool.reset(token)

    def run_here_unless_started(self) -> None:
        if self.future.cancel():
            self.future = Future()
            try:
                self.future.set_result(self._run())
            except Exception as error:  # Raised in its turn, after the results before it.
                self.future.set_exception(error)


def _finish_first[Result](jobs: deque[_Job[Result]]) -> Result:
    for job in jobs:
        if jobs[0].future.done():
            break
        job.run_here_unless_started()
    return jobs.popleft().future.result()


def stream[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map lazily and in order on `threads` threads, the caller's included.

    The pool lasts for this call only, which leaves nothing to break in a forked process.
    """
    if threads == 1:
        yield from map(work, items)
        return
    pool = ThreadPoolExecutor(threads - 1, thread_name_prefix="bertchunker")
    jobs: deque[_Job[Result]] = deque()
    remaining = iter(items)
    try:
        while True:
            try:
                item = next(remaining)
            except StopIteration:
                break
            except Exception:
                while jobs:  # What came before a bad item is still delivered.
                    yield _finish_first(jobs)
                raise
            # A lone small job should not pay for starting a thread.
            jobs.append(_Job(pool, partial(work, item), offer=bool(jobs)))
            if len(jobs) > 2 * threads:
                yield _finish_first(jobs)
        while jobs:
            yield _finish_first(jobs)
    finally:
        pool.shutdown(cancel_futures=True)


def spread[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Map with the help of whichever threads of the surrounding `stream` are idle."""
    pool = _current_pool.get()
    if pool is None or len(items) < 2:
        return [work(item) for item in items]
    jobs = [_Job(pool, partial(work, item), offer=True) for item in items]
    for job in jobs:
        job.run_here_unless_started()
    return [job.future.result() for job in jobs]
