"""Reads the spec and TAP reporters of Node's built-in test runner."""

from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.test_counts.names import Naming
from muse_exporter.test_counts.reader import FAILED, PASSED, SKIPPED, Certainty, Reader, on, parse_summary
from muse_exporter.test_counts.runners.tap import FAILURE, RESULT, Tap, outcome_of

_MARKS = {"✔": PASSED, "✖": FAILED, "﹣": SKIPPED, "⚠": SKIPPED}
_OUTCOMES = {"pass": PASSED, "fail": FAILED, "cancelled": FAILED, "skipped": SKIPPED, "todo": SKIPPED}


class Node(Reader):
    """Counts nested tests and not the suites around them, unlike the reader of plain TAP."""

    runner = "node"
    naming = Naming((r" *+✖ (.+?) \(\d+\.\d+ms\)$", FAILURE))

    def reset(self) -> None:
        super().reset()
        self._group_indents: frozenset[int] = frozenset()
        self._closes_group = self._recapping = False
        self._totals = ""

    def take_over(self, previous: Reader) -> TestCounts | None:
        # Node's TAP differs from any other only in the details under its first result.
        if isinstance(previous, Tap):
            self.count(previous.last_outcome if previous.closed is None else None)
        return super().take_over(previous)

    @on(r"  ++duration_ms: \d", Certainty.SURE)
    def _tap_details(self) -> None:
        self.in_suite = True

    @on(r"    ++1\.\.\d")
    def _group_plan(self) -> None:
        self._closes_group = True

    @on(rf" *+{RESULT}")
    def _tap_result(self, failed: str | None, number: str | None, directive: str | None) -> None:
        if self.in_suite and number and not self._closes_group:
            self.count(SKIPPED if directive else outcome_of(failed, None))
        self._closes_group = False

    @on(r"( {0,80})▶ ", Certainty.LIKELY)
    def _group(self, indent: str) -> None:
        # Older versions close a group with this mark too.
        self._group_indents ^= {len(indent)}
        self._recapping = False

    @on(rf"( *+)([{''.join(_MARKS)}]) .*? \(\d+\.\d+ms\)( # )?", Certainty.SURE)
    def _spec_result(self, indent: str, mark: str, directive: str | None) -> None:
        if len(indent) in self._group_indents:
            self._group_indents -= {len(indent)}
        elif mark == "✔" or not self._recapping:
            self.count(SKIPPED if directive else _MARKS[mark])
            self.in_suite, self._recapping = True, False

    @on(r"✖ failing tests:|test at \S+:\d+:\d+$", Certainty.SURE)
    def _recap(self) -> None:
        if not self.passed:
            self.reset()
        self._recapping = True

    @on(r"[#ℹ] (pass) (\d{1,9})$", Certainty.SURE, needs_newline=True)  # noqa: RUF001
    @on(r"[#ℹ] (fail|cancelled|skipped|todo) (\d{1,9})$", needs_newline=True)  # noqa: RUF001
    def _total(self, outcome: str, number: str) -> None:
        if outcome == "pass":
            self._totals = f"{number} pass"
        elif self._totals and outcome not in self._totals:
            self._totals += f", {number} {outcome}"
            if outcome == "todo":
                self.close(parse_summary(self._totals, _OUTCOMES))

    def abandon(self) -> None:
        if "fail" in self._totals and not self.done:
            # What `| grep` left of the summary may lack the skipped tests.
            self.close(parse_summary(self._totals, _OUTCOMES)._replace(total=None))
        elif not self.passed:
            # Failures alone are what `| tail` leaves of the list after the summary.
            self.reset()
        super().abandon()
