"""go test, with -v or -json. Without them it does not name the tests that pass, so there is no count."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, BatchReader, Sign, on, whole

_OUTCOMES = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":'


class Go(BatchReader):
    """Subtests count as tests of their own, as they do in gotestsum."""

    runner = "go"
    _saw_a_start = _is_verbose = False
    _doubtful_failures = 0
    """Failures alone are what go prints without -v. With the starts filtered out, a later pass shows otherwise."""

    def reset(self) -> None:
        super().reset()
        self._lost_its_head = self._panicked = False

    @on(r"=== RUN ", Sign.SURE)
    @on(rf'{_EVENT}"run"', Sign.SURE)
    def _test_starts(self) -> None:
        self.busy = self._saw_a_start = True
        self._doubtful_failures = 0

    @on(r" *+--- (PASS|FAIL|SKIP): \S+ \(", Sign.SURE)
    def _result(self, word: str) -> None:
        if self.busy or word != "FAIL" or (self._is_verbose and not self._saw_a_start):
            self.count(FAILED, self._doubtful_failures)
            self._is_verbose, self._doubtful_failures = True, 0
            self._event(word)
        else:
            self._doubtful_failures += 1

    @on(rf'{_EVENT}"(pass|fail|skip)",(?:"Package":"[^"]*",)?"Test":', Sign.SURE)
    def _event(self, word: str) -> None:
        self._lost_its_head |= not self._saw_a_start
        self.count(_OUTCOMES[word.lower()])
        self.busy = True

    @on(r"panic: |fatal error: |signal: ")
    @on(rf'{_EVENT}"output",.*?"Output":"(?:panic|fatal error|signal): ')
    def _panic(self) -> None:
        self._panicked = self.busy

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
        elif self.busy:
            package = whole(self.passed, self.failed, self.skipped)
            self.close(package._replace(total=None) if self._lost_its_head else package)
