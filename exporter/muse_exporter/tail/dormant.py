"""Notices when a log that nobody polls grows again, as it does when its session is resumed.

File events only make that quicker: they can be lost, so a slow sweep checks every log in turn.
"""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from muse_exporter.model.stamp import Stamp
from muse_exporter.tail.events import FileEvents

SWEPT_BESIDE_EVENTS = 50
SWEPT_WITHOUT_EVENTS = 8000
"""At most. Up to twice as many logs are all checked within two seconds."""


class DormantLogs:
    """The logs that nobody polls, each with a watch and enough of its stamp to notice a change."""

    def __init__(self, events: FileEvents) -> None:
        self._events = events
        self._listener = self._on_event  # one object for all the watches
        self._stamps: dict[str, int] = {}
        self._companions: dict[str, tuple[Sequence[str], int]] = {}
        self._log_of_companion: dict[str, str] = {}
        self._hinted: set[str] = set()
        self._turns: deque[str] = deque()

    def __len__(self) -> int:
        return len(self._stamps)

    def add(self, log: str, stamp: Stamp, companions: Sequence[str] = ()) -> None:
        """Watches a log. A write to one of its `companions`, which need not exist yet, counts as a change to it."""
        self._drop_companions(log)
        self._stamps[log] = _digest(stamp)
        for path in (log, *companions):
            self._events.watch(path, self._listener)
        if companions:
            self._companions[log] = companions, _digest_of_files(companions)
            self._log_of_companion |= dict.fromkeys(companions, log)

    def remove(self, log: str) -> None:
        if self._stamps.pop(log, None) is not None:
            self._events.unwatch(log, self._listener)
            self._drop_companions(log)

    def changed(self, *, sweeps: bool) -> Iterator[tuple[str, bool]]:
        """Takes out the logs that changed or went, each with whether it exists. A sweep is one second's share."""
        hinted, self._hinted = self._hinted, set()
        for log in (*hinted, *(self._next_turns() if sweeps else ())):
            if log not in self._stamps:
                continue
            self._events.watch(log, self._listener)
            try:
                has_changed = _digest(Stamp.of_log(os.stat(log))) != self._stamps[log]
            except (FileNotFoundError, NotADirectoryError):
                self.remove(log)
                yield log, False
                continue
            except OSError:
                continue
            if has_changed and log not in hinted:
                self._events.note_miss()
            if has_changed or self._has_companion_changed(log):
                self.remove(log)
                yield log, True

    def _on_event(self, path: str, name: str) -> bool:
        self._hinted.add(self._log_of_companion.get(path, path))
        return True

    def _next_turns(self) -> list[str]:
        if not self._turns:
            self._turns.extend(reversed(self._stamps))  # the newest are the likeliest to be resumed
        count = (
            SWEPT_BESIDE_EVENTS
            if self._events.are_reliable
            else min(SWEPT_WITHOUT_EVENTS, len(self) // 2 + SWEPT_BESIDE_EVENTS)
        )
        return [self._turns.popleft() for _ in range(min(count, len(self._turns)))]

    def _has_companion_changed(self, log: str) -> bool:
        if log not in self._companions:
            return False
        paths, digest = self._companions[log]
        return _digest_of_files(paths) != digest

    def _drop_companions(self, log: str) -> None:
        paths, _ = self._companions.pop(log, ((), 0))
        for path in paths:
            self._log_of_companion.pop(path, None)
            self._events.unwatch(path, self._listener)


def _digest(stamp: Stamp) -> int:
    return hash((stamp.size, stamp.modified_at))


def _digest_of_files(paths: Sequence[str]) -> int:
    digests = []
    for path in paths:
        with suppress(OSError):
            digests.append(_digest(Stamp.of_log(os.lstat(path))))
    return hash(tuple(digests))
