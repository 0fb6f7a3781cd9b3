"""Finds the sessions of one command among all those of the host."""

import time
from collections.abc import Callable
from typing import NamedTuple

from muse_exporter.model.evidence import ProcessEvidence
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.probes.processes import ProcessProbe
from muse_exporter.probes.processes.descendants import Descendants
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from muse_exporter.storage.read_batch import NOTHING_IS_NEW
from muse_exporter.tail.catalog import Catalog


class ChildSession(NamedTuple):
    """A session in which the command has begun a run."""

    path: str
    new_since: float
    """What the log holds from before then is an earlier process's work. 0 unless the session was resumed."""


class ChildSessions:
    """Notes the store as it is before the command starts, and then reads only the logs that are new or have grown."""

    def __init__(self, settings: Settings) -> None:
        self.found: list[ChildSession] = []
        self._roots, self._rules = settings.logs, Rules.of(settings.commands, NOTHING_IS_NEW, settings.prices)
        self._probe = ProcessProbe(settings.host)
        self._sizes_before = self._sizes()
        self._started_at = time.time()
        self._candidates: dict[str, SessionLogs] = {}

    def search(self, family: Descendants, *, is_last: bool = False) -> list[ChildSession]:
        """The sessions that no earlier call has returned, by the pid that holds the lock or that the log names.

        If the last search leaves none, a session whose process was too brief to be seen counts, if it is the only one.
        """
        pids = self._pids_of_new_runs(family)
        family.look()

        def those_where(is_match: Callable[[int], bool]) -> list[str]:
            return [path for path, named in pids.items() if any(map(is_match, named))]

        paths = those_where(family.includes)
        if is_last and not (paths or self.found) and len(unseen := those_where(family.may_have_missed)) == 1:
            paths = unseen
        sessions = [ChildSession(path, self._new_since(path)) for path in paths]
        self.found += sessions
        for path in paths:
            del self._candidates[path]
        return sessions

    def _pids_of_new_runs(self, family: Descendants) -> dict[str, set[int]]:
        known, pids = {each.path for each in self.found}, {}
        self._probe.refresh(now := time.time())
        for path, size in self._sizes().items():
            if size == self._sizes_before.get(path) or path in known:
                continue
            logs = self._candidates.get(path) or SessionLogs(path, self._rules, count_tokens=False)
            self._candidates[path] = logs
            lock = self._probe.observe(path, logs.main.folder, (), now) if logs.main.folder else ProcessEvidence()
            if lock.liveness is Liveness.ALIVE and lock.pid and family.excludes(lock.pid):
                continue  # someone else's, and perhaps large
            logs.read_to_end()
            run = logs.family.main.turns.standing
            if run and run.started_at >= self._new_since(path):
                pids[path] = {pid for pid in (lock.pid, logs.family.main.facts.pid) if pid}
        return pids

    def _new_since(self, path: str) -> float:
        return self._started_at if path in self._sizes_before else 0.0

    def _sizes(self) -> dict[str, int]:
        return {found.path: found.stamp.size for found in Catalog(self._roots).discover(time.time())}
