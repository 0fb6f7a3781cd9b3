"""Reads RSpec's dots and its summary."""

from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import (
    FAILED,
    PASSED,
    SKIPPED,
    Certainty,
    Reader,
    finished_suite,
    on,
    parse_summary,
)

_MARKS = {".": PASSED, "F": FAILED, "*": SKIPPED}
_OUTCOMES = {"failure": FAILED, "failures": FAILED, "pending": SKIPPED}


class RSpec(Reader):
    runner = "rspec"
    naming = Naming((r"rspec \S+ # (.+)",), places=r"rspec '?\./([^\s:\[]+)")

    def reset(self) -> None:
        super().reset()
        self._reporting = False

    @on(r"(?=F*[.*])([.F*]++)$")
    def _dots(self, marks: str) -> None:
        if self.expected and not self._reporting and (self.closed is None or len(marks) > 3):
            self.count_marks(marks, _MARKS)
            self.in_suite = True

    @on(r"Pending: |Failures:$")
    def _report(self) -> None:
        self._reporting = True

    @on(
        r"(\d{1,9}) examples?(, \d+ failures?(?:, \d+ pending)?)(?:, (\d{1,9}) error.*)?$",
        Certainty.SURE,
        needs_newline=True,
    )
    def _summary(self, examples: str, details: str, errors_outside: str | None) -> None:
        _, failed, skipped, *_ = parse_summary(details, _OUTCOMES)
        self.close(finished_suite(max(int(examples) - failed - skipped, 0), failed + int(errors_outside or 0), skipped))
