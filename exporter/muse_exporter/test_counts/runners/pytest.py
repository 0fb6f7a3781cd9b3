"""Reads pytest, with or without xdist and sugar."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, parse_summary, with_total

_MARKS = {".": PASSED, "X": PASSED, "F": FAILED, "E": FAILED, "s": SKIPPED, "x": SKIPPED}
_SUGAR_MARKS = {"✓": PASSED, "X": PASSED, "⨯": FAILED, "ₓ": FAILED, "s": SKIPPED, "x": SKIPPED}  # noqa: RUF001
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
_REASON = r"(?: \(.{0,200}\))?"
_OPEN_END = r"(?:\[[ \d/%]*|\d[\d.]*+[mu]?s?)?$"
_PROGRESS = r"\[ *(\d{1,3}%|\d{1,9}/\d{1,9})\]"
_KINDS = "passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests [a-z]+"


class Pytest(Reader):
    runner = "pytest"
    naming = Naming(
        (
            r"(?:\[gw\d+\] (?:\[[ \d%/]+\] )?)?(?:FAILED|ERROR) ([^\s:]+\.py(?:::.{1,1000}?)?)(?: - | *+$)",
            r"([^\s:]++::.+?) (?:FAILED|ERROR)\b",
            r"_{3,} (?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _{3,}$",
        )
    )

    def reset(self) -> None:
        super().reset()
        self._verbose = self._uses_sugar = False
        self._awaits_file = False
        """The last row of dots did not fill its line, so the next begins with a file's name."""
        self._first_row: tuple[int, int] | None = None
        """The results up to the first percentage, and that percentage."""
        self._reached_the_end = False
        self._reporting = self._summary_is_next = False
        self._in_captured_output = False
        self._nested_sessions = 0
        self._doubtful_summary: TestCounts | None = None
        self._stopped_early = self._interrupted = False

    @on(r"(?:\S*python[\d.]* -m |uv run |poetry run |\S*/)?pytest(?: |$)", Certainty.LIKELY, needs_newline=True)
    def _echoed_by_make(self) -> None:
        self.expected = True

    @on(r"=+ test session starts =+$", Certainty.SURE)
    def _session_starts(self) -> None:
        if self._in_captured_output:
            self._nested_sessions += 1
            return
        if self.in_suite or self.summary:
            self.abandon()
        self.reset()
        self.in_suite = True

    @on(r"cachedir: ")
    def _verbose_header(self) -> None:
        self._verbose = self.in_suite

    @on(
        r"(?:collecting \.\.\. )?collected (\d{1,9}) items?((?: / \d{1,9} [a-z]+)*) *$",
        Certainty.SURE,
        needs_newline=True,
    )
    def _collected(self, items: str, details: str) -> None:
        if not self._reporting:
            deselected = parse_summary(details, {"deselected": SKIPPED}).skipped
            self.planned = max(int(items) - deselected, 0)
            self.in_suite = self._awaits_file = True

    @on(r"\d+ workers? \[(\d{1,9}) items?\]", Certainty.SURE)
    @on(r"gw0 \[(\d{1,9})\]")
    def _distributed(self, items: str) -> None:
        if not self._reporting:
            self.planned, self.in_suite, self._awaits_file = int(items), True, False

    @on(rf"{_FILE}?{_DOTS}( +){_PROGRESS}", Certainty.SURE)
    def _row(self, file: str | None, marks: str, padding: str, progress: str) -> None:
        self._close_summarised()
        if not self._reporting:
            self.count_marks(marks, _MARKS)
            self._progressed(progress)
            self._awaits_file = len(padding) > 1

    @on(rf"{_FILE}?{_DOTS} *+{_OPEN_END}")
    def _open_row(self, file: str | None, marks: str) -> None:
        if self.summary or self._reporting or self._verbose or (self._awaits_file and not file):
            return
        # A lone letter may be the start of a word.
        plausible = (len(marks) > 1 or marks == ".") if self.closed is None else len(marks) > 3
        if self.in_suite or file or (self.expected and plausible):
            self.count_marks(marks, _MARKS)

    @on(rf"[^\s:]++::.*? {_WORD}{_REASON} *{_PROGRESS}", Certainty.SURE)
    @on(rf"\[gw\d+\] (?=(?:\[[ \d%/]+\] )?{_WORD} )(?:{_PROGRESS})?", Certainty.SURE)
    @on(rf"(?:[^\s:]++::.*? )?{_WORD}(?:{_REASON} *+{_PROGRESS}| \(| *+{_OPEN_END})")
    def _result(self, word: str, progress: str | None) -> None:
        self._close_summarised()
        if not self._reporting:
            self.count(_OUTCOMES[word.lower()])
            self._verbose = True
            self._progressed(progress)

    def _progressed(self, progress: str | None) -> None:
        self.in_suite, self._doubtful_summary = True, None
        if progress is not None and "/" in progress:
            self.planned = int(progress.partition("/")[2])
        elif progress is not None:
            self._first_row = self._first_row or (self.done, int(progress[:-1]))
            self._reached_the_end = progress == "100%"

    # pytest-sugar redraws its row after each test.
    @on(rf" \S.*?([{''.join(_SUGAR_MARKS)}]) ++\d{{1,3}}% ")
    def _sugar_row(self, latest_mark: str) -> None:
        if self._uses_sugar:
            self.count(_SUGAR_MARKS[latest_mark])

    @on(r"Test session starts \(.*pytest-sugar", Certainty.SURE)
    def _sugar_starts(self) -> None:
        self._session_starts()
        self._uses_sugar = True

    @on(r"Results \([\d.]+s[^:]*\):$")
    def _sugar_results(self) -> None:
        if self._uses_sugar:
            self.close(self._with_plan(self.as_finished()))

    @on(r"=+ (FAILURES|ERRORS|X?PASSES|XFAILURES|warnings summary|short test summary info) =+$", Certainty.SURE)
    def _report_section(self, title: str) -> None:
        if not self._nested_sessions:
            self._report_goes_on()
            self._in_captured_output, self._doubtful_summary = False, None
            self._summary_is_next = "summary" in title

    @on(r"-+ Captured [a-z]+ (?:setup|call|teardown) -+$", Certainty.SURE)
    def _captured_output(self) -> None:
        self._report_goes_on()
        self._in_captured_output = True

    @on(r"(?:FAILED|ERROR) \S+\.py\b|-- Docs: ")
    def _last_lines_of_report(self) -> None:
        self._summary_is_next = not self._in_captured_output

    def _report_goes_on(self) -> None:
        self.in_suite = self._reporting = True
        self.summary = None

    @on(r"!+ (KeyboardInterrupt|stopping after|Interrupted|xdist\.|_pytest\.outcomes\.Exit)", Certainty.SURE)
    def _stopped(self, cause: str) -> None:
        if not self._nested_sessions:
            self.in_suite = self._reporting = self._stopped_early = True
            self._interrupted = cause == "KeyboardInterrupt"

    @on(
        rf"(?:=+ )?(no tests ran|\d+ (?:{_KINDS})(?:, \d+ [a-z ]+)*) in [\d.]+(?:s| seconds)(?: \(.*| =*)?$",
        Certainty.SURE,
    )
    def _summary(self, text: str) -> None:
        """Accepts a summary as far as it fits the results before it, since a test can print one too."""
        self._close_summarised()
        suite = self._with_plan(parse_summary(text, _OUTCOMES))
        if self._nested_sessions:
            self._nested_sessions -= 1
            self._doubtful_summary = suite
        elif self._summary_is_next or suite[:3] == (self.passed, self.failed, self.skipped):
            self.close(suite)
        elif self._in_captured_output or (
            self.in_suite and not self._reporting and suite.done < (self.planned or self.done)
        ):
            self._doubtful_summary = suite
        else:
            self.summary, self.in_suite = suite, False

    def _close_summarised(self) -> None:
        """Closes a suite that has its summary, because another suite begins."""
        if self.summary is not None:
            self.close(self.summary)

    def _with_plan(self, suite: TestCounts) -> TestCounts:
        if self.planned is not None:
            suite = with_total(suite, self.planned)
        elif self._stopped_early:
            suite = suite._replace(total=None)
        return suite._replace(finished=not self._interrupted)

    def abandon(self) -> None:
        last = self.summary or self._doubtful_summary
        if last is not None and not (self._in_captured_output and last.failed < self.failed):
            self.close(last)
        elif self._verbose and self.planned is None:
            self.close(None)  # -v always states the total, so these are the rows that a filter let through
        elif self._reached_the_end and self._first_row and self.done and self.planned in (None, self.done):
            # -qq prints no summary. The first percentage tells whether rows are missing.
            results, percentage = self._first_row
            complete = self.planned is not None or abs(100 * results // self.done - percentage) <= 1
            self.close(self.as_finished() if complete else None)
        else:
            super().abandon()
