"""Reads Maven's Surefire and Failsafe, which report class by class and sum up each module."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import Certainty, MultiSuiteReader, on, suite_of

_TALLY = r"(?:\[[A-Z]+\] )?Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})"


def _tally(numbers: tuple[str, ...]) -> TestCounts:
    run, failures, errors, skipped = map(int, numbers)
    return suite_of(run, failures + errors, skipped)


class Surefire(MultiSuiteReader):
    runner = "surefire"
    naming = Naming(
        (
            r"(?:\[ERROR\] )?(?!Tests run)(\S+)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!",
            r"\[ERROR\]   (\w+\.\w+)[: >]",
        )
    )

    @on(r"(?:\[INFO\] )? T E S T S$", Certainty.SURE)
    def _module_begins(self) -> None:
        self.in_suite = True

    @on(rf"{_TALLY}, Time elapsed", Certainty.SURE)
    def _class(self, *numbers: str) -> None:
        self.count_all(_tally(numbers))
        self.in_suite = True

    @on(rf"{_TALLY}(?:, Flakes: \d+)?$", Certainty.SURE, needs_newline=True)
    def _module(self, *numbers: str) -> None:
        self.close(_tally(numbers))
