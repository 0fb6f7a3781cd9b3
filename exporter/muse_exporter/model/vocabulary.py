"""The public words and small values that every layer shares."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class State(StrEnum):
    IDLE = "IDLE"
    RUNNING = "RUNNING"
    BLOCKED = "BLOCKED"
    STALE_UNKNOWN = "STALE_UNKNOWN"
    INTERRUPTED = "INTERRUPTED"
    FAILED = "FAILED"
    CANCELLED = "CANCELLED"
    COMPLETED = "COMPLETED"


class Heartbeat(StrEnum):
    CURRENT = "CURRENT"
    HEARTBEAT_OVERDUE = "HEARTBEAT_OVERDUE"
    STALE_UNKNOWN = "STALE_UNKNOWN"


class Phase(StrEnum):
    READING = "READING"
    IMPLEMENTING = "IMPLEMENTING"
    TESTING = "TESTING"
    INTEGRATING = "INTEGRATING"
    VERIFYING = "VERIFYING"


class Liveness(StrEnum):
    ALIVE = "alive"
    GONE = "gone"
    UNKNOWN = "unknown"


class Outcome(StrEnum):
    OK = "ok"
    ERROR = "error"
    DENIED = "denied"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


class BlockerKind(StrEnum):
    APPROVAL = "approval"
    QUESTION = "question"
    DECLARED = "declared"


class Content(StrEnum):
    """How much may leave the machine."""

    METADATA = "metadata"
    REDACTED = "redacted"


class TestCounts(NamedTuple):
    """`total` is None unless the runner stated it or the suite ended."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    total: int | None = None
    finished: bool = False

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.skipped

    def __str__(self) -> str:
        progress = f"{self.done} done" if self.total is None else f"{self.done} / {self.total}"
        return f"{progress}, {self.failed} failed" if self.failed else progress


def furthest(candidates: Iterable[TestCounts | None]) -> TestCounts | None:
    """The best informed of several counts of one test command."""
    known = (counts for counts in candidates if counts is not None)
    return max(known, key=lambda counts: (counts.finished, counts.done, counts.total is not None), default=None)


class SavedCounts(NamedTuple):
    """What the file with a test command's whole output counts to."""

    so_far: TestCounts | None = None
    at_exit: TestCounts | None = None
    """Holds only if the command ended by itself."""


class Problem(NamedTuple):
    """A file or line that could not be read. The message never quotes its content."""

    path: str
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"
