"""Reads Vitest's default, verbose and dot reporters."""

from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import (
    FAILED,
    PASSED,
    SKIPPED,
    Certainty,
    Reader,
    on,
    parse_summary,
    suite_of,
    with_total,
)

_OUTCOMES = {"passed": PASSED, "failed": FAILED, "skipped": SKIPPED, "todo": SKIPPED, "expected": SKIPPED}
_MARKS = {"✓": PASSED, "×": FAILED, "↓": SKIPPED, "□": SKIPPED}  # noqa: RUF001
_DOTS = {"·": PASSED, "x": FAILED, "-": SKIPPED}


class Vitest(Reader):
    runner = "vitest"
    naming = Naming((r" FAIL  (.+)", r" ++× (.+?)(?: \d+ms)?$"))  # noqa: RUF001

    @on(r" RUN  v\d+\.\d+", Certainty.SURE)
    def _begins(self) -> None:
        self.abandon()
        self.in_suite = True

    @on(r" [✓❯↓×] .*? \((\d{1,9}) tests?((?: \| \d+ [a-z]+)*)\)", Certainty.SURE)  # noqa: RUF001
    def _file(self, tests: str, details: str) -> None:
        others = parse_summary(details, _OUTCOMES)
        self.count_all(suite_of(int(tests), others.failed, others.skipped))
        self.in_suite = True

    @on(r"   ++· ")
    def _never_ran(self) -> None:
        """Takes back a test that `--bail` left out, which the file's line has counted as passed."""
        self.passed = max(self.passed - 1, 0)

    @on(rf" ([{''.join(_MARKS)}]) (?:\S++ +)?\S++ > ")
    def _test(self, mark: str) -> None:
        if self.in_suite:
            self.count(_MARKS[mark])

    @on(r"([x-]*+·[·x-]*+)(?:$|s)")
    def _dots(self, marks: str) -> None:
        if self.in_suite:
            self.count_marks(marks, _DOTS)

    # The summary that a terminal gets while tests run has one space before its numbers, and only a part of the total.
    @on(r" *+Tests  (\d[\w |]*) \((\d{1,9})\)", Certainty.SURE)
    def _summary(self, text: str, total: str) -> None:
        self.close(with_total(parse_summary(text, _OUTCOMES), int(total)))
