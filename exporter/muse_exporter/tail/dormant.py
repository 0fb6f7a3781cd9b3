"""Notices when a log that nobody polls grows again, as it does when its session is resumed.

File events only make that quicker: they can be lost, so a slow sweep checks every log in turn.
"""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from muse_exporter.model.stamp import Stamp
from muse_exporter.tail.events import FileEvents

# Logs a second.
SWEPT_BESIDE_EVENTS = 50
SWEPT_WITHOUT_EVENTS = 400
NEWEST_WITHOUT_EVENTS = 200
SWEPT_AFTER_A_LOSS = 8000
"""Until each log has been checked once."""


class _Rota(dict[str, int]):
    """Logs with a digest of each one's stamp, the oldest first, which are handed out in turn."""

    def __init__(self) -> None:
        self._turns: deque[str] = deque()

    def next_turns(self, count: int) -> list[str]:
        if not self._turns:
            self._turns.extend(reversed(self))  # the newest are the likeliest to be resumed
        return [self._turns.popleft() for _ in range(min(count, len(self._turns)))]


class DormantLogs:
    """The logs that nobody polls. Each has a watch while there are enough, and then the oldest go without."""

    def __init__(self, events: FileEvents) -> None:
        self._events = events
        self._listener = self._on_event  # one object for all the watches
        self._watched, self._unwatched = _Rota(), _Rota()
        self._companions: dict[str, tuple[Sequence[str], int]] = {}
        self._log_of_companion: dict[str, str] = {}
        self._hinted: set[str] = set()
        self._in_doubt = 0
        """How many logs are still to be checked if events have been lost."""

    def __len__(self) -> int:
        return len(self._watched) + len(self._unwatched)

    def add(self, log: str, stamp: Stamp, companions: Sequence[str] = ()) -> None:
        """Watches a log. A write to one of its `companions`, which need not exist yet, counts as a change to it."""
        if self._events.is_short_of_watches:
            self._unwatch_the_oldest()
        self._drop_companions(log)
        self._unwatched.pop(log, None)
        self._watched[log] = _digest(stamp)
        for path in (log, *companions):
            self._events.watch(path, self._listener)
        if companions:
            self._companions[log] = companions, _digest_of_files(companions)
            self._log_of_companion |= dict.fromkeys(companions, log)

    def remove(self, log: str) -> None:
        self._watched.pop(log, None)
        self._unwatched.pop(log, None)
        self._events.unwatch(log, self._listener)
        self._drop_companions(log)

    def changed(self, *, sweeps: bool) -> Iterator[tuple[str, bool]]:
        """Takes out the logs that changed or went, each with whether it exists. A sweep is one second's share."""
        hinted, self._hinted = self._hinted, set()
        for log in (*hinted, *(self._next_turns() if sweeps else ())):
            if is_watched := log in self._watched:
                self._events.watch(log, self._listener)
            elif log not in self._unwatched:
                continue
            try:
                digest = _digest(Stamp.of_log(os.stat(log)))
            except (FileNotFoundError, NotADirectoryError):
                self.remove(log)
                yield log, False
                continue
            except OSError:
                continue
            has_changed = digest != (self._watched if is_watched else self._unwatched)[log]
            if has_changed and is_watched and log not in hinted:
                self._events.note_miss()
            if has_changed or self._has_companion_changed(log):
                self.remove(log)
                yield log, True

    def _on_event(self, path: str, name: str) -> bool:
        self._hinted.add(self._log_of_companion.get(path, path))
        return True

    def _unwatch_the_oldest(self) -> None:
        # Many at once, since a dict is slow to give up its first key again and again.
        for log in list(islice(self._watched, len(self._watched) // 100 + 1)):
            self._unwatched[log] = self._watched.pop(log)
            self._events.unwatch(log, self._listener)
        self._events.dispatch()  # each watch ends with an event, and a full queue would count as a loss

    def _next_turns(self) -> list[str]:
        turns = self._unwatched.next_turns(SWEPT_WITHOUT_EVENTS)
        if self._events.are_reliable:
            self._in_doubt = len(self._watched)
            return turns + self._watched.next_turns(SWEPT_BESIDE_EVENTS)
        watched = self._watched.next_turns(SWEPT_AFTER_A_LOSS if self._in_doubt > 0 else SWEPT_WITHOUT_EVENTS)
        self._in_doubt -= len(watched)
        return list(dict.fromkeys((*islice(reversed(self._watched), NEWEST_WITHOUT_EVENTS), *watched, *turns)))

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
