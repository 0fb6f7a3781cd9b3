"""Gradle. It gives counts only where a test fails, or where the build logs passed tests."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import FAILED, SKIPPED, BatchReader, Sign, on, parse_summary, whole


class Gradle(BatchReader):
    runner = "gradle"

    @on(r"[\w.$]++ > .* (PASSED|FAILED|SKIPPED)$", Sign.SURE)
    @on(r"\w[^>\n]*+> .* (PASSED|FAILED|SKIPPED)$")
    def _result(self, word: str) -> None:
        self.count(word.lower())
        self.busy = True

    @on(r"(\d{1,9}) tests? completed((?:, \d+ [a-z]+)+)$", Sign.SURE, needs_newline=True)
    def _summary(self, tests: str, details: str) -> None:
        _, failed, skipped, *_ = parse_summary(details, {"failed": FAILED, "skipped": SKIPPED})
        task = whole(max(int(tests) - failed - skipped, 0), failed, skipped)
        # The list also covers the tasks before this one, which passed and so printed no summary.
        self.close(whole(self.passed, self.failed, self.skipped) if self.done > task.done else task)

    @on(r"BUILD (?:SUCCESSFUL|FAILED)")
    def _build_ends(self) -> None:
        self.close(whole(self.passed, self.failed, self.skipped) if self.passed else None)

    def running(self) -> TestCounts | None:
        """By default only failures are listed, and those alone would read as a suite in which nothing passes."""
        return super().running() if self.passed else None
