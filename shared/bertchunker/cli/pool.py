"""Worker processes that can be stopped at once, and whose deaths are traced to a job.

A `ProcessPoolExecutor` can do neither: it waits for running jobs, and one death fails them all.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

_MOST_ON_WINDOWS = 61  # It cannot wait for more at once.
# A forked worker has the model already, where another takes half a second to load it.
_CONTEXT: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


class Pool[Job, Result]:
    """Does `work` in up to `size` processes, which start when they are needed."""

    def __init__(self, work: Callable[[Job], Result], size: int) -> None:
        self.size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._work = work
        self._processes: dict[Any, Any] = {}
        self._busy: dict[Any, int] = {}
        self._waiting: deque[tuple[int, Job]] = deque()
        self._done: dict[int, Result | None] = {}
        self._tickets = 0

    def submit(self, job: Job) -> int:
        """Queue a job, and return the ticket for its result."""
        self._tickets += 1
        self._waiting.append((self._tickets, job))
        self._advance(0)
        return self._tickets

    def is_done(self, ticket: int) -> bool:
        """Tell whether `result` would return at once."""
        return ticket in self._done

    def result(self, ticket: int) -> Result | None:
        """Wait for a job's result. It is `None` if the worker died."""
        while ticket not in self._done:
            self._advance(None)
        return self._done.pop(ticket)

    def close(self) -> None:
        """End the workers, whatever they are doing."""
        for connection in list(self._processes):
            self._end(connection)

    def _advance(self, timeout: float | None) -> None:
        connection: Any
        for connection in wait(list(self._busy), timeout) if self._busy else ():
            ticket = self._busy.pop(connection)
            try:
                self._done[ticket] = connection.recv()
            except EOFError, OSError:
                self._done[ticket] = None
                self._end(connection)
        while self._waiting and len(self._busy) < self.size:
            idle = self._processes.keys() - self._busy.keys()
            connection = idle.pop() if idle else self._start()
            self._busy[connection], job = self._waiting.popleft()
            with suppress(OSError):  # Its death is noticed when its result is read.
                connection.send(job)

    def _start(self) -> Any:
        ours, theirs = multiprocessing.Pipe()
        process = _CONTEXT.Process(target=_serve, args=(theirs, self._work), daemon=True)
        process.start()
        self._processes[ours] = process
        theirs.close()
        return ours

    def _end(self, connection: Any) -> None:
        process = self._processes.pop(connection)
        process.kill()
        process.join()
        connection.close()


def _serve(connection: Connection, work: Callable[[Any], Any]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    os.environ["TOKENIZERS_PARALLELISM"] = "false"  # Its threads do not survive a fork.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            connection.send(work(connection.recv()))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
