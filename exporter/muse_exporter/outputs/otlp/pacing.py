"""How much to send at once, and how long to wait after a failure."""

import random

MAX_BATCH_SPANS = 1000
MAX_BATCH_BYTES = 1_000_000
"""Just under the 1 MiB that nginx takes by default."""

MAX_RETRY_AFTER = 300.0


class BatchSize:
    """Halves when a batch was too much for the backend, and creeps back up."""

    def __init__(self) -> None:
        self.spans = MAX_BATCH_SPANS

    def shrink(self, refused: int) -> None:
        self.spans = max(refused // 2, 1)

    def grow(self) -> None:
        self.spans = min(self.spans + self.spans // 8 + 1, MAX_BATCH_SPANS)


class Backoff:
    """Grows by half each time, so that the wait after an outage stays in proportion to the outage."""

    def __init__(self, first: float = 0.5, longest: float = 30.0) -> None:
        self._first = self._next = first
        self._longest = longest
        self.failures = 0

    def after_failure(self, retry_after: float | None = None) -> float:
        """Seconds to wait. Jitter keeps a fleet from coming back all at once."""
        delay = self._next * random.uniform(0.7, 1)
        self._next = min(self._next * 1.5, self._longest)
        self.failures += 1
        return max(delay, min(retry_after or 0, MAX_RETRY_AFTER))

    def reset(self) -> None:
        self._next, self.failures = self._first, 0
