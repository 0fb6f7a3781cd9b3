"""Reads cargo-nextest, which calls both ignored and filtered tests skipped."""

from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, parse_summary, with_total

_OUTCOMES = {"passed": PASSED, "failed": FAILED, "exec": FAILED, "timed": FAILED, "skipped": SKIPPED}


class Nextest(Reader):
    runner = "nextest"
    naming = Naming(
        (r" *+(?:TRY \d+ (?=.*\( *\d))?(?:FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[ *[\d.]+s\] (?:\( *\d+/\d+\) )?(.+)",)
    )

    @on(
        r" ++Starting (\d{1,9}) tests? across \d+ binar\w+(?: \((\d{1,9})(?: tests?)? )?",
        Certainty.SURE,
        needs_newline=True,
    )
    def _starting(self, tests: str, skipped: str | None) -> None:
        self.abandon()
        self.skipped = int(skipped or 0)
        self.planned, self.in_suite = int(tests) + self.skipped, True

    @on(r" *+(TRY \d+ )?(PASS|LEAK|FAIL|XFAIL|TIMEOUT|TMT|ABORT|SIG[A-Z]+|LEAK-FAIL) \[ *[\d.]+s\] (\( *\d)?")
    def _result(self, attempt: str | None, word: str, position: str | None) -> None:
        passed = word in ("PASS", "LEAK")
        # Only a test's last attempt is numbered.
        if self.in_suite and (passed or position or not attempt):
            self.count(PASSED if passed else FAILED)

    @on(r" ++Summary \[ *[\d.]+s\] \d+(?:/(\d{1,9}))? tests? run: (.* skipped)", Certainty.SURE)
    def _summary(self, planned: str | None, text: str) -> None:
        suite = parse_summary(text, _OUTCOMES)
        self.close(with_total(suite, int(planned or 0) + suite.skipped))
