"""Vitest."""

from muse_exporter.test_counts.reader import (
    FAILED,
    PASSED,
    SKIPPED,
    Reader,
    Sign,
    on,
    parse_summary,
)

_OUTCOMES = {"passed": PASSED, "failed": FAILED, "skipped": SKIPPED, "todo": SKIPPED, "expected": SKIPPED}
_MARKS = {"✓": PASSED, "×": FAILED, "↓": SKIPPED, "□": SKIPPED}  # noqa: RUF001
_DOTS = {"·": PASSED, "x": FAILED, "-": SKIPPED}


class Vitest(Reader):
    runner = "vitest"

    @on(r" RUN  v\d+\.\d+", Sign.SURE)
    def _begins(self) -> None:
        self.abandon()
        self.busy = True

    @on(r" [✓❯↓×] .*? \((\d{1,9}) tests?((?: \| \d+ [a-z]+)*)\)", Sign.SURE)  # noqa: RUF001
    def _file(self, tests: str, details: str) -> None:
        others = parse_summary(details, _OUTCOMES)
        self.passed += max(int(tests) - others.failed - others.skipped, 0)
        self.failed += others.failed
        self.skipped += others.skipped
        self.busy = True

    @on(r"   ++· ")
    def _never_ran(self) -> None:
        """After `--bail`, the file's line has counted it."""
        self.passed = max(self.passed - 1, 0)

    @on(rf" ([{''.join(_MARKS)}]) (?:\S++ +)?\S++ > ")
    def _test(self, mark: str) -> None:
        if self.busy:
            self.count(_MARKS[mark])

    @on(r"([x-]*+·[·x-]*+)(?:$|s)")
    def _dots(self, marks: str) -> None:
        if self.busy:
            self.count_marks(marks, _DOTS)

    # The summary that a terminal gets while tests run has one space before its numbers, and only a part of the total.
    @on(r" *+Tests  (\d[\w |]*) \((\d{1,9})\)", Sign.SURE)
    def _summary(self, text: str, total: str) -> None:
        suite = parse_summary(text, _OUTCOMES)
        self.close(suite._replace(total=max(int(total), suite.done)))
