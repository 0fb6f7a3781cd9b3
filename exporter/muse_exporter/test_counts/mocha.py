"""Mocha."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Reader, Sign, on, whole

_DOTS = {".": PASSED, "․": PASSED, "!": FAILED, ",": SKIPPED}  # noqa: RUF001


class Mocha(Reader):
    runner = "mocha"

    @on(r"  ++✔ ", Sign.LIKELY)
    @on(r"  ++[✓√] ")
    def _passed(self) -> None:
        if self.summary is not None:
            self.abandon()
        self.passed += 1
        self.busy = self.expected

    @on(r"  ++(\d{1,9})\) ", Sign.LIKELY)
    def _failed(self, number: str) -> None:
        if self.summary is None and int(number) == self.failed + 1:
            self.failed += 1

    @on(r"  ++- ")
    def _pending(self) -> None:
        if self.summary is None and self.closed is None:
            self.skipped += 1

    @on(rf"  ([{''.join(_DOTS)}]++)$")
    def _dots(self, marks: str) -> None:
        if self.expected and self.summary is None:
            self.count_marks(marks, _DOTS)

    @on(r" {0,2}(\d{1,9}) passing \(\d+[a-z]+\)", Sign.SURE)
    def _all_passing(self, number: str) -> None:
        if self.summary is not None:
            self.abandon()
        if self.passed != int(number):
            self.failed = self.skipped = 0
        # The lines for pending and failing tests follow only if there are any. The list of tests tells whether.
        listed = self.passed == int(number) > 0 and not (self.failed or self.skipped)
        self.summary = whole(int(number), 0, 0) if listed else TestCounts(int(number), self.failed, self.skipped)
        self.busy = False

    @on(r" {0,2}(\d{1,9}) pending$")
    def _all_pending(self, number: str) -> None:
        if self.summary is not None:
            passed, skipped = self.summary.passed, int(number)
            listed = self.passed == passed > 0 and not self.failed
            self.summary = whole(passed, 0, skipped) if listed else TestCounts(passed, self.failed, skipped)

    @on(r" {0,2}(\d{1,9}) failing$")
    def _all_failing(self, number: str) -> None:
        if self.summary is not None:
            self.summary = whole(self.summary.passed, int(number), self.summary.skipped)

    def running(self) -> TestCounts | None:
        """Numbered lines and dashes alone could be any list."""
        return super().running() if self.passed or self.summary else None
