"""pytest, with or without xdist."""

from muse_exporter.commands.counters.reader import FAILED, PASSED, SKIPPED, Reader, Sign, on, parse_summary
from muse_exporter.vocabulary import TestCounts

_MARKS = {".": PASSED, "X": PASSED, "F": FAILED, "E": FAILED, "s": SKIPPED, "x": SKIPPED}
_OUTCOMES = {
    "passed": PASSED,
    "xpassed": PASSED,
    "xpass": PASSED,
    "failed": FAILED,
    "error": FAILED,
    "errors": FAILED,
    "skipped": SKIPPED,
    "xfailed": SKIPPED,
    "xfail": SKIPPED,
}
_FILE = r"(\S++(?<=\.py) |\S+\.(?:txt|rst|md|feature|ya?ml|ipynb) )"
_DOTS = r"([.FEsxXRuy,-]++)"
_WORD = r"(PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)"
_REASON = r"(?: \(.{0,300}\))?"
_PROGRESS = r"\[ *(?:\d+%|\d+/(\d{1,9}))\]"
_KINDS = "passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests [a-z]+"


class Pytest(Reader):
    runner = "pytest"

    def reset(self) -> None:
        super().reset()
        self._verbose = False
        self._awaits_file = False
        """The last row of dots did not fill its line, so the next begins with a file's name."""
        self._reporting = False
        self._in_captured_output = False
        self._nested_sessions = 0
        self._doubtful_summary: TestCounts | None = None
        self._stopped_early = self._interrupted = False

    @on(r"=+ test session starts =+$", Sign.SURE)
    def _session_starts(self) -> None:
        if self._in_captured_output:
            self._nested_sessions += 1
            return
        if self.busy:
            self.abandon()
        self.reset()
        self.busy = True

    @on(r"cachedir: ")
    def _verbose_header(self) -> None:
        self._verbose = self.busy

    @on(r"(?:collecting \.\.\. )?collected (\d{1,9}) items?((?: / \d{1,9} [a-z]+)*) *$", Sign.SURE, needs_newline=True)
    def _collected(self, items: str, details: str) -> None:
        if not self._reporting:
            deselected = parse_summary(details, {"deselected": SKIPPED}).skipped
            self.planned = max(int(items) - deselected, 0)
            self.busy = self._awaits_file = True

    @on(r"\d+ workers? \[(\d{1,9}) items?\]", Sign.SURE)
    @on(r"gw0 \[(\d{1,9})\]")
    def _distributed(self, items: str) -> None:
        if not self._reporting:
            self.planned, self.busy, self._awaits_file = int(items), True, False

    @on(rf"{_FILE}?{_DOTS}( +){_PROGRESS}", Sign.SURE)
    def _row(self, file: str | None, marks: str, padding: str, total: str | None) -> None:
        if not self._reporting:
            self.count_marks(marks, _MARKS)
            self._progressed(total)
            self._awaits_file = len(padding) > 1

    @on(rf"{_FILE}?{_DOTS} *(?:\[[ \d/%]*|[\d.]+[mu]?s)?$")
    def _open_row(self, file: str | None, marks: str) -> None:
        if self._reporting or self._verbose or (self._awaits_file and not file):
            return
        if self.busy or file or (self.expected and (self.closed is None or len(marks) > 3)):
            self.count_marks(marks, _MARKS)

    @on(rf"[^\s:]++::.*? {_WORD}{_REASON} *{_PROGRESS}", Sign.SURE)
    @on(rf"\[gw\d+\] (?=(?:\[[ \d%/]+\] )?{_WORD} )(?:{_PROGRESS})?", Sign.SURE)
    @on(rf"(?:[^\s:]++::.*? )?{_WORD}{_REASON} *(?:{_PROGRESS}|\[[ \d/%]*|[\d.]+[mu]?s)?$")
    def _result(self, word: str, total: str | None) -> None:
        if not self._reporting:
            self.count(_OUTCOMES[word.lower()])
            self._verbose = True
            self._progressed(total)

    def _progressed(self, total: str | None) -> None:
        self.busy = True
        if total is not None:
            self.planned = int(total)

    @on(r"=+ (?:FAILURES|ERRORS|PASSES|XFAILURES|XPASSES|warnings summary|short test summary info) =+$", Sign.SURE)
    def _report_section(self) -> None:
        if not self._nested_sessions:
            self.busy = self._reporting = True
            self._in_captured_output = False

    @on(r"-+ Captured [a-z]+ (?:setup|call|teardown) -+$", Sign.SURE)
    def _captured_output(self) -> None:
        self.busy = self._reporting = self._in_captured_output = True

    @on(r"!+ (KeyboardInterrupt|stopping after|Interrupted|xdist\.|_pytest\.outcomes\.Exit)", Sign.SURE)
    def _stopped(self, cause: str) -> None:
        if not self._nested_sessions:
            self.busy = self._reporting = self._stopped_early = True
            self._interrupted = cause == "KeyboardInterrupt"

    @on(rf"(?:=+ )?(no tests ran|\d+ (?:{_KINDS})(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \(.*| =*)?$", Sign.SURE)
    def _summary(self, text: str) -> None:
        suite = parse_summary(text, _OUTCOMES)
        if self._nested_sessions:
            self._nested_sessions -= 1
        elif self._is_credible(suite):
            self._finish(suite)
            return
        self._doubtful_summary = suite

    def _is_credible(self, suite: TestCounts) -> bool:
        """Tests can print anything, so a summary must fit the results seen so far."""
        if self._in_captured_output:
            return suite[:3] == (self.passed, self.failed, self.skipped)
        if self._reporting or not self.busy:
            return True
        return suite.failed >= self.failed and suite.done >= (self.planned or self.done)

    def _finish(self, suite: TestCounts) -> None:
        if self.planned is not None:
            suite = suite._replace(total=max(self.planned, suite.done))
        elif self._stopped_early:
            suite = suite._replace(total=None)
        self.close(suite._replace(finished=not self._interrupted))

    def abandon(self) -> None:
        last = self._doubtful_summary
        if last is not None and last.done >= self.done and last.failed >= self.failed:
            self._finish(last)
        else:
            super().abandon()
