"""The processes that one command has started, also those that have ended since."""

import subprocess
import time
from contextlib import suppress

import psutil

from muse_exporter.probes.processes.lock_holders import is_alive
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS

_LOOK_EVERY = 0.05


class Descendants:
    """Sorts each new process of the host by its parent. It has to `look` often, since a dead process has none."""

    def __init__(self, root_pid: int) -> None:
        self._root_pid = root_pid
        self._is_ours = {root_pid: True}
        self._listed: set[int] = set()
        self._members: dict[int, psutil.Process] = {}

    def includes(self, pid: int) -> bool:
        return self._is_ours.get(pid) is True

    def excludes(self, pid: int) -> bool:
        """Whether the process was seen, and is someone else's."""
        return self._is_ours.get(pid) is False

    def look(self) -> None:
        before, self._listed = self._listed, set(psutil.pids())
        new: dict[int, tuple[psutil.Process, int]] = {}
        for pid in self._listed - before:
            with suppress(*PSUTIL_ERRORS):
                process = psutil.Process(pid)
                new[pid] = process, process.ppid()
        while new:
            self._sort(next(iter(new)), new)

    def may_have_missed(self, pid: int) -> bool:
        """Whether a process with this id may have come and gone between two looks. Ids are given out in order."""
        if pid in self._is_ours:
            return False
        with subprocess.Popen(["/bin/sh", "-c", ":"]) as newest:
            return self._root_pid < pid < newest.pid

    def end(self, kill_after: float) -> None:
        """Asks the command and all that it started to end, and kills what is left after `kill_after` seconds."""
        for process in self._living():
            with suppress(*PSUTIL_ERRORS):
                process.terminate()
        deadline = time.monotonic() + kill_after
        while self._living() and time.monotonic() < deadline:
            time.sleep(_LOOK_EVERY)
        for process in self._living():
            with suppress(*PSUTIL_ERRORS):
                process.kill()

    def _living(self) -> list[psutil.Process]:
        """Parents come first. psutil tells a process from a later one with its id."""
        self.look()
        return list(filter(is_alive, self._members.values()))

    def _sort(self, pid: int, new: dict[int, tuple[psutil.Process, int]]) -> None:
        process, parent = new.pop(pid)
        if parent in new:
            self._sort(parent, new)
        self._is_ours[pid] = self.includes(parent) or (pid == self._root_pid and pid not in self._members)
        if self._is_ours[pid]:
            self._members[pid] = process
