"""Finds the session that a page asks for. The few being looked at stay folded, so an update reads only what is new."""

import threading
import time

from muse_exporter.assess.fleet import assess_all, assess_one
from muse_exporter.assess.session import Observation
from muse_exporter.errors import UsageError
from muse_exporter.model.report import SessionReport
from muse_exporter.service.publisher import Published
from muse_exporter.sessions.reading import report_beside
from muse_exporter.sessions.store import Match
from muse_exporter.sessions.timeline import Timeline, TimelineLogs
from muse_exporter.sessions.tracker import Tracker
from muse_exporter.settings import Settings
from muse_exporter.storage.ledger import Ledger

_KEPT = 4
_KEPT_FOR = 120.0


class Timelines:
    """Gives any thread the timeline of any session in the store."""

    def __init__(self, settings: Settings, tracker: Tracker) -> None:
        self._settings, self._roster, self._ledger = settings, tracker.roster, tracker.ledger
        self._kept: dict[str, tuple[float, TimelineLogs]] = {}
        self._lock = threading.Lock()

    def get(self, wanted: str, published: Published) -> Timeline | None:
        """None unless exactly one session has this id, part of an id or name."""
        listed = {report.session_id: report for report in assess_all(published.subjects, time.time())}
        if (match := self._find(wanted, listed, published)) is None:
            return None
        report = listed.get(match.session_id)
        if match.path is None:
            return Timeline.of_job(report or assess_one(published.jobs[match.session_id], time.time()))
        with self._lock:
            logs = self._read(match.path)
            return logs.timeline(report or self._judge(logs, published), self._ledger.answers)

    def release_idle(self) -> None:
        """Lets go of the sessions that nobody has asked for lately. It never waits for a page."""
        if self._kept and self._lock.acquire(blocking=False):
            oldest_kept = time.monotonic() - _KEPT_FOR
            self._kept = {path: kept for path, kept in self._kept.items() if kept[0] > oldest_kept}
            self._lock.release()

    def _find(self, wanted: str, listed: dict[str, SessionReport], published: Published) -> Match | None:
        named = [session_id for session_id, report in listed.items() if wanted in (session_id, report.session_name)]
        if len(named) == 1:
            return Match(named[0], published.paths.get(named[0]))
        try:
            return self._roster.store.find(wanted, published.jobs)
        except UsageError:
            return None

    def _read(self, path: str) -> TimelineLogs:
        _, logs = self._kept.pop(path, None) or (0, TimelineLogs(path, self._roster.rules))
        logs.read_to_end()
        self._kept[path] = time.monotonic(), logs
        if len(self._kept) > _KEPT:
            del self._kept[next(iter(self._kept))]
        return logs

    def _judge(self, logs: TimelineLogs, published: Published) -> SessionReport:
        """Judges a session that is not listed, as `status SESSION` does."""
        ledger, others = self._ledger, [each for each in published.subjects if isinstance(each, Observation)]
        tracker = Tracker(self._settings, Ledger(ledger.first_start, ledger.sessions, ledger.answers))
        session = tracker.roster.follow_named(logs)
        tracker.catch_up(beside=[other.log for other in others])
        return report_beside(session, others)
