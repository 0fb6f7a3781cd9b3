"""Decides which sessions are followed. The rest cost a few bytes each, and a `stat` now and then."""

import math
from collections import deque
from collections.abc import Callable, Iterator

from muse_exporter.durations import HOUR
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.sessions.duplicates import waits_in, worker_ids
from muse_exporter.sessions.followed import Followed
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.retention import ATTENTION_SPAN, is_retained, may_be_active
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.sessions.store import Store
from muse_exporter.settings import Settings
from muse_exporter.storage.ledger import Ledger
from muse_exporter.storage.read_batch import NOTHING_IS_NEW
from muse_exporter.tail.catalog import Catalog, FoundLog
from muse_exporter.tail.dormant import DormantLogs
from muse_exporter.tail.events import FileEvents

_LOOK_FOR_GONE_EVERY = HOUR


class Roster:
    """The followed sessions, in the order in which they were taken on."""

    def __init__(self, settings: Settings, ledger: Ledger, processes: ProcessProbe, events: FileEvents) -> None:
        self.new_logs: Callable[[str, Rules], SessionLogs] = SessionLogs
        self.rules = Rules.of(settings.commands, ledger.resume_point, settings.prices)._replace(servers=ledger.servers)
        self.store = Store(Catalog(settings.logs, events), self.rules._replace(resume_point=NOTHING_IS_NEW))
        self.dormant = DormantLogs(events)
        self._settings, self._ledger, self._processes = settings, ledger, processes
        self._followed: dict[str, Followed] = {}
        self._claims: dict[str, list[Followed]] = {}
        """The files that hold each session, the original first."""
        self._claimed_ids: dict[Followed, str] = {}
        self._parents: dict[str, Followed] = {}
        """By the id of each worker."""
        self.missing_roots: list[str] = []
        """As of the last `has_remounted`."""
        self._looked_for_gone_at = -math.inf

    def __iter__(self) -> Iterator[Followed]:
        return iter(list(self._followed.values()))

    def follow(self, path: str) -> Followed:
        if path not in self._followed:
            self._followed[path] = Followed(self.new_logs(path, self.rules), self._settings, self._ledger)
        return self._followed[path]

    def follow_named(self, logs: SessionLogs) -> Followed:
        """Follows a session that a person has asked about."""
        session = self._followed[logs.path] = Followed(logs, self._settings, self._ledger, is_named=True)
        return session

    def admit(self, now: float, *, sweeps: bool) -> Iterator[Followed]:
        """Follows the logs that are new, and those that lay dormant and have changed."""
        discovered = deque(self.store.discover(now))
        while discovered:
            found = discovered.popleft()  # so that the watches reuse its memory
            if self._is_owed(found) or may_be_active(found, now - self._settings.retain, self._processes, now):
                yield self.follow(found.path)
            else:
                self.dormant.add(found.path, found.stamp)
        for path, exists in self.dormant.changed(sweeps=sweeps):
            if exists or path in self._followed:
                yield self.follow(path)
            else:
                self.store.forget(path)

    def has_remounted(self) -> bool:
        """Whether a root has come or gone since the last call."""
        before, self.missing_roots = self.missing_roots, self.store.catalog.missing_roots
        return before != self.missing_roots

    def drop_rows_of_gone_logs(self, now: float) -> None:
        """Has the ledger look for them now and then."""
        is_due = abs(now - self._looked_for_gone_at) >= _LOOK_FOR_GONE_EVERY
        if is_due and self._ledger.drop_gone(self.store.catalog.deleted_among(self._ledger.sessions), now):
            self._looked_for_gone_at = now

    def find(self, session_id: str) -> Followed | None:
        """The original. Any thread may ask."""
        return next(iter(self._claims.get(session_id, ())), None)

    def original_of(self, session: Followed) -> Followed:
        """Where two files hold one session, the first to be read stands for it."""
        if self._claimed_ids.get(session) != (session_id := session.logs.session_id):
            self._give_up_claim(session)
            self._claimed_ids[session] = session_id
            self._claims.setdefault(session_id, []).append(session)
        return self._claims[session_id][0]

    def is_original(self, session: Followed) -> bool:
        return self.original_of(session) is session

    def parent_of(self, worker_id: str) -> Followed | None:
        return self._parents.get(worker_id)

    def strays_of(self, session: Followed) -> list[Followed]:
        """The readable logs that its workers have in top-level folders of their own."""
        strays = filter(None, map(self.find, worker_ids([session.logs])))
        return [stray for stray in strays if stray is not session and stray.logs.main.error is None]

    def join_strays(self, session: Followed) -> list[Followed]:
        """Gives a session, and its parent, the waits in their workers' stray logs. Returns the others concerned."""
        new_ids = [each for each in worker_ids([session.logs]) if each not in self._parents]
        self._parents |= dict.fromkeys(new_ids, session)
        parent = self._parents.get(session.logs.session_id)
        for each in (session, parent):
            if each and each.observation:
                strays = map(self.find, each.observation.log.worker_ids)
                each.take_stray_waits(waits_in(one.observation.log for one in strays if one and one.observation))
        return [each for each in (parent, *map(self.find, new_ids)) if each and each is not session]

    def has_expired(self, session: Followed, now: float) -> bool:
        """Whether its log was deleted, or it is past `--retain`. Nothing expires while it is unaccounted for."""
        logs, observation, report = session.logs, session.observation, session.report
        if self._followed.get(logs.path) is not session or logs.session_id in self._ledger.faults:
            return False
        if isinstance(logs.main.error, FileNotFoundError):
            return not self.store.catalog.is_out_of_reach(logs.path)
        if logs.main.error is not None or not logs.is_caught_up:
            return False
        if logs.session_id in self._parents:  # a worker's stray log leaves with its parent
            return False
        if report is None or observation is None:  # it holds no record, or it is a copy
            return now - logs.main.lines.stamp.modified_at > self._settings.retain
        return observation.log.active_at <= report.active_at and not is_retained(report, self._settings.retain, now)

    def drop(self, session: Followed) -> None:
        """Stops following a session, and does not watch for its return."""
        del self._followed[session.logs.path]
        self._give_up_claim(session)
        for worker_id in worker_ids([session.logs]):
            if self._parents.get(worker_id) is session:
                del self._parents[worker_id]

    def retire(self, session: Followed, now: float) -> None:
        """Lets a session go. It is followed again when its log grows, or its open work shows a sign of life."""
        logs = session.logs
        self.drop(session)
        companions = session.where_work_would_show()
        # The companions are not stored, so a restart has to read the session once to learn them again.
        session.save(followed=bool(companions) and now - logs.main.lines.stamp.modified_at <= ATTENTION_SPAN)
        self._ledger.release(logs.session_id)
        if isinstance(logs.main.error, FileNotFoundError):
            self.dormant.remove(logs.path)
            self.store.forget(logs.path)
        else:
            self.store.note(FoundLog(logs.path, logs.main.lines.stamp))
            self.dormant.add(logs.path, logs.main.lines.stamp, companions)

    def _give_up_claim(self, session: Followed) -> None:
        if (session_id := self._claimed_ids.pop(session, None)) is not None:
            self._claims[session_id].remove(session)
            if not self._claims[session_id]:
                del self._claims[session_id]

    def _is_owed(self, found: FoundLog) -> bool:
        """Whether it was being followed when the exporter stopped, or has been written to since."""
        if (row := self._ledger.sessions.get(found.path)) is None:
            return found.stamp.modified_at >= self._ledger.first_start
        return row.followed or row.size != found.stamp.size
