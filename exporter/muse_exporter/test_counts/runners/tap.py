"""Reads the Test Anything Protocol, and the summary of Perl's prove."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, suite_of

RESULT = r"(not )?ok(?: (\d{1,9})\b| ?$| (?=- ))(?:.*?(?<!\\)# *(?i:(skip|todo)))?"
FAILURE = r" *+not ok \d+ (?:- )?(?!.*# *(?i:todo|skip)|.*\{$)(.+?)(?: # time=.*)?$"


def outcome_of(failed: str | None, directive: str | None) -> str:
    if directive is not None and (failed or directive.lower() == "skip"):
        return SKIPPED
    return FAILED if failed else PASSED


class Tap(Reader):
    """Counts indented subtests only as their parent, except inside the braces that Vitest prints around a file."""

    runner = "tap"
    naming = Naming((FAILURE, r"#   Failed test '(.+)'$"))
    last_outcome: str | None = None

    def reset(self) -> None:
        super().reset()
        self._start_is_missing = False
        self._prove_counts = TestCounts()
        self._files_left: int | None = None

    @on(r"TAP version \d+", Certainty.SURE)
    @on(r"Bail out!")
    def _boundary(self) -> None:
        self.abandon()

    @on(r"1\.\.(\d{1,9})(?: *#.*)?$", Certainty.SURE, needs_newline=True)
    def _plan(self, total: str) -> None:
        if self.planned is not None:
            self.abandon()
        self.planned = int(total)
        self._close_if_complete()

    @on(r"( *+)(?:not )?ok \d+ - .* # time=\S+ \{$")
    def _group_opens(self, indent: str) -> None:
        if not indent and self._files_left is None:
            self._files_left, self.planned, self.in_suite = self.planned or 0, None, True

    @on(r"\}$")
    def _file_closes(self) -> None:
        if self._files_left:
            self._files_left -= 1
            if not self._files_left:
                self.close(self.as_finished())

    @on(rf"(?=(?:not )?ok 1\b){RESULT}", Certainty.SURE)
    @on(RESULT)
    def _result(self, failed: str | None, number: str | None, directive: str | None) -> None:
        if self._files_left:  # a file that is skipped or cannot be loaded has no braces
            self.count(outcome_of(failed, directive))
            self._file_closes()
            return
        if number is None and self.planned is None:
            return
        if number == "1" and self.done:
            self.abandon()
        self._start_is_missing |= not self.done and self.planned is None and number != "1"
        self.last_outcome = outcome_of(failed, directive)
        if not self._start_is_missing:
            self.count(self.last_outcome)
            self.in_suite = self.planned is not None or self.done > 1
            self._close_if_complete()

    @on(rf"    ++{RESULT}")
    def _subtest(self, failed: str | None, number: str | None, directive: str | None) -> None:
        self.last_outcome = outcome_of(failed, directive)
        if self._files_left is not None:
            self.count(self.last_outcome)

    def _close_if_complete(self) -> None:
        if self._start_is_missing:
            self.reset()
        elif self.done == self.planned:
            self.close(self.as_finished() if self.done else None)

    @on(r"\t\(less (\d{1,9}) skipped subtests?:", Certainty.SURE)
    def _prove_skipped(self, number: str) -> None:
        self._prove_counts = self._prove_counts._replace(skipped=self._prove_counts.skipped + int(number))

    @on(r"\S++ +\(Wstat: .*? Failed: (\d{1,9})\)")
    def _prove_failed(self, number: str) -> None:
        self._prove_counts = self._prove_counts._replace(failed=self._prove_counts.failed + int(number))

    @on(r"Test Summary Report$", Certainty.SURE)
    @on(r"All tests successful\.$", Certainty.SURE)
    def _prove_reports(self) -> None:
        self.in_suite = True

    @on(r"Files=\d+, Tests=(\d{1,9}),")
    def _prove_total(self, total: str) -> None:
        _, failed, skipped, *_ = self._prove_counts
        if self.last_outcome is None and self.in_suite:
            self.close(suite_of(int(total), failed, skipped))
        elif not self.done:
            self.reset()

    def running(self) -> TestCounts | None:
        """Gives no count before the first result, since a plan alone may be all that `| tail` left."""
        return super().running() if self.done else None

    def counts(self) -> TestCounts | None:
        counts = super().counts()
        return counts._replace(finished=False) if counts else None
