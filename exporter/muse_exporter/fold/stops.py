"""Tells work that a shutdown cancelled from work that was stopped on purpose. The log words both alike."""

from collections import deque

_SHUTDOWN_TAKES = 30.0
_REQUEST_LASTS = 60.0


class Stops:
    """Remembers a stop that nobody asked for, until the agent shows that it carries on."""

    def __init__(self) -> None:
        self._requests: deque[float] = deque(maxlen=32)
        self._unexplained_at: float | None = None

    def requested(self, at: float) -> None:
        """The agent or the person asks to stop one piece of work. A person's request may be logged after the stop."""
        if self._unexplained_at is None:
            self._requests.append(at)
        self._unexplained_at = None

    def stopped(self, at: float, *, was_work: bool) -> None:
        if self._requests and at - self._requests[-1] <= _REQUEST_LASTS:
            self._requests.pop()
        elif was_work:
            self._unexplained_at = at

    def carried_on(self) -> None:
        self._unexplained_at = None

    def cut_off_by_exit(self, at: float) -> bool:
        """Whether an exit at this time is what stopped some work."""
        return self._unexplained_at is not None and at - self._unexplained_at <= _SHUTDOWN_TAKES
