"""Reads `go test` with -v or -json. Without them it does not name the tests that pass, so there is no count."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, MultiSuiteReader, on

_OUTCOMES = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":'


class Go(MultiSuiteReader):
    """Counts subtests as tests of their own, as gotestsum does."""

    runner = "go"
    _saw_a_start = _is_verbose = False
    _doubtful_failures = 0
    """Failures alone are what go prints without -v. With the starts filtered out, a later pass shows otherwise."""

    def reset(self) -> None:
        super().reset()
        self._start_is_missing = self._panicked = False

    @on(r"=== RUN ", Certainty.SURE)
    @on(rf'{_EVENT}"run"', Certainty.SURE)
    def _test_starts(self) -> None:
        self.in_suite = self._saw_a_start = True
        self._doubtful_failures = 0

    @on(r" *+--- (PASS|FAIL|SKIP): \S+ \(", Certainty.SURE)
    def _result(self, word: str) -> None:
        if self.in_suite or word != "FAIL" or (self._is_verbose and not self._saw_a_start):
            self.count(FAILED, self._doubtful_failures)
            self._is_verbose, self._doubtful_failures = True, 0
            self._event(word)
        else:
            self._doubtful_failures += 1

    @on(rf'{_EVENT}"(pass|fail|skip)",(?:"Package":"[^"]*",)?"Test":', Certainty.SURE)
    def _event(self, word: str) -> None:
        self._start_is_missing |= not self._saw_a_start
        self.count(_OUTCOMES[word.lower()])
        self.in_suite = True

    @on(r"panic: |fatal error: |signal: ")
    @on(rf'{_EVENT}"output",.*?"Output":"(?:panic|fatal error|signal): ')
    def _panic(self) -> None:
        self._panicked = self.in_suite

    @on(r"FAIL\t\S+ \[(?:build|setup) failed\]")
    def _never_ran(self) -> None:
        self.close(TestCounts(finished=True))

    @on(r"PASS$|FAIL$", needs_newline=True)
    def _binary_ends(self) -> None:
        self._panicked = False
        self._package_ends()

    @on(r"(?:ok  |FAIL)\t")
    @on(rf'{_EVENT}"(?:pass|fail)","Package":"[^"]*","Elapsed"')
    def _package_ends(self) -> None:
        if self._panicked:
            self.abandon()
        elif self.in_suite:
            package = self.as_finished()
            self.close(package._replace(total=None) if self._start_is_missing else package)
