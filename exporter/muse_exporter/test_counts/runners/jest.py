"""Reads Jest's list of tests and its summary."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, parse_summary

_OUTCOMES = {"passed": PASSED, "failed": FAILED, "skipped": SKIPPED, "todo": SKIPPED}
_MARKS = {"✓": PASSED, "√": PASSED, "✕": FAILED, "×": FAILED, "○": SKIPPED, "✎": SKIPPED}  # noqa: RUF001


class Jest(Reader):
    """Lets each summary replace the last until the run is over, since Jest redraws it on a terminal."""

    runner = "jest"
    naming = Naming(
        (r"  ● (?!Console$)(.+)", r"  ++[✕×] (.+?)(?: \(\d+ m?s\))?$"),  # noqa: RUF001
        places=r" ?FAIL {1,2}(?:[\w-]+ +)?(\S+\.[cm]?[jt]sx?)(?: \(.*\))?$",
    )

    def reset(self) -> None:
        super().reset()
        self._all_files_ran: bool | None = None
        self._lone_summary: TestCounts | None = None

    @on(r" ?(?:PASS|FAIL) {1,2}(?:[\w-]+ +)?\S+\.[cm]?[jt]sx?(?: \(.*\))?$", Certainty.SURE, needs_newline=True)
    def _file(self) -> None:
        if self.summary is not None and self.summary.finished:
            self.abandon()
        self.in_suite = True

    @on(rf"  ++([{''.join(_MARKS)}]) ")
    def _test(self, mark: str) -> None:
        if self.in_suite:
            self.count(_MARKS[mark])

    @on(r"Test Suites: (?:\d+ [a-z]+, )*(\d+ of )?\d+ total", Certainty.SURE)
    def _files(self, some: str | None) -> None:
        self._all_files_ran = some is None

    @on(r"Tests: ++((?:\d+ [a-z]+, )*)\d+ total", Certainty.LIKELY)
    def _tests(self, text: str) -> None:
        suite = parse_summary(text, _OUTCOMES)
        if self._all_files_ran is not None:
            self.summary = suite if self._all_files_ran else suite._replace(total=None, finished=False)
            self.in_suite = False
        elif not self.in_suite:
            self._lone_summary = suite

    @on(r"Ran all test suites")
    def _run_ends(self) -> None:
        self.summary = self.summary or self._lone_summary
        self.abandon()

    def end(self) -> TestCounts | None:
        # All that `| grep Tests:` leaves. Until the end it may as well be the output of some other runner's test.
        if not self.in_suite:
            self.summary = self.summary or self._lone_summary
        return super().end()
