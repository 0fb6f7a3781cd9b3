"""The processes that one command has started, also those that have ended since."""

import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from muse_exporter.probes.processes.lock_holders import is_alive
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS, ask

_LOOK_EVERY = 0.05
_MARK = "WATCHED_BY_MUSE_EXPORTER"


@contextmanager
def marking_children() -> Iterator[str]:
    """Puts a mark in the environment of the command that is started meanwhile, by which its orphans are known."""
    os.environ[_MARK] = mark = os.urandom(8).hex()
    try:
        yield mark
    finally:
        del os.environ[_MARK]


class Descendants:
    """Sorts each new process of the host by its parent or its mark. It has to `look` often: a dead one has neither."""

    def __init__(self, root_pid: int, mark: str) -> None:
        self._root_pid, self._mark = root_pid, mark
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
        is_in_tree = self.includes(parent) or (pid == self._root_pid and pid not in self._members)
        self._is_ours[pid] = is_in_tree or (ask(process.environ) or {}).get(_MARK) == self._mark
        if self._is_ours[pid]:
            self._members[pid] = process
