"""File events, as hints. They can be lost, and some systems send none, so whoever listens also sweeps."""

import errno
import logging
import math
import os
import selectors
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from muse_exporter.durations import MINUTE

logger = logging.getLogger(__name__)

Listener = Callable[[str, str], bool]
"""Is given the watched path and the name of the entry that changed, if any. Returns whether that calls for a pass."""

if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _APPEARANCES = flags.CREATE | flags.MOVED_TO | flags.MOVE_SELF | flags.MASK_ADD
    _CHANGES = _APPEARANCES | flags.MODIFY | flags.ATTRIB | flags.DELETE | flags.MOVED_FROM
    _ENDS = flags.IGNORED | flags.MOVE_SELF

_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_DISTRUSTED_FOR = 10 * MINUTE
_NOISE_PAUSE = 0.02


class FileEvents:
    """Calls listeners on the thread that waits. Until it is opened, and on any system but Linux, it watches nothing."""

    def __init__(self) -> None:
        self._inotify: INotify | None = None
        self._most_watches = math.inf
        self._numbers: dict[tuple[str, Listener], int] = {}
        self._watches: dict[int, tuple[tuple[str, Listener], ...]] = {}
        self._awaited: dict[str, dict[str, set[Listener]]] = {}
        """Who waits for a missing path to appear, by its folder and its name."""
        self._missed_at = -math.inf
        self._has_warned = False

    def open(self) -> None:
        self._selector, (self._alarm, self._waker) = selectors.DefaultSelector(), socket.socketpair()
        self._waker.setblocking(False)
        self._selector.register(self._alarm, selectors.EVENT_READ)
        if sys.platform == "linux":
            with suppress(OSError):
                self._most_watches = int(_LIMIT.read_text()) // 2  # the user's editor wants some too
            try:
                self._inotify = INotify()
            except OSError as error:
                self._warn(error)
            else:
                self._selector.register(self._inotify, selectors.EVENT_READ)

    def close(self) -> None:
        for each in filter(None, (self._inotify, self._selector, self._alarm, self._waker)):
            each.close()

    @property
    def are_reliable(self) -> bool:
        """Whether every change of late has come with an event."""
        return self._inotify is not None and time.monotonic() - self._missed_at > _DISTRUSTED_FOR

    @property
    def is_short_of_watches(self) -> bool:
        """Whether what is left of them should be kept for live sessions."""
        return len(self._watches) >= 0.75 * self._most_watches

    def note_miss(self) -> None:
        """Says that a change came without an event."""
        self._missed_at = time.monotonic()

    def watch(self, path: str, listener: Listener) -> None:
        """Watches a file or a folder's entries. Call it before each look: a watch ends when its path comes or goes."""
        if self._inotify is None or (path, listener) in self._numbers:
            return
        folder, name = os.path.split(path)
        if listener in self._awaited.get(folder, {}).get(name, ()):
            return
        if not self._add(path, listener, _CHANGES) and self._add(folder, self._on_appearance, _APPEARANCES):
            self._awaited.setdefault(folder, {}).setdefault(name, set()).add(listener)

    def unwatch(self, path: str, listener: Listener) -> None:
        self._remove(path, listener)
        folder, name = os.path.split(path)
        if listeners := self._awaited.get(folder, {}).get(name):
            listeners.discard(listener)
            if not listeners:
                del self._awaited[folder][name]
            if not self._awaited[folder]:
                del self._awaited[folder]
                self._remove(folder, self._on_appearance)

    def dispatch(self) -> bool:
        """Hands out the events that have come, and returns whether any calls for a pass."""
        matters = False
        for number, mask, _, name in self._inotify.read(timeout=0) if self._inotify else ():
            if mask & flags.Q_OVERFLOW:
                self.note_miss()
            for path, listener in self._watches.get(number, ()):
                if mask & _ENDS:
                    self._remove(path, listener)
                matters |= listener(path, name)
        return matters

    def wait(self, seconds: float) -> None:
        """Sleeps until an event calls for a pass, `wake` is called, or the time is up."""
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0 and (ready := self._selector.select(left)):
            if any(key.fileobj is self._alarm for key, _ in ready):
                self._alarm.recv(4096)
                return
            if self.dispatch():
                return
            time.sleep(_NOISE_PAUSE)  # a folder such as /tmp is busy with other things

    def wake(self) -> None:
        """Ends the present wait, or the next. Any thread may call it."""
        with suppress(OSError):
            self._waker.send(b".")

    def _add(self, path: str, listener: Listener, mask: int) -> bool:
        if self._inotify is None or (watch := (path, listener)) in self._numbers:
            return True
        try:
            if len(self._watches) >= self._most_watches:
                raise OSError(errno.ENOSPC, "")
            number = self._numbers[watch] = self._inotify.add_watch(path, mask)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.ENOMEM):
                self.note_miss()
                self._warn("the watch limit, fs.inotify.max_user_watches, is too low")
            return False
        self._watches[number] = (*self._watches.get(number, ()), watch)
        return True

    def _remove(self, path: str, listener: Listener) -> None:
        if self._inotify is None or (number := self._numbers.pop((path, listener), None)) is None:
            return
        self._watches[number] = tuple(each for each in self._watches[number] if each != (path, listener))
        if not self._watches[number]:
            del self._watches[number]
            with suppress(OSError):  # it has ended with its file
                self._inotify.rm_watch(number)

    def _on_appearance(self, folder: str, name: str) -> bool:
        """An event without a name is about the folder itself, and so concerns all who wait in it."""
        awaited, matters = self._awaited.get(folder, {}), False
        for each in [name] if name else list(awaited):
            for listener in list(awaited.get(each, ())):
                self.unwatch(path := os.path.join(folder, each), listener)
                matters |= listener(path, "")
        return matters

    def _warn(self, cause: object) -> None:
        if not self._has_warned:
            logger.warning("File events are not available (%s), so logs are swept faster instead", cause)
        self._has_warned = True
