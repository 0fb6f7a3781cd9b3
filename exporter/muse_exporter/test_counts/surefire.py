"""Maven's Surefire and Failsafe, which report class by class and sum up each module."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import BatchReader, Sign, on, whole

_TALLY = r"(?:\[[A-Z]+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"


def _tally(numbers: tuple[str, ...]) -> TestCounts:
    run, failures, errors, skipped = map(int, numbers)
    return whole(max(run - failures - errors - skipped, 0), failures + errors, skipped)


class Surefire(BatchReader):
    runner = "surefire"

    @on(r"(?:\[INFO\] )? T E S T S$", Sign.SURE)
    def _module_begins(self) -> None:
        self.busy = True

    @on(rf"{_TALLY}, Time elapsed", Sign.SURE)
    def _class(self, *numbers: str) -> None:
        tally = _tally(numbers)
        self.passed += tally.passed
        self.failed += tally.failed
        self.skipped += tally.skipped
        self.busy = True

    @on(rf"{_TALLY}(?:, Flakes: \d+)?$", Sign.SURE, needs_newline=True)
    def _module(self, *numbers: str) -> None:
        self.close(_tally(numbers))
