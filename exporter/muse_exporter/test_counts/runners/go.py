"""Reads `go test`. Without -v or -json it does not name the tests that pass, so its packages are counted."""

from muse_exporter.model.vocabulary import TestCounts, Unit
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, MultiSuiteReader, on

_OUTCOMES = {"pass": PASSED, "fail": FAILED, "skip": SKIPPED}
_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":'


class Go(MultiSuiteReader):
    """Counts subtests as tests of their own, as gotestsum does."""

    runner = "go"
    naming = Naming(
        (r" *+--- FAIL: (\S+) \(", rf'{_EVENT}"fail",(?:"Package":"[^"]*",)?"Test":"([^"]+)"'),
        places=r"FAIL[\t ]+(\S+)[\t ]+(?:[\d.]+s|\[(?:build|setup) failed\])",
    )
    _packages = TestCounts(unit=Unit.PACKAGES)
    _failure_is_unplaced = False
    """Something failed, and the line of its package has not followed."""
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
        self._failure_is_unplaced |= word == "FAIL"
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

    @on(r"FAIL[\t ]+\S+ \[(?:build|setup) failed\]", Certainty.SURE)
    def _never_ran(self) -> None:
        self._count_package("FAIL")
        self.close(TestCounts(finished=True))

    @on(r"(PASS|FAIL)$", needs_newline=True)
    def _binary_ends(self, word: str) -> None:
        """Reads the verdict of one binary. A last `FAIL` is that of the whole run."""
        self._panicked, self._failure_is_unplaced = False, word == "FAIL" and self._has_results
        self._close_package()

    @on(r"ok  [\t ]+\S+[\t ].*\[no tests to run\]")
    def _package_has_no_match(self) -> None:
        self._close_package()

    @on(r"(ok(?=  )|FAIL)[\t ]+\S+[\t ]+(?:[\d.]+s|\(cached\))", Certainty.SURE, needs_newline=True)
    @on(rf'{_EVENT}"(pass|fail)","Package":"[^"]*","Elapsed"')
    def _package_ends(self, word: str) -> None:
        self._count_package(word.upper())
        self._close_package()

    @property
    def _has_results(self) -> bool:
        return bool(self._packages.done or self.done or self.closed or self._doubtful_failures)

    def _count_package(self, word: str) -> None:
        passed, failed, *_ = self._packages
        self._packages = self._packages._replace(passed=passed + (word != "FAIL"), failed=failed + (word == "FAIL"))
        self._failure_is_unplaced = False

    def _close_package(self) -> None:
        if self._panicked:
            self.abandon()
        elif self.in_suite:
            package = self.as_finished()
            self.close(package._replace(total=None) if self._start_is_missing else package)

    def counts(self) -> TestCounts | None:
        return self._tests_or_packages(super().counts(), self._packages)

    def end(self) -> TestCounts | None:
        packages = self._packages._replace(total=self._packages.done, finished=True)
        if self._failure_is_unplaced and not packages.failed:  # its line was cut off
            packages = packages._replace(failed=1, total=None)
        return self._tests_or_packages(super().end(), packages)

    @staticmethod
    def _tests_or_packages(tests: TestCounts | None, packages: TestCounts) -> TestCounts | None:
        """The tests, unless they hide a failure, as of a package that did not build."""
        if not packages.done or (tests and (tests.failed or not packages.failed)):
            return tests
        return packages._replace(total=None) if tests and tests.total is None else packages
