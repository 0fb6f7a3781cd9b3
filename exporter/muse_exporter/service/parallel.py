"""Reads many logs on several cores, where there is enough to read."""

import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import Any, TypeVar

from muse_exporter.tail.catalog import FoundLog, by_precedence

BULK_SLICE_BYTES = 2 << 20
"""How much a reader takes at once where no live session waits for its turn."""
_TASK_BYTES = 4 << 20
_MAX_PROCESSES = 8

Result = TypeVar("Result")
Reader = Callable[[list[str]], Iterable[Result]]

_workers_reader: Reader[Any]
"""One for all of a worker process's tasks, so that what it has learned about commands is kept."""


def read_logs(
    logs: Iterable[FoundLog], new_reader: Callable[[], Reader[Result]], processes: int | None = None
) -> Iterator[Result]:
    """Begins to read, each original before its copies. `new_reader` and the results must survive pickling."""
    # The largest come first, so that no process is left with one at the end.
    ordered = by_precedence(sorted(logs, key=lambda found: -found.stamp.size))
    tasks, processes = deque(_tasks(ordered)), processes or min(os.cpu_count() or 1, _MAX_PROCESSES)
    has_threads = threading.active_count() > 1  # which a fork would break, and a long read would starve
    is_small = sum(found.stamp.size for found in ordered) < _TASK_BYTES
    if is_small or (not has_threads and (processes == 1 or len(tasks) < 2)):
        return iter(new_reader()([found.path for found in ordered]))
    if has_threads:
        return _read_apart(ordered, new_reader, processes)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(processes, context, _start_worker, (new_reader,))
    running = deque[Future[list[Result]]]()

    def top_up() -> None:
        while tasks and len(running) < 4 * processes:  # a slow consumer must not fill the memory
            running.append(pool.submit(_read_task, tasks.popleft()))

    def results() -> Iterator[Result]:
        try:
            while running:
                yield from running.popleft().result()
                top_up()
        finally:
            pool.shutdown(cancel_futures=True)

    top_up()
    return results()


def _read_apart(logs: list[FoundLog], new_reader: Callable[[], Reader[Result]], processes: int) -> Iterator[Result]:
    """Reads in a new interpreter, so that multiprocessing's helper process does not stay with a server."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import _read_for_parent; _read_for_parent()"]
    yield from pickle.loads(subprocess.check_output(command, input=pickle.dumps((logs, new_reader, processes))))


def _read_for_parent() -> None:
    pickle.dump(list(read_logs(*pickle.load(sys.stdin.buffer))), sys.stdout.buffer)


def _tasks(logs: Iterable[FoundLog]) -> Iterator[list[str]]:
    """Groups logs so that each task is worth handing to another process."""
    paths: list[str] = []
    size = 0
    for found in logs:
        paths.append(found.path)
        size += found.stamp.size
        if size >= _TASK_BYTES:
            yield paths
            paths, size = [], 0
    if paths:
        yield paths


def _start_worker(new_reader: Callable[[], Reader[Any]]) -> None:
    global _workers_reader
    _workers_reader = new_reader()


def _read_task(paths: list[str]) -> list[Any]:
    return list(_workers_reader(paths))
