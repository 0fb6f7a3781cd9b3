"""Finds the session that a page asks for. Those being looked at stay folded, so an update reads only what is new."""

import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_beside, assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.errors import UsageError
from muse_exporter.model.report import SessionReport
from muse_exporter.service.publisher import Published
from muse_exporter.sessions.reading import report_beside
from muse_exporter.sessions.shared_logs import Borrower, SharedLogs
from muse_exporter.sessions.store import Match
from muse_exporter.sessions.timeline import Preview, Timeline, TimelineLogs
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.storage.ledger import Ledger

_PREVIEW_AFTER = 0.5
_KEPT_SESSIONS = 32
_KEPT_STEPS = 250_000
_KEPT_FOR = 120.0
_IN_VIEW_FOR = 20.0  # a hidden tab asks every 15 s


class _Found(NamedTuple):
    """A session or a job, before any log is read for it."""

    path: str | None
    report: SessionReport | None
    """None for a session that is not listed."""
    listed: list[Observation]


@dataclass
class _Kept:
    """Both ways to a session's steps: reading its logs again, and taking them from the tracker."""

    logs: TimelineLogs
    borrower: Borrower = field(default_factory=Borrower)
    asked_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __del__(self) -> None:
        self.logs.forget()

    def read_for(self, seconds: float) -> bool:
        """Reads on, or waits for the thread that does, and returns whether the end was reached in time."""
        deadline = time.monotonic() + seconds
        if not self.lock.acquire(timeout=seconds):
            return False
        try:
            self.logs.poll(time.time())
            while not self.logs.is_caught_up and time.monotonic() < deadline:
                self.logs.poll(time.time())
            return self.logs.is_caught_up
        finally:
            self.lock.release()


class Timelines:
    """Gives any thread the timeline of any session in the store. Reading one keeps no other waiting.

    Each answer is None unless exactly one session has the id, part of an id or name that is `wanted`.
    """

    def __init__(self, settings: Settings, tracker: Tracker) -> None:
        self._settings, self._roster, self._ledger = settings, tracker.roster, tracker.ledger
        self._kept: dict[tuple[str, bool], _Kept] = {}
        self._lock = threading.Lock()

    def report(self, wanted: str, published: Published) -> SessionReport | None:
        """Reads no log for a session that is listed."""
        found = self._find(wanted, published)
        return found and (found.report or self._timeline(found).report)

    def timeline(self, wanted: str, published: Published) -> Timeline | None:
        found = self._find(wanted, published)
        return found and self._timeline(found)

    def for_page(self, wanted: str, published: Published, *, must_be_whole: bool) -> Timeline | Preview | None:
        """From the tracker if it has the steps. Else a preview, if half a second of reading is not enough."""
        found = self._find(wanted, published)
        if found is None or found.path is None:
            return found and self._timeline(found)
        kept = self._keep(found)
        if found.report and (timeline := self._borrow(kept, found.report)):
            return timeline
        if must_be_whole or kept.read_for(_PREVIEW_AFTER):
            return self._timeline(found)
        return Preview(found.report, kept.logs.main.lines.offset, kept.logs.main.lines.stamp.size)

    def release_idle(self) -> None:
        """Lets go of the sessions that nobody has asked for lately. It never waits for a page."""
        with self._lock:
            oldest_kept = time.monotonic() - _KEPT_FOR
            self._kept = {key: kept for key, kept in self._kept.items() if kept.asked_at > oldest_kept}

    def _find(self, wanted: str, published: Published) -> _Found | None:
        listed = {each.log.session_id: each for each in published.subjects if isinstance(each, Observation)}
        if (match := self._match(wanted, listed, published)) is None:
            return None
        observation, others = listed.get(match.session_id), list(listed.values())
        report = observation and assess_beside(observation, others, time.time())
        if match.path is None:
            report = report or assess_one(published.jobs[match.session_id], time.time())
        return _Found(match.path, report, others)

    def _match(self, wanted: str, listed: dict[str, Observation], published: Published) -> Match | None:
        named = [session_id for session_id, each in listed.items() if wanted in (session_id, each.log.name)]
        named += (each.job_id for each in published.subjects if isinstance(each, Job) and each.job_id == wanted)
        if len(named) == 1:
            return Match(named[0], published.paths.get(named[0]))
        try:
            return self._roster.store.find(wanted, published.jobs)
        except UsageError:
            return None

    def _timeline(self, found: _Found) -> Timeline:
        if found.report and not found.path:
            return Timeline.of_job(found.report)
        kept = self._keep(found)
        with kept.lock:
            kept.logs.read_to_end()
            return kept.logs.timeline(found.report or self._judge(kept.logs, found.listed), self._ledger.answers)

    def _borrow(self, kept: _Kept, report: SessionReport) -> Timeline | None:
        session = self._roster.find(report.session_id)
        if session is None or not isinstance(session.logs, SharedLogs):
            return None
        return kept.borrower.timeline(session.logs, report, self._ledger.answers)

    def _keep(self, found: _Found) -> _Kept:
        """Finds or makes room for a session, by letting go of those that were asked for longest ago."""
        assert found.path is not None
        key = path, steps_only = found.path, found.report is not None
        with self._lock:
            kept = self._kept.pop(key, None)
            kept = kept or _Kept(TimelineLogs(path, self._roster.rules._replace(steps_only=steps_only)))
            while len(self._kept) >= _KEPT_SESSIONS or self._has_steps_to_spare:
                del self._kept[next(iter(self._kept))]
            self._kept[key], kept.asked_at = kept, time.monotonic()
            return kept

    @property
    def _has_steps_to_spare(self) -> bool:
        """A session in view is never spare, or two very long ones would keep each other from being read."""
        is_full = sum(len(kept.logs.closed) + len(kept.borrower.closed) for kept in self._kept.values()) > _KEPT_STEPS
        return is_full and time.monotonic() - next(iter(self._kept.values())).asked_at > _IN_VIEW_FOR

    def _judge(self, logs: TimelineLogs, others: list[Observation]) -> SessionReport:
        """Judges a session that is not listed, as `status SESSION` does."""
        ledger = self._ledger
        tracker = Tracker(self._settings, Ledger(ledger.first_start, ledger.sessions, ledger.answers))
        session = tracker.roster.follow_named(logs)
        tracker.catch_up(beside=[other.log for other in others])
        return report_beside(session, others)
