"""Tells a command that computes from one that sleeps or polls."""

from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from muse_exporter.durations import MINUTE
from muse_exporter.probes.processes.process_table import TrackedProcess
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS

BUSY_SHARE_OF_A_CORE = 0.05
WINDOW = MINUTE

_SAMPLE_EVERY = 2.0
_SAMPLE_IDLE_EVERY = 10.0
_IDLE_AFTER = 30.0
_MOST_SAMPLES_A_SECOND = 20
_MORE_THAN_ONE_TICK = 0.015


class _Times(NamedTuple):
    own: float = 0.0
    reaped: float = 0.0
    """Spent by children that have ended, so that short-lived ones count. Always 0 on macOS."""


class CpuMeter:
    """Records when one command last computed. A poll's brief bursts stay below the share over the window."""

    def __init__(self) -> None:
        self.active_at: float | None = None
        self._spent_at: float | None = None
        self._times: dict[int, _Times] = {}
        self._totals: deque[tuple[float, float]] = deque()

    def is_due(self, now: float, sessions: int) -> bool:
        """Whether to sample now. It is less often for one that has long slept, and among many, to bound the cost."""
        is_idle = self._spent_at is not None and now - self._spent_at > _IDLE_AFTER
        interval = max(_SAMPLE_IDLE_EVERY if is_idle else _SAMPLE_EVERY, sessions / _MOST_SAMPLES_A_SECOND)
        return len(self._totals) < 2 or abs(now - self._totals[-1][0]) >= interval

    def sample(self, members: Iterable[TrackedProcess], now: float) -> None:
        spent = self._spent_since_last_sample(members)
        if self._spent_at is None or spent >= _MORE_THAN_ONE_TICK:
            self._spent_at = now
        if not self._totals or now <= self._totals[-1][0]:
            self._totals = deque([(now, 0.0)])
            return
        total = self._totals[-1][1] + spent
        while len(self._totals) > 1 and now - self._totals[1][0] >= WINDOW:
            self._totals.popleft()
        since, total_then = self._totals[0]
        self._totals.append((now, total))
        if spent >= _MORE_THAN_ONE_TICK and total - total_then >= BUSY_SHARE_OF_A_CORE * (now - since):
            self.active_at = now

    def _spent_since_last_sample(self, members: Iterable[TrackedProcess]) -> float:
        before, self._times = self._times, {}
        own = reaped = 0.0
        for member in members:
            with suppress(*PSUTIL_ERRORS):
                cpu = member.process.cpu_times()
                times = _Times(cpu.user + cpu.system, cpu.children_user + cpu.children_system)
                self._times[member.process.pid] = times
                earlier = before.pop(member.process.pid, _Times())
                own += 0 if member.is_wrapper else max(0, times.own - earlier.own)
                reaped += times.reaped - earlier.reaped
        counted_while_alive = sum(times.own + times.reaped for times in before.values())
        return own + max(0, reaped - counted_while_alive)
