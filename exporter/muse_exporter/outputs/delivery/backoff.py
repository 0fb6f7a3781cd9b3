"""How long to wait after a failure."""

import random

MAX_RETRY_AFTER = 300.0


class Backoff:
    """A wait that grows by half each time, so that it stays in proportion to the outage."""

    def __init__(self, first: float = 0.5, longest: float = 30.0) -> None:
        self._first = self._next = first
        self._longest = longest
        self.failures = 0

    def after_failure(self, retry_after: float | None = None) -> float:
        """Counts a failure and returns the seconds to wait. Jitter keeps a fleet from coming back all at once."""
        delay = self._next * random.uniform(0.7, 1)
        self._next = min(self._next * 1.5, self._longest)
        self.failures += 1
        return max(delay, min(retry_after or 0, MAX_RETRY_AFTER))

    def reset(self) -> None:
        self._next, self.failures = self._first, 0
