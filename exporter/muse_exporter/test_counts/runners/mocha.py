"""Reads Mocha's spec and dot reporters."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, finished_suite, on

_DOTS = {".": PASSED, "․": PASSED, "!": FAILED, ",": SKIPPED}  # noqa: RUF001


class Mocha(Reader):
    runner = "mocha"
    naming = Naming((r"    ++\d{1,9}\) (.*[^:\n])$", r"(?:  \d{1,9}\) |       ++)(.+):$"))

    @on(r"  ++✔ ", Certainty.LIKELY)
    @on(r"  ++[✓√] ")
    def _passed(self) -> None:
        if self.summary is not None:
            self.abandon()
        self.passed += 1
        self.in_suite = self.expected

    @on(r"  ++(\d{1,9})\) ", Certainty.LIKELY)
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

    @on(r" {0,2}(\d{1,9}) passing \(\d+[a-z]+\)", Certainty.SURE)
    def _all_passing(self, number: str) -> None:
        if self.summary is not None:
            self.abandon()
        if self.passed != int(number):
            self.failed = self.skipped = 0
        # The lines for pending and failing tests follow only if there are any. The list of tests tells whether.
        listed = self.passed == int(number) > 0 and not (self.failed or self.skipped)
        self.summary = (
            finished_suite(int(number), 0, 0) if listed else TestCounts(int(number), self.failed, self.skipped)
        )
        self.in_suite = False

    @on(r" {0,2}(\d{1,9}) pending$")
    def _all_pending(self, number: str) -> None:
        if self.summary is not None:
            passed, skipped = self.summary.passed, int(number)
            listed = self.passed == passed > 0 and not self.failed
            self.summary = finished_suite(passed, 0, skipped) if listed else TestCounts(passed, self.failed, skipped)

    @on(r" {0,2}(\d{1,9}) failing$")
    def _all_failing(self, number: str) -> None:
        if self.summary is not None:
            self.summary = finished_suite(self.summary.passed, int(number), self.summary.skipped)

    def running(self) -> TestCounts | None:
        """Gives no count until a test passes, since numbered lines and dashes alone could be any list."""
        return super().running() if self.passed or self.summary else None
