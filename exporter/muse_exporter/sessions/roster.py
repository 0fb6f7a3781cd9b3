"""Decides which sessions are followed. The rest cost a few bytes each, and a `stat` now and then."""

from collections.abc import Iterator

from muse_exporter.model.snapshot import workspace_path
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.progress.reader import record_paths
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


class Roster:
    """The followed sessions, in the order in which they were taken on."""

    def __init__(self, settings: Settings, ledger: Ledger, processes: ProcessProbe) -> None:
        self.rules = Rules.of(settings.commands, ledger.resume_point, settings.prices)
        self.store = Store(Catalog(settings.logs), self.rules._replace(resume_point=NOTHING_IS_NEW))
        self.dormant = DormantLogs(self.store.catalog.roots)
        self._settings, self._ledger, self._processes = settings, ledger, processes
        self._followed: dict[str, Followed] = {}
        self._owners: dict[str, Followed] = {}

    def __iter__(self) -> Iterator[Followed]:
        return iter(list(self._followed.values()))

    def follow(self, path: str) -> None:
        if path not in self._followed:
            self._followed[path] = Followed(SessionLogs(path, self.rules), self._settings, self._ledger)

    def follow_named(self, logs: SessionLogs) -> Followed:
        """Follows a session that a person has asked about."""
        session = self._followed[logs.path] = Followed(logs, self._settings, self._ledger, is_named=True)
        return session

    def admit(self, now: float) -> None:
        """Follows the logs that are new, or that have grown again."""
        for found in self.store.discover(now):
            if self._is_owed(found) or may_be_active(found, now - self._settings.retain, self._processes, now):
                self.follow(found.path)
            else:
                self.dormant.add(found.path, found.stamp)
        for change in self.dormant.changed(now):
            if isinstance(change, FoundLog):
                self.follow(change.path)
            else:
                self.store.forget(change)

    def original_of(self, session: Followed) -> Followed:
        """Where two files hold one session, the first to be read stands for it."""
        session_id = session.logs.session_id
        owner = self._owners.get(session_id)
        if owner is None or owner.logs.session_id != session_id:
            owner = self._owners[session_id] = session
        return owner

    def is_original(self, session: Followed) -> bool:
        return self.original_of(session) is session

    def join_strays(self) -> None:
        """Gives each session the waits that its workers logged in top-level folders of their own."""
        for session in self._followed.values():
            if session.observation is not None and (session.observation.log.worker_ids or session.stray_waits):
                strays = (self._owners.get(worker_id) for worker_id in session.observation.log.worker_ids)
                session.take_stray_waits(waits_in(each.observation.log for each in strays if each and each.observation))

    def expired(self, now: float) -> list[Followed]:
        """The sessions to let go. A worker's stray log stays as long as its parent, and no longer."""
        expired = {session: self._has_expired(session, now) for session in self._followed.values()}
        for parent, has_expired in list(expired.items()):
            for stray in filter(None, map(self._owners.get, worker_ids([parent.logs]))):
                if stray.logs.main.error is None:
                    expired[stray] = has_expired
        return [session for session, has_expired in expired.items() if has_expired]

    def _has_expired(self, session: Followed, now: float) -> bool:
        """Whether its log was deleted, or it is past `--retain`. Nothing expires while it is unaccounted for."""
        logs, observation, report = session.logs, session.observation, session.report
        if logs.session_id in self._ledger.faults:
            return False
        if isinstance(logs.main.error, FileNotFoundError):
            return not self.store.catalog.is_out_of_reach(logs.path)
        if logs.main.error is not None or not logs.is_caught_up:
            return False
        if report is None or observation is None:  # it holds no record, or it is a copy
            return now - logs.main.lines.stamp.modified_at > self._settings.retain
        return observation.log.active_at <= report.active_at and not is_retained(report, self._settings.retain, now)

    def drop(self, session: Followed) -> None:
        """Stops following a session, and does not watch for its return."""
        logs = session.logs
        del self._followed[logs.path]
        if self._owners.get(logs.session_id) is session:
            del self._owners[logs.session_id]

    def retire(self, session: Followed, now: float) -> None:
        """Lets a session go. It is followed again when its log grows, or its open work shows a sign of life."""
        logs = session.logs
        self.drop(session)
        companions = _where_work_would_show(session)
        # The companions are not stored, so a restart has to read the session once to learn them again.
        session.save(followed=bool(companions) and now - logs.main.lines.stamp.modified_at <= ATTENTION_SPAN)
        self._ledger.release(logs.session_id)
        if isinstance(logs.main.error, FileNotFoundError):
            self.store.forget(logs.path)
        else:
            self.store.note(FoundLog(logs.path, logs.main.lines.stamp))
            self.dormant.add(logs.path, logs.main.lines.stamp, companions)

    def _is_owed(self, found: FoundLog) -> bool:
        """Whether it was being followed when the exporter stopped, or has been written to since."""
        if (row := self._ledger.sessions.get(found.path)) is None:
            return found.stamp.modified_at >= self._ledger.first_start
        return row.followed or row.size != found.stamp.size


def _where_work_would_show(session: Followed) -> list[str]:
    """The logs of the workers at work and the progress records, which change while the main log stays as it is."""
    if session.observation is None or not session.observation.log.work_open or session.logs.main.error:
        return []
    log = session.observation.log
    worker_logs = [each.path for each in session.logs if each.log_id in log.worker_ids]
    return [*worker_logs, *record_paths((log.session_id, *log.worker_ids), workspace_path(log.workspace))]
