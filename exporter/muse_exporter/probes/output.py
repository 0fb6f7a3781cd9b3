"""Reads a command's output from the files that the agent keeps beside the log."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import MINUTE
from muse_exporter.model.evidence import LiveOutput
from muse_exporter.model.stall import Printing
from muse_exporter.model.stamp import Stamp
from muse_exporter.model.vocabulary import SavedCounts, TestCounts
from muse_exporter.probes.files import is_plain_name, open_regular, stamp
from muse_exporter.shell.fingerprints import OutputWatch
from muse_exporter.test_counts import TestCounter

MAX_BYTES_PER_LOOK = 16 * 2**20
MAX_FULL_OUTPUT_BYTES = 16 * 2**20

_CHUNK = 2**16
_COMPARED_BYTES = 4096
_FORGET_AFTER = 5 * MINUTE


class RunningCommand(NamedTuple):
    folder: Path
    """Of the log that holds the call: the session's, or a subagent's."""
    call_id: str
    counts_tests: bool = False
    runner: str | None = None
    task_id: str | None = None
    is_repeat: bool = False
    """The agent runs it over and over, so what it prints is no news until it has ended."""


class SpoolFile(NamedTuple):
    """The file that a running command's output goes to."""

    relative: str
    """Its path from the log's folder."""
    stamp: Stamp


def find_spool(folder: Path | str, task_id: str | None, call_id: str) -> SpoolFile | None:
    if not is_plain_name(call_id):
        return None
    for relative in AGENT.store.live_output(task_id if task_id and is_plain_name(task_id) else call_id, call_id):
        if found := stamp(f"{folder}/{relative}"):
            return SpoolFile(relative, found)
    return None


def read_ends(folder: Path, spool: SpoolFile) -> str:
    """The start of a spool file and its latest lines; nothing if it cannot be read."""
    try:
        with open_regular(folder, spool.relative) as file:
            start = file.read(min(_CHUNK // 4, spool.stamp.size))
            end = _bytes_before(file, spool.stamp.size) if spool.stamp.size > len(start) else b""
    except OSError:
        return ""
    return b"\n".join((start, end)).decode(errors="replace")


class OutputReader:
    """Follows the spool files of running commands."""

    def __init__(self) -> None:
        self._spools: dict[RunningCommand, _Spool] = {}
        self._forgot_at = 0.0

    def live(self, calls: Sequence[RunningCommand], now: float) -> LiveOutput:
        """What one session's commands, oldest first, have written so far."""
        self._forget_unused(now)
        spools = [self._spool(call) for call in calls]
        counted = next((spool for spool in reversed(spools) if spool.call.counts_tests), None)
        for spool in spools:
            spool.look(now, count=spool is counted)
        written_at = max((spool.written_at for spool in spools if spool.written_at is not None), default=None)
        watched = [spool.watch.printing for spool in spools if spool.watch and not spool.call.is_repeat]
        tests, tests_at = (counted.tests, counted.tests_at) if counted else (None, None)
        return LiveOutput(written_at, tests, tests_at, Printing.newest(watched) if watched else None)

    def _spool(self, call: RunningCommand) -> "_Spool":
        if call not in self._spools:
            self._spools[call] = _Spool(call)
        return self._spools[call]

    def _forget_unused(self, now: float) -> None:
        if abs(now - self._forgot_at) >= _FORGET_AFTER:
            self._spools = {call: spool for call, spool in self._spools.items() if spool.looked_at > self._forgot_at}
            self._forgot_at = now


class _Spool:
    """Follows the file that one running command's output goes to, and counts the tests in it."""

    def __init__(self, call: RunningCommand) -> None:
        self.call = call
        self.looked_at = 0.0
        self.written_at: float | None = None
        self.tests: TestCounts | None = None
        self.tests_at: float | None = None
        self.watch: OutputWatch | None = None
        self._seen: Stamp | None = None
        self._counter: TestCounter | None = None
        self._offset = 0
        self._last_bytes = b""

    def look(self, now: float, *, count: bool) -> None:
        self.looked_at = now
        if (spool := find_spool(self.call.folder, self.call.task_id, self.call.call_id)) is None:
            return
        relative, found = spool
        if found == self._seen and not (count and self._offset < found.size):
            return
        if self._seen and (found.inode != self._seen.inode or found.size < self._seen.size):
            self._counter, self._offset = None, 0
        with suppress(OSError), open_regular(self.call.folder, relative) as file:
            if found != self._seen:
                self._seen, self.written_at = found, found.written_at(now)
                if found.size:
                    self.watch = self.watch or OutputWatch()
                    self.watch.see(_bytes_before(file, found.size).decode(errors="replace"), self.written_at)
            if count:
                self._count(file, found.size)

    def _count(self, file: BinaryIO, size: int) -> None:
        # A file that was written anew in place may be no shorter than before.
        if self._counter is None or _bytes_before(file, self._offset) != self._last_bytes:
            self._counter, self._offset = TestCounter(runner=self.call.runner), 0
        file.seek(self._offset)
        self._offset += _feed(self._counter, file, MAX_BYTES_PER_LOOK)
        self._last_bytes = _bytes_before(file, self._offset)
        # A count from the middle of the file would pass for the present one.
        if self._offset >= size and (tests := self._counter.counts()) != self.tests:
            self.tests, self.tests_at = tests, self.written_at


def full_output_counts(folder: Path, logged_path: str, runner: str | None) -> SavedCounts:
    """The counts in the file that holds a result which the log has only in part."""
    relative = _inside(folder, logged_path)
    if relative is None:
        return SavedCounts()
    counter = TestCounter(runner=runner)
    try:
        with open_regular(folder, relative) as file:
            skipped = file.seek(max(0, os.fstat(file.fileno()).st_size - MAX_FULL_OUTPUT_BYTES))
            _feed(counter, file, MAX_FULL_OUTPUT_BYTES)
    except OSError:
        return SavedCounts()
    counts = counter.counts()
    if skipped:  # only a closing summary is right without the start
        return SavedCounts(counts, counts) if counts and counts.finished else SavedCounts()
    return SavedCounts(counts, counter.end())


def _inside(folder: Path, logged_path: str) -> Path | None:
    """The part of the path after the session's folder, which may since have been mounted or copied elsewhere."""
    parts = Path(logged_path.replace("\\", "/")).parts
    if folder.name in parts:
        return Path(*parts[parts.index(folder.name) + 1 :])
    if (outputs := AGENT.store.outputs_folder) in parts:
        return Path(*parts[parts.index(outputs) :])
    return None


def _bytes_before(file: BinaryIO, offset: int) -> bytes:
    return file.read(offset - file.seek(max(offset - _COMPARED_BYTES, 0)))


def _feed(counter: TestCounter, file: BinaryIO, limit: int) -> int:
    fed = 0
    while fed < limit and (chunk := file.read(min(_CHUNK, limit - fed))):
        counter.feed(chunk)
        fed += len(chunk)
    return fed
