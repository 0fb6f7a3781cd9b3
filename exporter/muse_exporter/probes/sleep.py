"""Notices that the host was suspended."""

import time
from collections.abc import Callable

from muse_exporter.model.evidence import WakeGrace

_SHORTEST_SLEEP = 10.0


class SleepDetector:
    """Detects a suspend by comparing the wall clock with one that stops during it. A slow pass advances both."""

    def __init__(
        self,
        grace: float,
        *,
        wall_clock: Callable[[], float] = time.time,
        awake_clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._grace = grace
        self._wall_clock = wall_clock
        self._awake_clock = awake_clock
        self._wall, self._awake = wall_clock(), awake_clock()
        self._latest: WakeGrace | None = None

    def observe(self, now: float) -> WakeGrace | None:
        """The grace period that `now` falls in, if any."""
        wall, awake = self._wall_clock(), self._awake_clock()
        if (wall - self._wall) - (awake - self._awake) >= _SHORTEST_SLEEP:
            # A closed laptop wakes for moments, too short for a run to show life: that is all one sleep.
            slept_at = self._latest.slept_at if self._latest else self._wall
            self._latest = WakeGrace(slept_at=slept_at, woke_at=wall, until=wall + self._grace)
        self._wall, self._awake = wall, awake
        if self._latest and now >= self._latest.until:
            self._latest = None
        return self._latest
