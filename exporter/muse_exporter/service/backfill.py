"""Makes the spans of past logs, on several cores where there is enough to read."""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from muse_exporter.model.steps import Step
from muse_exporter.model.vocabulary import Problem
from muse_exporter.outputs.otlp.encoding import encode
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.service.parallel import BULK_SLICE_BYTES, read_logs
from muse_exporter.sessions.duplicates import copy_of
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs, fault_in
from muse_exporter.settings import Settings
from muse_exporter.storage.read_batch import ALL_IS_NEW
from muse_exporter.tail.catalog import Catalog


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
        self._logs = catalog.discover(time.time())
        self._settings, self._since, self._processes = settings, since, processes
        self._paths: dict[str, str] = {}
        self.problems = list(catalog.problems.values())
        self.cut_short = 0
        """Sessions that a fault in the exporter kept from being read to their end."""
        self.total_bytes = sum(found.stamp.size for found in self._logs)

    @property
    def sessions(self) -> int:
        return len(self._paths)

    def start(self) -> Iterator[Slice]:
        """Begins to read. Call it before any thread starts, so that worker processes can be forked."""
        return read_logs(self._logs, partial(_Reader, self._settings, self._since), self._processes)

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


class _Reader:
    """Turns logs into slices, one session after another."""

    def __init__(self, settings: Settings, since: float) -> None:
        self._settings, self._since = settings, since
        self._rules = Rules.of(settings.commands, ALL_IS_NEW, settings.prices)._replace(steps_only=True)

    def __call__(self, paths: list[str]) -> Iterator[Slice]:
        for path in paths:
            logs = SessionLogs(path, self._rules, count_tokens=False)
            try:
                yield from self._slices_of(logs)
            except Exception as error:  # one session must not stop the others
                yield Slice(path, logs.session_id, [], 0, [fault_in(path, error)], is_cut_short=True)

    def _slices_of(self, logs: SessionLogs) -> Iterator[Slice]:
        offset = 0
        while not logs.is_caught_up:
            logs.poll(time.time(), BULK_SLICE_BYTES)
            batch = logs.take_batch()
            steps = [output for output in batch.outputs if isinstance(output, Step)] if batch else []
            if logs.is_caught_up:
                steps += logs.family.abandoned_steps(process_gone=False)
            bytes_read, offset = logs.main.lines.offset - offset, logs.main.lines.offset
            problems: list[Problem] = logs.problems if logs.is_caught_up else []
            if logs.main.reader.log_id is not None or logs.is_caught_up:
                yield Slice(logs.path, logs.session_id, self._spans(logs, steps), bytes_read, problems)

    def _spans(self, logs: SessionLogs, steps: list[Step]) -> list[bytes]:
        maker = SpanMaker(self._settings, logs.session_id, has_real_times=logs.has_real_times)
        return [encode(maker.span(step)) for step in steps if (step.ended_at or 0) >= self._since]
