"""Running a command over a corpus: in order, on all cores and in flat memory."""

import argparse
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, nullcontext
from typing import TypeAlias

from tqdm import tqdm

from bertchunker.cli.inputs import check_output, find_inputs, read_sources
from bertchunker.cli.output import report
from bertchunker.integration.rows import Source
from bertchunker.support.files import whole_file
from bertchunker.support.workers import batched

# From documents, and how many threads it may use, to their lines of JSON.
Work: TypeAlias = Callable[[list[Source], int], Iterable[bytes]]

_BATCH_LENGTH = 1 << 18
_BATCH_DOCUMENTS = 1024
_LONGEST_SENT = 1 << 22  # A longer document is not copied to a worker, and gets all the threads.

_worker_work: Work


def run_over_inputs(options: argparse.Namespace, work: Work, cores: int, in_pool: bool) -> int:
    """Write what `work` makes of the inputs. A bad one is named, and makes the exit status 1."""
    names = find_inputs(options.files)
    if options.output:
        check_output(options.output, names)
    # A bar among lines of JSON on one terminal would garble both.
    is_hidden = not sys.stderr.isatty() or (not options.output and sys.stdout.isatty())
    failures = documents = 0

    def fail(error: Exception) -> None:
        nonlocal failures
        failures += 1
        with bar.external_write_mode(sys.stderr):
            report(error)

    def sources() -> Iterator[Source]:
        nonlocal documents
        for source in read_sources(names, options):
            if isinstance(source, Exception):
                fail(source)
            else:
                documents += 1
                yield source

    with (
        whole_file(options.output) if options.output else nullcontext(sys.stdout.buffer) as output,
        tqdm(unit=" characters", unit_scale=True, disable=is_hidden) as bar,
        closing(_results(work, _batches(sources()), cores, in_pool)) as results,
    ):
        for length, pieces in results:
            for piece in pieces:
                if isinstance(piece, Exception):
                    fail(piece)
                else:
                    output.write(piece)
            output.flush()
            bar.set_postfix(documents=documents, refresh=False)
            bar.update(length)
        if failures and not documents and options.output:
            raise ValueError(f"no input could be read, so {options.output} was not written")
    return min(failures, 1)


def _length(batch: list[Source]) -> int:
    return sum(len(source.text) for source in batch)


def _batches(sources: Iterable[Source]) -> Iterator[list[Source]]:
    return batched(sources, lambda source: len(source.text), _BATCH_LENGTH, _BATCH_DOCUMENTS)


def _attempt(work: Work, batch: list[Source], threads: int) -> list[bytes | Exception]:
    """Do the work. If a document is refused, find out which, and keep the others' results."""
    try:
        return list(work(batch, threads))
    except (ValueError, MemoryError) as error:
        reason = "it is too large for the memory" if isinstance(error, MemoryError) else str(error)
    if len(batch) == 1:
        return [ValueError(f"{batch[0].name}: {reason}")]
    return [piece for source in batch for piece in _attempt(work, [source], threads)]


def _results(
    work: Work, batches: Iterator[list[Source]], cores: int, in_pool: bool
) -> Generator[tuple[int, list[bytes | Exception]], None, None]:
    """Yield each batch's length and result. Processes get past the interpreter lock."""
    pool = None
    pending: deque[tuple[int, Future[list[bytes | Exception]]]] = deque()
    try:
        for number, batch in enumerate(batches):
            length = _length(batch)
            # The first batch may be the only one, and then a pool would cost more than it saves.
            is_sent = in_pool and cores > 1 and number > 0 and length <= _LONGEST_SENT
            if is_sent:
                pool = pool or ProcessPoolExecutor(
                    cores, initializer=_start_worker, initargs=(work,)
                )
                pending.append((length, pool.submit(_work_in_worker, batch)))
            while pending and (len(pending) > 2 * cores or not is_sent or pending[0][1].done()):
                yield pending[0][0], pending.popleft()[1].result()
            if not is_sent:
                yield length, _attempt(work, batch, cores)
        for length, future in pending:
            yield length, future.result()
    except BrokenProcessPool:
        raise OSError("a worker was killed, perhaps for memory; try fewer --threads") from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


def _start_worker(work: Work) -> None:
    global _worker_work
    _worker_work = work
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Its threads do not survive a fork.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _work_in_worker(batch: list[Source]) -> list[bytes | Exception]:
    return _attempt(_worker_work, batch, 1)
