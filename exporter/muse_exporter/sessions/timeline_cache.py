"""Keeps the few sessions that people are looking at folded, so that a page's updates read only what is new."""

import threading
import time
from collections.abc import Callable

from muse_exporter.model.effects import CallAnswers
from muse_exporter.model.report import SessionReport
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.read_batch import ALL_IS_NEW
from muse_exporter.sessions.timeline import Timeline, TimelineReader
from muse_exporter.settings import Settings

_KEPT = 4
_KEPT_FOR = 120.0


class TimelineCache:
    def __init__(self, settings: Settings) -> None:
        self._rules = Rules.of(settings.commands, ALL_IS_NEW)
        self._replays: dict[str, tuple[float, TimelineReader]] = {}
        self._lock = threading.Lock()

    def get(self, path: str, describe: Callable[[TimelineReader], tuple[SessionReport, CallAnswers]]) -> Timeline:
        with self._lock:
            _, replay = self._replays.pop(path, None) or (0, TimelineReader(path, self._rules))
            replay.catch_up()
            self._replays[path] = time.monotonic(), replay
            if len(self._replays) > _KEPT:
                del self._replays[next(iter(self._replays))]
            return replay.timeline(*describe(replay))

    def release_idle(self) -> None:
        if self._replays and self._lock.acquire(blocking=False):
            oldest_kept = time.monotonic() - _KEPT_FOR
            self._replays = {path: entry for path, entry in self._replays.items() if entry[0] > oldest_kept}
            self._lock.release()
