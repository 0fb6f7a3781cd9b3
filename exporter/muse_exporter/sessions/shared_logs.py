"""Lets a page take a session's steps from the tracker of `serve`, which has read them already."""

import threading
from dataclasses import replace

from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Step
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.packed_steps import PackedSteps
from muse_exporter.sessions.session_logs import SLICE_BYTES, SessionLogs
from muse_exporter.sessions.timeline import Reading, Timeline, timeline_of
from muse_exporter.storage.records import Answers

_NEWS_AWAITED_FOR = 0.2
"""A little longer than the tracker takes to read a new record where there are no file events."""


class SharedLogs(SessionLogs):
    """Logs that one thread polls, and that any other may look at while it holds `between_polls`."""

    def __init__(self, path: str, rules: Rules) -> None:
        self.between_polls = threading.Condition()
        super().__init__(path, rules)

    def _start_over(self) -> None:
        self.steps = PackedSteps()
        self._rules = self._rules._replace(note_output=self.steps.add)
        super()._start_over()

    def poll(self, now: float, limit: int = SLICE_BYTES) -> bool:
        with self.between_polls:
            changed = super().poll(now, limit)
            self.steps.pack(expects_more=self.family.main.has_work or not self.is_caught_up)
            self.between_polls.notify_all()
        return changed


class Borrower:
    """Gives any thread timelines of one session's shared logs, and unpacks each step once."""

    def __init__(self) -> None:
        self.closed: list[Step] = []
        self._source: PackedSteps | None = None
        self._reading = Reading()
        self._lock = threading.Lock()

    def timeline(self, logs: SharedLogs, report: SessionReport, answers: Answers) -> Timeline | None:
        """As far as the tracker has read, and without the contents of files. None if there are too many steps."""
        with self._lock:
            with logs.between_polls:
                logs.between_polls.wait_for(lambda: not logs.main.has_news(), _NEWS_AWAITED_FOR)
                steps = logs.steps
                if steps is not self._source or not steps.is_whole:
                    self.closed, self._source, self._reading = [], steps, Reading()
                if not steps.is_whole:
                    return None
                newly_closed = steps.after(len(self.closed))
                timeline = timeline_of(logs, report, answers, self._reading, steps.runs.values())
            self.closed += newly_closed  # which may take a while, and must not hold up the tracker
            return replace(timeline, closed=tuple(self.closed))
