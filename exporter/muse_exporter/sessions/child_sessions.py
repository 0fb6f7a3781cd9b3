"""Finds the sessions of one command among all those of the host."""

import os
import time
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

_GUESS_AFTER = 2.0
"""Time for the command to show a session that is surely its own."""


class ChildSession(NamedTuple):
    """A session in which the command has begun a run."""

    path: str
    new_since: float
    """What the log holds from before then is an earlier process's work. 0 unless the session was resumed."""
    is_guess: bool = False


class ChildSessions:
    """Notes the store as it is before the command starts, and then reads only the logs that are new or have grown."""

    def __init__(self, settings: Settings) -> None:
        self.found: list[ChildSession] = []
        self._roots, self._rules = settings.logs, Rules.of(settings.commands, NOTHING_IS_NEW, settings.prices)
        self._probe = ProcessProbe(settings.host)
        self._sizes_before = self._sizes()
        self._started_at, self._folder = time.time(), os.path.realpath(os.curdir)
        self._candidates: dict[str, SessionLogs] = {}
        self._unclaimed_since: dict[str, float] = {}

    def search(self, family: Descendants, *, is_last: bool = False) -> list[ChildSession]:
        """The sessions that no earlier call has returned, by the pid that holds the lock or that the log names."""
        pids = self._pids_of_new_runs(family)
        family.look()
        ours = [path for path, named in pids.items() if any(map(family.includes, named))]
        paths = ours if ours or self.found else self._guess(pids, family, is_last=is_last)
        sessions = [ChildSession(path, self._new_since(path), is_guess=not ours) for path in paths]
        self.found += sessions
        for path in paths:
            del self._candidates[path]
        return sessions

    def _guess(self, pids: dict[str, set[int]], family: Descendants, *, is_last: bool) -> list[str]:
        """The one likeliest session whose process was never seen, as it was too brief or is in a container.

        A pid that fits counts first, then the working folder. One that has ended can wait for the last search.
        """
        now, ranks = time.monotonic(), dict[str, tuple[bool, bool]]()
        for path, named in pids.items():
            if any(map(family.excludes, named)):
                continue
            fits = is_last and any(map(family.may_have_missed, named))
            if fits or path not in self._sizes_before:
                self._unclaimed_since.setdefault(path, now)
                ranks[path] = fits, self._candidates[path].family.main.facts.workspace == self._folder
        best = [path for path, rank in ranks.items() if rank == max(ranks.values())]
        if len(best) != 1:
            return []
        is_due = now >= self._unclaimed_since[best[0]] + _GUESS_AFTER
        return best if is_last or (is_due and self._candidates[best[0]].family.main.has_work) else []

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
