"""Running a command over a corpus: in order, on all cores and in flat memory."""

import argparse
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from bertchunker.cli.inputs import Input, inputs_of, read_inputs
from bertchunker.cli.output import json_members, message_of, report
from bertchunker.cli.pool import Pool
from bertchunker.integration.rows import KILLED, Failure, attempt_each
from bertchunker.reading.decoding import NoDocumentError, format_of
from bertchunker.reading.reader import CONVERTED_FORMATS
from bertchunker.records import Source
from bertchunker.support.files import whole_file
from bertchunker.support.workers import batched

# From documents, and how many threads it may use, to the rows of each.
type Work = Callable[[list[Source], int], Iterable[list[dict[str, Any]]]]

_BATCH_LENGTH = 1 << 18
_BATCH_DOCUMENTS = 1024
_LONG = 1 << 22  # A longer batch is worked on alone, with all the threads.
_MOST_NAMED = 10


class _Outcome(NamedTuple):
    """What came of a document. Its rows are members of JSON objects."""

    rows: tuple[bytes, ...] = ()
    length: int = 0
    notes: tuple[str, ...] = ()
    error: str = ""
    is_skipped: bool = False


type _Job = tuple[list[Input], int]


def run_over_inputs(options: argparse.Namespace, work: Work, cores: int, in_pool: bool) -> int:
    """Write what `work` makes of the inputs. A bad one is named, and makes the exit status 1."""
    list(work([Source("A trial.")], 1))  # A model that cannot be loaded is no document's fault.
    files = inputs_of(options)
    tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a killed run would leak.
    # A bar among lines of JSON on one terminal would garble both.
    is_hidden = not sys.stderr.isatty() or (not options.output and sys.stdout.isatty())
    skipped, failures, documents = [], 0, 0
    inputs = batched(read_inputs(files, options), _weight, _BATCH_LENGTH, _BATCH_DOCUMENTS)
    with (
        whole_file(options.output) if options.output else nullcontext(sys.stdout.buffer) as output,
        tqdm(unit=" characters", unit_scale=True, disable=is_hidden) as bar,
        closing(_outcomes(partial(_do, work), inputs, cores, in_pool)) as batches,
    ):
        for batch in batches:
            for document, outcome in batch:
                for message in filter(None, (*outcome.notes, outcome.error)):
                    with bar.external_write_mode(sys.stderr):
                        report(message)
                # The fields that pass through may be long, so they are added line by line.
                end = b", %s}\n" % document.closing if document.closing else b"}\n"
                output.writelines(b"{%s, %s%s" % (document.opening, r, end) for r in outcome.rows)
                skipped += [document.name] * outcome.is_skipped
                failures += bool(outcome.error)
                documents += not (outcome.error or outcome.is_skipped)
            output.flush()
            bar.set_postfix(documents=documents, refresh=False)
            bar.update(sum(outcome.length for _, outcome in batch))
        if failures and not documents and options.output:
            raise ValueError(f"no input could be read, so {options.output} was not written")
    if skipped:
        report(_skipped_line(skipped))
    return min(failures, 1)


def _skipped_line(names: list[str]) -> str:
    line = f"skipped what is no document: {', '.join(names[:_MOST_NAMED])}"
    others = Counter(Path(name).suffix.lower() or "other" for name in names[_MOST_NAMED:])
    counts = ", ".join(f"{count} {suffix}" for suffix, count in others.most_common(_MOST_NAMED))
    return f"{line}, and {others.total()} more ({counts})" if others else line


def _weight(document: Input) -> int:
    is_converted = callable(document.content) and format_of(document.name) in CONVERTED_FORMATS
    return min(document.size, _BATCH_LENGTH) if is_converted else document.size


def _outcomes(
    do: Callable[[_Job], list[_Outcome]], batches: Iterator[list[Input]], cores: int, in_pool: bool
) -> Generator[list[tuple[Input, _Outcome]]]:
    """Yield each batch with its outcomes. Processes get past the interpreter lock and crashes."""
    first = list(islice(batches, 1))
    # For one small document, a process would cost more than it saves.
    is_small = first and len(first[0]) == 1 and _weight(first[0][0]) < _BATCH_LENGTH
    if is_small or not in_pool:
        for batch in chain(first, batches):
            yield list(zip(batch, do((batch, cores)), strict=True))
        return
    pending: deque[tuple[list[Input], int]] = deque()

    def submit(batch: list[Input], threads: int) -> int:
        return pool.submit(([document._replace(closing=b"") for document in batch], threads))

    def finish(batch: list[Input], ticket: int) -> list[tuple[Input, _Outcome]]:
        outcomes = pool.result(ticket)
        if outcomes is None:  # Its worker died. Trying each document alone finds the cause.
            alone = [(pool.result(submit([document], 1)), document.name) for document in batch]
            outcomes = [done[0] if done else _Outcome(error=f"{n}: {KILLED}") for done, n in alone]
        return list(zip(batch, outcomes, strict=True))

    with closing(Pool(do, cores)) as pool:
        for batch in chain(first, batches):
            is_long = sum(map(_weight, batch)) > _LONG
            pending.append((batch, submit(batch, cores if is_long else 1)))
            while pending and (is_long or len(pending) > 2 * cores or pool.is_done(pending[0][1])):
                yield finish(*pending.popleft())
        while pending:
            yield finish(*pending.popleft())


def _do(work: Work, job: _Job) -> list[_Outcome]:
    batch, threads = job

    def encoded(sources: list[Source]) -> Iterator[tuple[bytes, ...]]:
        return (tuple(map(json_members, rows)) for rows in work(sources, threads))

    read = [opened(document) for document in batch]
    results = iter(attempt_each(encoded, [each for each in read if isinstance(each, Source)]))
    return [
        _outcome(document.name, source, next(results)) if isinstance(source, Source) else source
        for document, source in zip(batch, read, strict=True)
    ]


def opened(document: Input) -> Source | _Outcome:
    """Return a document's text, or what became of it if it has none."""
    content = document.content
    if callable(content):
        [read] = attempt_each(lambda calls: [call() for call in calls], [content])
        if not isinstance(read, Failure):
            return read
        if not isinstance(read.error, OSError | ValueError | ImportError):  # Those name the file.
            return _Outcome(error=f"{document.name}: {read}")
        content = read.error
    if isinstance(content, Source):
        return content
    is_skipped = isinstance(content, NoDocumentError) and not document.is_named
    return _Outcome(error="" if is_skipped else message_of(content), is_skipped=is_skipped)


def _outcome(name: str, source: Source, result: tuple[bytes, ...] | Failure) -> _Outcome:
    notes = tuple(f"{name}: {note}" for note in source.notes)
    if isinstance(result, Failure):
        return _Outcome(notes=notes, error=f"{name}: {result}")
    return _Outcome(result, len(source.text), notes)
