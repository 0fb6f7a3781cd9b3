"""Decides from a session's lock whether its process is alive, gone or unknown."""

from pathlib import Path

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.probes.files import stamp
from muse_exporter.probes.processes.lock_file import LockFile, read_lock_file
from muse_exporter.probes.processes.lock_holders import LockHolders, is_copy_of_held_lock, may_be_about_to_lock
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS
from muse_exporter.probes.processes.visibility import Visibility

_TIME_TO_LOCK = 3.0


class LockWatch:
    """Tracks the liveness of one session.

    GONE sends spans that cannot be taken back, so it takes a fresh search from where a holder would have been seen.
    """

    def __init__(self, folder: Path | str, holders: LockHolders, visibility: Visibility) -> None:
        self.folder = folder
        self.lock: LockFile | None = None
        self.liveness = Liveness.UNKNOWN
        self.holder: int | None = None
        self._path = f"{folder}/{AGENT.store.lock_name}"
        self._holders = holders
        self._visibility = visibility
        self._was_held = False
        self._settled = False

    def look(self, now: float) -> None:
        found = stamp(self._path)
        if found is None:
            self.lock, self.holder, self.liveness = None, None, Liveness.UNKNOWN
            return
        if self.lock is None or self.lock.stamp != found:
            earlier, self.lock = self.lock, read_lock_file(self._path, found)
            self._was_held &= earlier is not None and (earlier.pid, earlier.host) == (self.lock.pid, self.lock.host)
            self._settled = False
        self.holder = self._holders.cached_holder(self._path, found)
        if self.holder is None and not self._settled:
            self._search_afresh(self.lock, now)
        if self.holder is not None:
            self.liveness, self._was_held, self._settled = Liveness.ALIVE, True, False

    def _search_afresh(self, lock: LockFile, now: float) -> None:
        self.liveness = Liveness.UNKNOWN
        try:
            self.holder = self._holders.find_holder(lock)
        except PSUTIL_ERRORS:
            return
        if self.holder is not None or stamp(self._path) != lock.stamp:
            return
        if not self._was_held and abs(now - lock.stamp.modified_at) < _TIME_TO_LOCK and may_be_about_to_lock(lock):
            return
        self._settled = True
        if self._was_held or (self._visibility.would_see_holder(lock) and not is_copy_of_held_lock(lock)):
            self.liveness = Liveness.GONE
