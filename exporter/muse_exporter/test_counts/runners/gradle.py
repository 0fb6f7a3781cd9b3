"""Reads Gradle, which gives counts only where a test fails, or where the build logs passed tests."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, SKIPPED, Certainty, MultiSuiteReader, on, parse_summary, suite_of


class Gradle(MultiSuiteReader):
    runner = "gradle"
    naming = Naming((r"([\w.$]++ > .*) FAILED$",))

    @on(r"[\w.$]++ > .* (PASSED|FAILED|SKIPPED)$", Certainty.SURE)
    @on(r"\w[^>\n]*+> .* (PASSED|FAILED|SKIPPED)$")
    def _result(self, word: str) -> None:
        self.count(word.lower())
        self.in_suite = True

    @on(r"(\d{1,9}) tests? completed((?:, \d+ [a-z]+)+)$", Certainty.SURE, needs_newline=True)
    def _summary(self, tests: str, details: str) -> None:
        _, failed, skipped, *_ = parse_summary(details, {"failed": FAILED, "skipped": SKIPPED})
        task = suite_of(int(tests), failed, skipped)
        # The list also covers the tasks before this one, which passed and so printed no summary.
        self.close(self.as_finished() if self.done > task.done else task)

    @on(r"BUILD (?:SUCCESSFUL|FAILED)")
    def _build_ends(self) -> None:
        self.close(self.as_finished() if self.passed else None)

    def running(self) -> TestCounts | None:
        """Gives no count until a test passes, since by default only failures are listed."""
        return super().running() if self.passed else None
