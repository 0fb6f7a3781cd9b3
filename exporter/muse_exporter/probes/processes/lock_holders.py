"""Finds who holds a lock without trying to take it: a resume that meets a held lock hangs."""

import math
import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import psutil

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.stamp import Stamp
from muse_exporter.probes.files import stamp
from muse_exporter.probes.processes.lock_file import LockFile
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS
from muse_exporter.probes.processes.visibility import Visibility

UNKNOWN_PID = 0

# A process that only waits for a lock has `->` before the lock's kind, and so does not match.
_HELD = re.compile(rb"^\d+: (?:FLOCK|POSIX|OFDLCK) +\w+ +\w+ +(-?\d+) ([0-9a-f]+):([0-9a-f]+):(\d+) ", re.MULTILINE)
_SEARCH_EVERY = 5.0
_SETTLES_WITHIN = 5.0


class LockHolders(Protocol):
    """Looks up a lock's holder: its pid, UNKNOWN_PID if it has none here, or None if there is no holder."""

    def refresh(self, now: float) -> None: ...

    def cached_holder(self, path: str, found: Stamp) -> int | None:
        """Answers from what this round has already read, and so may miss a holder."""

    def find_holder(self, lock: LockFile) -> int | None:
        """Answers from a fresh look. Raises one of PSUTIL_ERRORS where a holder could be hidden."""


def holders_for(proc: Path, visibility: Visibility) -> LockHolders:
    return KernelLocks(proc / "locks", visibility) if os.access(proc / "locks", os.R_OK) else OpenFiles()


class KernelLocks:
    """Finds holders in /proc/locks, where Linux lists every lock."""

    def __init__(self, table: Path, visibility: Visibility) -> None:
        self._table = table
        self._visibility = visibility
        self._by_inode: dict[int, dict[int, int]] | None = None
        self._searched_at = -math.inf

    def refresh(self, now: float) -> None:
        self._by_inode, self._searched_at = None, -math.inf

    def cached_holder(self, path: str, found: Stamp) -> int | None:
        if self._by_inode is None:
            self._by_inode = {}
            with suppress(OSError):
                self._by_inode = self._read()
        by_device = self._by_inode.get(found.inode)
        if not by_device:
            return None
        if found.device in by_device:
            return by_device[found.device]
        # btrfs and overlayfs give `stat` a device of their own making, while the table has the mount's.
        return by_device.get(self._visibility.mount_of(path, found.device).device)

    def find_holder(self, lock: LockFile) -> int | None:
        # Reading the table stalls the host's locks, so one search serves the round's older lock files too.
        if lock.stamp.changed_at > self._searched_at - _SETTLES_WITHIN:
            self._by_inode, self._searched_at = self._read(times=2), time.time()
        if (pid := self.cached_holder(lock.path, lock.stamp)) is not None:
            return pid
        return lock.pid if lock.pid and self._descriptor_is_locked(lock.pid, lock.stamp) else None

    def _read(self, times: int = 1) -> dict[int, dict[int, int]]:
        """The table is read a page at a time, and one reading skips a line if another lock is released in between."""
        by_inode: dict[int, dict[int, int]] = {}
        for pid, major, minor, inode in _HELD.findall(b"".join(self._table.read_bytes() for _ in range(times))):
            device = os.makedev(int(major, 16), int(minor, 16))
            by_inode.setdefault(int(inode), {})[device] = max(int(pid), UNKNOWN_PID)
        return by_inode

    def _descriptor_is_locked(self, pid: int, found: Stamp) -> bool:
        process = self._table.with_name(str(pid))
        with suppress(OSError):
            for link in (process / "fd").iterdir():
                with suppress(OSError):
                    if _is_same_lock(os.readlink(link), found):
                        return b"\nlock:" in (process / "fdinfo" / link.name).read_bytes()
        return False


class OpenFiles:
    """Takes the process that has the lock file open for its holder, since macOS lists no locks."""

    def __init__(self) -> None:
        self._by_file: dict[tuple[int, int], psutil.Process] = {}
        self._now = 0.0
        self._searched_at: float | None = None

    def refresh(self, now: float) -> None:
        self._now = now

    def cached_holder(self, path: str, found: Stamp) -> int | None:
        if self._searched_at is None or abs(self._now - self._searched_at) >= _SEARCH_EVERY:
            self._search_all()
        holder = self._by_file.get((found.device, found.inode))
        return holder.pid if holder and is_alive(holder) else None

    def find_holder(self, lock: LockFile) -> int | None:
        if lock.pid is None:
            return None
        try:
            process = psutil.Process(lock.pid)
            if is_alive(process):
                self._note_files_of(process)
        except psutil.NoSuchProcess:
            return None
        except psutil.AccessDenied:
            # Another user's process holds the lock only if that user made the lock file.
            if process.uids().real == os.lstat(lock.path).st_uid:
                raise
        return self.cached_holder(lock.path, lock.stamp)

    def _search_all(self) -> None:
        known, self._by_file, self._searched_at = set(self._by_file.values()), {}, self._now
        for process in psutil.process_iter():
            with suppress(*PSUTIL_ERRORS):
                if process in known or _is_agent(process):
                    self._note_files_of(process)

    def _note_files_of(self, process: psutil.Process) -> None:
        for file in process.open_files():
            if file.path.endswith(AGENT.store.lock_name) and (found := stamp(file.path)):
                self._by_file[found.device, found.inode] = process


def may_be_about_to_lock(lock: LockFile) -> bool:
    """Whether a new lock file's maker could still be on its way to locking it."""
    if lock.pid is None:
        return True
    try:
        process = psutil.Process(lock.pid)
        return is_alive(process) and (
            _is_agent(process) or any(_is_same_lock(file.path, lock.stamp) for file in process.open_files())
        )
    except psutil.NoSuchProcess:
        return False
    except PSUTIL_ERRORS:
        return True


def is_copy_of_held_lock(lock: LockFile) -> bool:
    """Whether the process that it names has the same session open in another folder."""
    ending = Path(lock.path).parts[-2:]
    with suppress(*PSUTIL_ERRORS):
        return lock.pid is not None and any(
            Path(file.path).parts[-2:] == ending and not _is_same_lock(file.path, lock.stamp)
            for file in psutil.Process(lock.pid).open_files()
        )
    return False


def is_alive(process: psutil.Process) -> bool:
    """Whether the process runs. A zombie does not, nor one whose pid has passed to another process."""
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except PSUTIL_ERRORS:
        return True


def _is_agent(process: psutil.Process) -> bool:
    return AGENT.process_name.fullmatch(process.name()) is not None


def _is_same_lock(path: str, found: Stamp) -> bool:
    other = stamp(path) if path.endswith(AGENT.store.lock_name) else None
    return other is not None and (other.device, other.inode) == (found.device, found.inode)
