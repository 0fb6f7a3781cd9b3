"""Keeps a progress record in step with a test command's output."""

from collections.abc import Callable

from muse_exporter.model.vocabulary import Phase, TestCounts
from muse_exporter.progress.beat import Beat
from muse_exporter.test_counts import TestCounter

WRITE_EVERY = 0.5


class ProgressReporter:
    """Writes a test command's counts to its record. Only output is a heartbeat, so a silent suite goes stale."""

    def __init__(self, update: Callable[[Beat], None], warn: Callable[[str], None], runner: str | None = None) -> None:
        self._update = update
        self._warn = warn
        self._counter: TestCounter | None = TestCounter(runner)
        self._written_at = 0.0
        self._output_at = 0.0
        self._has_new_output = False

    def start(self, now: float) -> None:
        self._output_at = now
        self._write(Beat(at=now, phase=Phase.TESTING, clears_tests=True), now)

    def feed(self, chunk: bytes, now: float) -> None:
        if chunk:
            self._output_at, self._has_new_output = now, True
            self._count(lambda counter: counter.feed(chunk))

    def flush_if_due(self, now: float) -> float | None:
        """Writes the counts if it is time. Returns the seconds until the next call, or None to wait for output."""
        if not self._has_new_output:
            return None
        if 0 <= (waited := now - self._written_at) < WRITE_EVERY:
            return WRITE_EVERY - waited
        self._write(Beat(at=self._output_at, tests=self._count(TestCounter.counts)), now)
        return None

    def finish(self, now: float, *, by_itself: bool) -> None:
        """Writes the last counts. Being killed is no sign of life, and does not finish a suite."""
        tests = self._count(TestCounter.end if by_itself else TestCounter.counts)
        self._write(Beat(at=now if by_itself else self._output_at, tests=tests), now)

    def _write(self, beat: Beat, now: float) -> None:
        self._written_at, self._has_new_output = now, False
        try:
            self._update(beat)
        except Exception as error:  # no fault of ours may end the user's tests
            self._warn(f"progress was not recorded: {type(error).__name__}")

    def _count(self, ask: Callable[[TestCounter], TestCounts | None]) -> TestCounts | None:
        try:
            counts = ask(self._counter) if self._counter else None
            return counts and counts.without_names()
        except Exception as error:  # as above
            self._counter = None
            self._warn(f"tests are no longer counted: {type(error).__name__}")
            return None
