"""Notices when an old log grows again, as it does when its session is resumed.

File events only make that quicker: they can be lost, so a slow sweep checks every log in turn.
"""

import logging
import os
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.stamp import Stamp
from muse_exporter.tail.catalog import FoundLog

logger = logging.getLogger(__name__)

SWEEP_RATE = 400
"""Logs checked each second. A store of up to this size needs no watches, which the user's editor also wants."""
_SWEEP_RATE_BESIDE_EVENTS = 100
_SWEEP_RATE_WITHOUT_EVENTS = 1600


class DormantLogs:
    """The logs that nobody follows, each with enough of its stamp to notice a change."""

    def __init__(self, roots: Sequence[str], sweep_rate: int = SWEEP_RATE) -> None:
        self._stamps: dict[str, int] = {}
        self._companions: dict[str, tuple[Sequence[str], int]] = {}
        self._turns: deque[str] = deque()
        self._events = _FileEvents(roots)
        self._sweep_rate = sweep_rate
        self._swept_at = 0.0

    def __len__(self) -> int:
        return len(self._stamps)

    def add(self, log: str, stamp: Stamp, companions: Sequence[str] = ()) -> None:
        """Watches a log. A write to one of its `companions`, which need not exist yet, counts as a change to it."""
        self._stamps[log] = _digest(stamp)
        if companions:
            self._companions[log] = companions, _digest_of_files(companions)

    def changed(self, now: float) -> Iterator[FoundLog | str]:
        """Takes out the logs that changed, and as bare paths those that are gone."""
        for log in self._due(now):
            if log not in self._stamps:
                continue
            try:
                stamp = Stamp.of_log(os.stat(log))
            except (FileNotFoundError, NotADirectoryError):
                self._remove(log)
                yield log
            except OSError:
                continue
            else:
                if _digest(stamp) != self._stamps[log] or self._has_companion_changed(log):
                    self._remove(log)
                    yield FoundLog(log, stamp)

    def close(self) -> None:
        self._events.stop()

    def _has_companion_changed(self, log: str) -> bool:
        if log not in self._companions:
            return False
        paths, digest = self._companions[log]
        return _digest_of_files(paths) != digest

    def _remove(self, log: str) -> None:
        del self._stamps[log]
        self._companions.pop(log, None)

    def _due(self, now: float) -> list[str]:
        due = self._events.take()
        if abs(now - self._swept_at) < 1:
            return due
        self._swept_at = now
        rate = self._sweep_rate
        if len(self._stamps) > rate:
            self._events.start()
            rate = _SWEEP_RATE_WITHOUT_EVENTS if self._events.has_failed else min(rate, _SWEEP_RATE_BESIDE_EVENTS)
        if not self._turns:
            self._turns.extend(reversed(self._stamps))  # the newest are the likeliest to be resumed
        return due + [self._turns.popleft() for _ in range(min(rate, len(self._turns)))]


def _digest(stamp: Stamp) -> int:
    return hash((stamp.size, stamp.modified_at))


def _digest_of_files(paths: Sequence[str]) -> int:
    digests = []
    for path in paths:
        with suppress(OSError):
            digests.append(_digest(Stamp.of_log(os.lstat(path))))
    return hash(tuple(digests))


class _FileEvents:
    """Collects, in a thread, the paths of logs that the operating system reports as changed."""

    def __init__(self, roots: Sequence[str]) -> None:
        self.has_failed = False
        self._roots = roots
        self._hints: deque[str] = deque(maxlen=10_000)
        self._stopping = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        if self._thread is None:
            self._thread = threading.Thread(target=self._watch, name="file-events", daemon=True)
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread is not None:
            self._thread.join(timeout=2)

    def take(self) -> list[str]:
        return [self._hints.popleft() for _ in range(len(self._hints))]

    def _watch(self) -> None:
        import watchfiles  # most stores are too small to need it

        logging.getLogger("watchfiles").setLevel(logging.WARNING)
        folders = [root for root in self._roots if os.path.isdir(root)]
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=lambda _, path: path.endswith(AGENT.store.log_name),
                debounce=400,
                step=200,
                stop_event=self._stopping,
                force_polling=False,
                ignore_permission_denied=True,
            ):
                self._hints.extend(path for _, path in changes)
        except (OSError, RuntimeError) as error:
            self.has_failed = True
            logger.warning("File events are not available (%s), so old logs are swept faster instead", error)
