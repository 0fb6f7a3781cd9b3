"""Python's unittest, and Django's test command."""

import re

from muse_exporter.test_counts.reader import (
    FAILED,
    PASSED,
    SKIPPED,
    Reader,
    Sign,
    on,
    whole,
)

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

    def reset(self) -> None:
        super().reset()
        self._awaits_result = self._verbose = self._reporting = False
        self._ran: int | None = None

    @on(r"\S*python[\d.]* -m unittest\b", Sign.LIKELY)
    def _echoed_by_make(self) -> None:
        self.expected = True

    @on(r"Found (\d{1,9}) test\(s\)\.", Sign.SURE)
    def _found(self, total: str) -> None:
        self.planned, self.busy = int(total), True

    @on(r"([.FEsxu]++)$")
    def _dots(self, marks: str) -> None:
        begins = self.expected and (self.closed is None or len(marks) > 3)
        if (self.busy or begins) and not (self._verbose or self._reporting or self._ran is not None):
            self.count_marks(marks, _MARKS)
            self.busy = True

    @on(r"((?:[FEsxu]*+\.)++)(?=\S)(?![FEsxu]*$)")
    def _dots_before_output(self, marks: str) -> None:
        """What a test logs follows on the same line. A letter after the last dot may be the start of that."""
        if self.busy or self.closed is None:
            self._dots(marks)

    @on(rf"{_NAME} \.\.\. {_WORD}?", Sign.SURE)
    @on(rf"{_NAME}$()", Sign.LIKELY)
    def _test(self, word: str | None) -> None:
        if not self._reporting:
            self.busy |= bool(word)
            self._verbose = self._awaits_result = True
            self._result(word)

    @on(rf"(?:.*? \.\.\. )?{_WORD}")
    def _result(self, word: str | None) -> None:
        """After a docstring or a test's own output, the result stands on a later line than the name."""
        if word and self._awaits_result:
            self.count(_WORDS[word])
            self._awaits_result = False

    @on(r"={70}$")
    def _failure_report(self) -> None:
        self._reporting = self.busy

    @on(r"Ran (\d{1,9}) tests? in [\d.]+s", Sign.SURE)
    def _ran_tests(self, number: str) -> None:
        self._ran = int(number)
        self.busy = True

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
        suite = whole(max(ran - failed - skipped, 0), failed, skipped)
        self.close(suite._replace(total=max(self.planned or 0, suite.done)))
