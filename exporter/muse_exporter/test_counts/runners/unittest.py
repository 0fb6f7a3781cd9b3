"""Reads Python's unittest, and Django's test command."""

import re

from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, suite_of, with_total

_MARKS = {".": PASSED, "F": FAILED, "E": FAILED, "u": FAILED, "s": SKIPPED, "x": SKIPPED}
_WORDS = {
    "ok": PASSED,
    "FAIL": FAILED,
    "ERROR": FAILED,
    "unexpected success": FAILED,
    "skipped": SKIPPED,
    "expected failure": SKIPPED,
}
_WORD = r"(ok$|FAIL$|ERROR$|skipped|expected failure|unexpected success)"
_NAME = r"\w++ \([\w.]++\)"


class Unittest(Reader):
    runner = "unittest"
    naming = Naming((r"(?:FAIL|ERROR): \w+ \(([\w.]+\.test\w*)\)", r"(?:FAIL|ERROR): (\w+ \([\w.]+\))"))

    def reset(self) -> None:
        super().reset()
        self._awaits_result = self._verbose = self._reporting = False
        self._ran: int | None = None

    @on(r"\S*python[\d.]* -m unittest\b", Certainty.LIKELY)
    def _echoed_by_make(self) -> None:
        self.expected = True

    @on(r"Found (\d{1,9}) test\(s\)\.", Certainty.SURE)
    def _found(self, total: str) -> None:
        self.planned, self.in_suite = int(total), True

    @on(r"([.FEsxu]++)$")
    def _dots(self, marks: str) -> None:
        begins = self.expected and (self.closed is None or len(marks) > 3)
        if (self.in_suite or begins) and not (self._verbose or self._reporting or self._ran is not None):
            self.count_marks(marks, _MARKS)
            self.in_suite = True

    @on(r"((?:[FEsxu]*+\.)++)(?=\S)(?![FEsxu]*$)")
    def _dots_before_output(self, marks: str) -> None:
        """Counts dots that a test's own output follows. A letter after the last dot may be the start of that."""
        if self.in_suite or self.closed is None:
            self._dots(marks)

    @on(rf"{_NAME} \.\.\. {_WORD}?", Certainty.SURE)
    @on(rf"{_NAME}$()", Certainty.LIKELY)
    def _test(self, word: str | None) -> None:
        if not self._reporting:
            self.in_suite |= bool(word)
            self._verbose = self._awaits_result = True
            self._result(word)

    @on(rf"(?:.*? \.\.\. )?{_WORD}")
    def _result(self, word: str | None) -> None:
        """Counts the last named test, whose result may come lines later, after a docstring or its own output."""
        if word and self._awaits_result:
            self.count(_WORDS[word])
            self._awaits_result = False

    @on(r"={70}$")
    def _failure_report(self) -> None:
        self._reporting = self.in_suite

    @on(r"Ran (\d{1,9}) tests? in [\d.]+s", Certainty.SURE)
    def _ran_tests(self, number: str) -> None:
        self._ran = int(number)
        self.in_suite = True

    @on(r"(OK|NO TESTS RAN)()$", needs_newline=True)
    @on(r"(OK|FAILED|NO TESTS RAN) \((.*)\)$")
    def _verdict(self, verdict: str, details: str) -> None:
        ran, self._ran = self._ran, None
        if ran is None or (self._reporting and self.failed and verdict != "FAILED"):
            return
        found = {name: int(number) for name, number in re.findall(r"(?:^|, )([a-z ]+)=(\d{1,9})", details)}
        failed = sum(found.get(name, 0) for name in ("failures", "errors", "unexpected successes"))
        skipped = sum(found.get(name, 0) for name in ("skipped", "expected failures"))
        # Each failed subtest is a failure, so there may be more of them than tests.
        self.close(with_total(suite_of(ran, failed, skipped), self.planned))
