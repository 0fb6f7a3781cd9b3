"""Reads CMake's CTest."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, finished_suite, on, with_total


class CTest(Reader):
    runner = "ctest"
    naming = Naming(
        (
            r"\t *\d+ - (.+?) \((?!Skipped|Disabled)",
            r" *+\d+/\d+ Test +#\d+: (.+?) \.*\*\*\*(?!Skipped|Not Run \(Disabled)",
        )
    )

    def reset(self) -> None:
        super().reset()
        self._disabled = 0
        self._saw_every_result = False

    @on(r"Test project \S", Certainty.SURE)
    def _begins(self) -> None:
        if not self.in_suite:
            self.abandon()

    @on(r" *+\d+/(\d{1,9}) Test +#\d+: .*?(?:  Passed|\*\*\*(.{1,80}?) +[\d.]+ sec)", Certainty.SURE)
    def _result(self, total: str, problem: str | None) -> None:
        if self.summary is not None:
            self.abandon()
        disabled = problem == "Not Run (Disabled)"
        self.count(PASSED if problem is None else SKIPPED if disabled or problem == "Skipped" else FAILED)
        self._disabled += disabled
        self.planned, self.in_suite = int(total), True

    @on(r"\d+% tests passed(?:, (\d{1,9}) tests failed)? out of (\d{1,9})$", Certainty.SURE, needs_newline=True)
    def _summary(self, failures: str | None, tests: str) -> None:
        """Reads the summary, which counts skipped tests as passed and leaves out disabled ones."""
        if self.summary is not None:
            self.abandon()
        failed, done = int(failures or 0), int(tests) + self._disabled
        self._saw_every_result = self.done == done
        skipped = self.skipped if self._saw_every_result else 0
        passed = max((done if self._saw_every_result else int(tests)) - failed - skipped, 0)
        self.summary = TestCounts(passed, failed, skipped, max(self.planned or 0, passed + failed + skipped), True)
        self.in_suite = False

    @on(r"\t *\d+ - .* \((Skipped|Disabled)\)")
    def _did_not_run(self, reason: str) -> None:
        if self.summary is not None and not self._saw_every_result:
            passed, failed, skipped, *_ = self.summary
            suite = finished_suite(max(passed - (reason == "Skipped"), 0), failed, skipped + 1)
            self.summary = with_total(suite, self.planned)
