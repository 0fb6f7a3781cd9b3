"""Finds the session that a page asks for. Those being looked at stay folded, so an update reads only what is new."""

import threading
import time
from dataclasses import dataclass, field

from muse_exporter.assess.declared import Job
from muse_exporter.assess.fleet import assess_beside, assess_one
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

_KEPT_SESSIONS = 32
_KEPT_STEPS = 250_000
_KEPT_FOR = 120.0


@dataclass
class _Kept:
    logs: TimelineLogs
    asked_at: float = 0.0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __del__(self) -> None:
        self.logs.forget()


class Timelines:
    """Gives any thread the timeline of any session in the store. Reading one keeps no other waiting."""

    def __init__(self, settings: Settings, tracker: Tracker) -> None:
        self._settings, self._roster, self._ledger = settings, tracker.roster, tracker.ledger
        self._kept: dict[tuple[str, bool], _Kept] = {}
        self._lock = threading.Lock()

    def get(self, wanted: str, published: Published) -> Timeline | None:
        """None unless exactly one session has this id, part of an id or name."""
        listed = {each.log.session_id: each for each in published.subjects if isinstance(each, Observation)}
        if (match := self._find(wanted, listed, published)) is None:
            return None
        observation, others = listed.get(match.session_id), list(listed.values())
        report = observation and assess_beside(observation, others, time.time())
        if match.path is None:
            return Timeline.of_job(report or assess_one(published.jobs[match.session_id], time.time()))
        kept = self._keep(match.path, steps_only=report is not None)
        with kept.lock:
            kept.logs.read_to_end()
            return kept.logs.timeline(report or self._judge(kept.logs, others), self._ledger.answers)

    def release_idle(self) -> None:
        """Lets go of the sessions that nobody has asked for lately. It never waits for a page."""
        with self._lock:
            oldest_kept = time.monotonic() - _KEPT_FOR
            self._kept = {key: kept for key, kept in self._kept.items() if kept.asked_at > oldest_kept}

    def _find(self, wanted: str, listed: dict[str, Observation], published: Published) -> Match | None:
        named = [session_id for session_id, each in listed.items() if wanted in (session_id, each.log.name)]
        named += (each.job_id for each in published.subjects if isinstance(each, Job) and each.job_id == wanted)
        if len(named) == 1:
            return Match(named[0], published.paths.get(named[0]))
        try:
            return self._roster.store.find(wanted, published.jobs)
        except UsageError:
            return None

    def _keep(self, path: str, *, steps_only: bool) -> _Kept:
        """Finds or makes room for a session, by letting go of those that were asked for longest ago."""
        with self._lock:
            rules = self._roster.rules._replace(steps_only=steps_only)
            kept = self._kept.pop((path, steps_only), None) or _Kept(TimelineLogs(path, rules))
            while len(self._kept) >= _KEPT_SESSIONS or self._steps_kept > _KEPT_STEPS:
                del self._kept[next(iter(self._kept))]
            self._kept[path, steps_only], kept.asked_at = kept, time.monotonic()
            return kept

    @property
    def _steps_kept(self) -> int:
        return sum(len(kept.logs.closed) for kept in self._kept.values())

    def _judge(self, logs: TimelineLogs, others: list[Observation]) -> SessionReport:
        """Judges a session that is not listed, as `status SESSION` does."""
        ledger = self._ledger
        tracker = Tracker(self._settings, Ledger(ledger.first_start, ledger.sessions, ledger.answers))
        session = tracker.roster.follow_named(logs)
        tracker.catch_up(beside=[other.log for other in others])
        return report_beside(session, others)
