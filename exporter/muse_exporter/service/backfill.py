"""Makes the spans of past logs, on several cores where there is enough to read."""

import multiprocessing
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from typing import NamedTuple

from muse_exporter.model.steps import Step
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.otlp.encoding import encode
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.sessions.duplicates import copy_of
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs, fault_in
from muse_exporter.settings import Settings
from muse_exporter.storage.read_batch import ALL_IS_NEW
from muse_exporter.tail.catalog import Catalog, FoundLog, by_precedence

_TASK_BYTES = 4 << 20
_MAX_PROCESSES = 8


class Slice(NamedTuple):
    """Some of one session's spans."""

    path: str
    session_id: str
    spans: list[bytes]
    bytes_read: int
    problems: list[Problem]
    is_cut_short: bool = False


class Backfill:
    """Reads every log once, and gives the spans that ended at or after `since`."""

    def __init__(self, settings: Settings, since: float, processes: int | None = None) -> None:
        catalog = Catalog(settings.logs)
        # The largest come first, so that no process is left with one at the end.
        self._logs = by_precedence(sorted(catalog.discover(time.time()), key=lambda found: -found.stamp.size))
        self._settings, self._since = settings, since
        self._processes = processes or min(os.cpu_count() or 1, _MAX_PROCESSES)
        self._paths: dict[str, str] = {}
        self.problems = list(catalog.problems.values())
        self.cut_short = 0
        """Sessions that a fault in the exporter kept from being read to their end."""
        self.total_bytes = sum(found.stamp.size for found in self._logs)

    @property
    def sessions(self) -> int:
        return len(self._paths)

    def start(self) -> Iterator[Slice]:
        """Begins to read. Worker processes are forked here, so call it before any thread starts."""
        tasks = list(_tasks(self._logs))
        if self._processes == 1 or len(tasks) < 2:
            return _Reader(self._settings, self._since).slices(found.path for found in self._logs)
        return self._in_parallel(tasks)

    def spans(self, slices: Iterable[Slice], on_read: Callable[[int], None]) -> Iterator[bytes]:
        """Yields the spans in `slices`, leaving out copies of a session, and gathers their problems."""
        for path, session_id, spans, bytes_read, problems, is_cut_short in slices:
            on_read(bytes_read)
            self.cut_short += is_cut_short
            if (original := self._paths.setdefault(session_id, path)) == path:
                self.problems += problems
                yield from spans
            elif (problem := copy_of(path, original)) not in self.problems:
                self.problems.append(problem)

    def _in_parallel(self, tasks: list[list[str]]) -> Iterator[Slice]:
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        pool = ProcessPoolExecutor(self._processes, context, _start_worker, (self._settings, self._since))
        waiting, running = deque(tasks), deque[Future[list[Slice]]]()

        def top_up() -> None:
            while waiting and len(running) < 4 * self._processes:  # a slow backend must not fill the memory
                running.append(pool.submit(_read_task, waiting.popleft()))

        def results() -> Iterator[Slice]:
            try:
                while running:
                    yield from running.popleft().result()
                    top_up()
            finally:
                pool.shutdown(cancel_futures=True)

        top_up()
        return results()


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


class _Reader:
    """Turns logs into slices, one session after another."""

    def __init__(self, settings: Settings, since: float) -> None:
        self._settings, self._since = settings, since
        self._rules = Rules.of(settings.commands, ALL_IS_NEW)

    def slices(self, paths: Iterable[str]) -> Iterator[Slice]:
        for path in paths:
            logs = SessionLogs(path, self._rules, count_tokens=False)
            try:
                yield from self._slices_of(logs)
            except Exception as error:  # one session must not stop the others
                yield Slice(path, logs.session_id, [], 0, [fault_in(path, error)], is_cut_short=True)

    def _slices_of(self, logs: SessionLogs) -> Iterator[Slice]:
        offset = 0
        while not logs.is_caught_up:
            logs.poll(time.time())
            news = logs.take_batch()
            steps = [output for output in news.outputs if isinstance(output, Step)] if news else []
            if logs.is_caught_up:
                steps += logs.family.abandoned_steps(process_gone=False)
            bytes_read, offset = logs.main.lines.offset - offset, logs.main.lines.offset
            problems: list[Problem] = logs.problems if logs.is_caught_up else []
            if logs.main.reader.log_id is not None or logs.is_caught_up:
                yield Slice(logs.path, logs.session_id, self._spans(logs, steps), bytes_read, problems)

    def _spans(self, logs: SessionLogs, steps: list[Step]) -> list[bytes]:
        maker = SpanMaker(self._settings, logs.session_id, has_real_times=logs.has_real_times)
        return [encode(maker.span(step)) for step in steps if (step.ended_at or 0) >= self._since]


_workers_reader: _Reader
"""One for all of a worker process's tasks, so that what it has learned about commands is kept."""


def _start_worker(settings: Settings, since: float) -> None:
    global _workers_reader
    _workers_reader = _Reader(settings, since)


def _read_task(paths: list[str]) -> list[Slice]:
    return list(_workers_reader.slices(paths))
