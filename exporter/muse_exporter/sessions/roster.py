"""Decides which sessions are followed. The rest cost a few bytes each, and a `stat` now and then."""

from collections.abc import Iterator

from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.service.ledger import Ledger
from muse_exporter.sessions.followed import Followed
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.selection import may_be_active
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from muse_exporter.tail.catalog import Catalog, Found, by_precedence
from muse_exporter.tail.dormant import Dormant


class Roster:
    def __init__(self, settings: Settings, ledger: Ledger, processes: ProcessProbe) -> None:
        self.catalog = Catalog(settings.logs)
        self.dormant = Dormant(self.catalog.roots)
        self._settings, self._ledger, self._processes = settings, ledger, processes
        self._rules = Rules.of(settings.commands, ledger.horizon)
        self._followed: dict[str, Followed] = {}
        self._owners: dict[str, Followed] = {}

    def __iter__(self) -> Iterator[Followed]:
        return iter(list(self._followed.values()))

    def admit(self, now: float) -> None:
        """Follows the logs that are new, or that have grown again."""
        for found in by_precedence(self.catalog.discover(now)):
            if self._is_worth_reading(found, now):
                self._follow(found.path)
            else:
                self.dormant.add(found.path, found.stamp)
        for change in self.dormant.changed(now):
            if isinstance(change, Found):
                self._follow(change.path)
            else:
                self.catalog.forget(change)

    def original_of(self, session: Followed) -> Followed:
        """Where two files hold one session, the first to be read stands for it."""
        session_id = session.logs.session_id
        owner = self._owners.get(session_id)
        if owner is None or owner.logs.session_id != session_id:
            owner = self._owners[session_id] = session
        return owner

    def retire(self, session: Followed) -> None:
        """Lets a session go. If its log is still there, it is followed again when it grows."""
        logs = session.logs
        del self._followed[logs.path]
        if self._owners.get(logs.session_id) is session:
            del self._owners[logs.session_id]
        session.save(followed=False)
        self._ledger.release(logs.session_id)
        if isinstance(logs.main.error, FileNotFoundError):
            self.catalog.forget(logs.path)
        else:
            self.dormant.add(logs.path, logs.main.lines.stamp)

    def _follow(self, path: str) -> None:
        self._followed[path] = Followed(SessionLogs(path, self._rules), self._settings, self._ledger)

    def _is_worth_reading(self, found: Found, now: float) -> bool:
        row = self._ledger.sessions.get(found.path)
        if row is None:
            is_owed = found.stamp.modified_at >= self._ledger.horizon.first_start  # written while we were down
        else:
            is_owed = row.followed or row.size != found.stamp.size
        return is_owed or may_be_active(found, now - self._settings.retain, self._processes, now)
