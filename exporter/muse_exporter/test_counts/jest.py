"""Jest."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Reader, Sign, on, parse_summary

_OUTCOMES = {"passed": PASSED, "failed": FAILED, "skipped": SKIPPED, "todo": SKIPPED}
_MARKS = {"✓": PASSED, "√": PASSED, "✕": FAILED, "×": FAILED, "○": SKIPPED, "✎": SKIPPED}  # noqa: RUF001


class Jest(Reader):
    """On a terminal Jest redraws its summary as it goes, so each replaces the last until the run is over."""

    runner = "jest"

    def reset(self) -> None:
        super().reset()
        self._all_files_ran: bool | None = None
        self._lone_summary: TestCounts | None = None

    @on(r" ?(?:PASS|FAIL) {1,2}(?:[\w-]+ +)?\S+\.[cm]?[jt]sx?(?: \(.*\))?$", Sign.SURE, needs_newline=True)
    def _file(self) -> None:
        if self.summary is not None and self.summary.finished:
            self.abandon()
        self.busy = True

    @on(rf"  ++([{''.join(_MARKS)}]) ")
    def _test(self, mark: str) -> None:
        if self.busy:
            self.count(_MARKS[mark])

    @on(r"Test Suites: (?:\d+ [a-z]+, )*(\d+ of )?\d+ total", Sign.SURE)
    def _files(self, some: str | None) -> None:
        self._all_files_ran = some is None

    @on(r"Tests: ++((?:\d+ [a-z]+, )*)\d+ total", Sign.LIKELY)
    def _tests(self, text: str) -> None:
        suite = parse_summary(text, _OUTCOMES)
        if self._all_files_ran is not None:
            self.summary = suite if self._all_files_ran else suite._replace(total=None, finished=False)
            self.busy = False
        elif not self.busy:
            self._lone_summary = suite

    @on(r"Ran all test suites")
    def _over(self) -> None:
        self.summary = self.summary or self._lone_summary
        self.abandon()

    def end(self) -> TestCounts | None:
        # All that `| grep Tests:` leaves. Until the end it may as well be some other runner's test speaking.
        if not self.busy:
            self.summary = self.summary or self._lone_summary
        return super().end()
