"""The child logs that have stopped growing. Every run leaves several behind, so a long session has thousands."""

from collections import deque
from itertools import islice

from muse_exporter.fold.spending import sum_of
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.sessions.followed_log import FollowedLog

_LOOK_EVERY = 10.0
_MOST_AT_ONCE = 250


class QuietLogs:
    """Keeps their sums, so that no pass has to visit them, and hands them out in turn to be looked at again."""

    def __init__(self) -> None:
        self.troubled: list[FollowedLog] = []
        """Those that have problems."""
        self._turns: deque[FollowedLog] = deque()
        self._looked_at: float | None = None
        self._spent: tuple[Usage, Cost] | None = None

    @property
    def spent(self) -> tuple[Usage, Cost]:
        if self._spent is None:
            self._spent = sum_of(log.fold.spending for log in self._turns)
        return self._spent

    def add(self, log: FollowedLog) -> None:
        self._turns.append(log)
        if log.problems:
            self.troubled.append(log)
        if self._spent is not None:
            self._spent = sum_of([log.fold.spending], self._spent)

    def remove(self, log: FollowedLog) -> None:
        self._turns.remove(log)
        self.troubled = [each for each in self.troubled if each is not log]
        self._spent = None

    def due(self, now: float) -> list[FollowedLog]:
        """All of them every ten seconds, or if they are very many, the next few hundred every second."""
        period = _LOOK_EVERY if len(self._turns) <= _MOST_AT_ONCE else 1.0
        if self._looked_at is not None and abs(now - self._looked_at) < period:
            return []
        self._looked_at, due = now, list(islice(self._turns, _MOST_AT_ONCE))
        self._turns.rotate(-len(due))
        return due
