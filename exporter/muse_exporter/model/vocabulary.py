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
    """The kind of work that an agent is doing."""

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
    """How a step ended."""

    OK = "ok"
    ERROR = "error"
    DENIED = "denied"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


OWN_EXIT_CODES = range(124)
"""Any other says that the program was stopped, or never ran."""


def was_stopped(exit_code: int) -> bool:
    """Whether a signal or `timeout` ended a command. A shell gives SIGHUP, SIGINT, SIGKILL and SIGTERM plus 128."""
    return exit_code < 0 or exit_code in (124, 129, 130, 137, 143)


class BlockerKind(StrEnum):
    APPROVAL = "approval"
    QUESTION = "question"
    DECLARED = "declared"


class Content(StrEnum):
    """How much may leave the machine."""

    METADATA = "metadata"
    REDACTED = "redacted"


class Unit(StrEnum):
    """What test counts count."""

    TESTS = "tests"
    PACKAGES = "packages"


MOST_FAILING_NAMES = 50


class TestCounts(NamedTuple):
    """`total` is None unless the runner stated it or the suite ended."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    total: int | None = None
    finished: bool = False
    unit: Unit = Unit.TESTS
    """`packages` where the runner prints no more."""
    failing: tuple[str, ...] = ()
    """The first names of failing tests, sorted. They are raw text from the output."""
    failing_in: tuple[str, ...] = ()
    """The files or packages that fail, where the names do not say."""
    outdated: bool = False
    """A file has been edited since the run began. Only a report knows."""
    failed_earlier: int = 0
    """Failures of earlier runs that no run since has cleared. Only a report knows."""

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.skipped

    @property
    def stated(self) -> dict[str, int | str | None]:
        """What the runner said, without any name. The unit is there only if it is not the usual one."""
        numbers = {name: getattr(self, name) for name in ("passed", "failed", "skipped", "total", "finished")}
        return numbers if self.unit == Unit.TESTS else numbers | {"unit": str(self.unit)}

    @property
    def progress(self) -> str:
        """`84 / 127`, `84 done` or `3 / 3 packages`."""
        unit = "" if self.unit == Unit.TESTS else " package" if (self.total or self.done) == 1 else " packages"
        return f"{self.done}{unit} done" if self.total is None else f"{self.done} / {self.total}{unit}"

    @property
    def caveats(self) -> list[str]:
        """The reasons not to take the numbers for the state of the code."""
        earlier = [f"{self.failed_earlier} failed earlier"] if self.failed_earlier else []
        return [*earlier, "outdated"] if self.outdated else earlier

    def without_names(self) -> "TestCounts":
        return self._replace(failing=(), failing_in=())

    def __str__(self) -> str:
        return ", ".join([self.progress, *([f"{self.failed} failed"] if self.failed else []), *self.caveats])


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
