"""The clock that dates a log's records."""

import time


class Clock:
    """Seconds since the epoch. It stands at `at` until it is moved; without `at` it is live and follows real time."""

    def __init__(self, at: float | None = None) -> None:
        self._at = at

    @property
    def now(self) -> float:
        return time.time() if self._at is None else self._at

    def set(self, at: float) -> None:
        self._at = at

    def advance(self, seconds: float) -> None:
        """Does nothing while live: real time cannot be hurried."""
        if self._at is not None:
            self._at += seconds

    def go_live(self) -> None:
        self._at = None
