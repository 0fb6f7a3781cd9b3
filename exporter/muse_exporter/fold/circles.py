"""Notices test runs that keep failing in the same way."""

from collections import Counter, deque
from collections.abc import Hashable

from muse_exporter.model.stall import Circle
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.vocabulary import Unit

_RECENT_RESULTS = 16
_LOOKS_AROUND_AN_EDIT = 5
"""An agent that tries one fix after another also reads a little. More than this between two runs is investigating."""


class Circles:
    """Counts one agent's failed test runs since a result was last new."""

    def __init__(self) -> None:
        self.tested_at = 0.0
        self._recent: deque[tuple[Hashable, TestRun]] = deque(maxlen=_RECENT_RESULTS)
        self._runs: Counter[Hashable] = Counter()
        self._since = self._last_at = self._investigated_for = 0.0
        self._with_edits = self._has_edited = False
        self._looks = 0

    def start_afresh(self) -> None:
        self._runs.clear()

    def note_edit(self) -> None:
        self._has_edited = True

    def note_look(self) -> None:
        """Notes a call of a new kind that neither edits nor tests."""
        self._looks += 1

    def note_run(self, run: TestRun, result: Hashable) -> None:
        """Counts a run. `result` is equal for two runs that ended alike."""
        self.tested_at = run.ended_at
        alike = (known for known, earlier in self._recent if known == result or _fails_again(earlier, run))
        known = next(alike, None)
        if known is None:
            self._recent.append((result, run))
        if known is None or (run.passed and self._clears_the_circle(run)):
            self.start_afresh()
        if run.passed:
            return
        if not self._runs:
            self._since, self._investigated_for, self._with_edits = run.ended_at, 0.0, False
        elif self._is_investigating:
            self._investigated_for += run.ended_at - self._last_at
        self._with_edits |= self._has_edited and bool(self._runs)
        self._runs[result if known is None else known] += 1
        self._last_at, self._has_edited, self._looks = run.ended_at, False, 0

    def circle(self) -> Circle | None:
        """The most frequent failure, unless the agent has since turned to other things."""
        if not self._runs or self._looks > _LOOKS_AROUND_AN_EDIT:
            return None
        ((result, runs),) = self._runs.most_common(1)
        run = dict(self._recent)[result]
        failed, unit = (run.counts.failed, run.counts.unit) if run.counts else (0, Unit.TESTS)
        program = run.suite.program
        return Circle(
            self._since, self._last_at, runs, failed, unit, program, self._with_edits, self._investigated_for, result
        )

    @property
    def _is_investigating(self) -> bool:
        return self._looks > (_LOOKS_AROUND_AN_EDIT if self._has_edited else 0)

    def _clears_the_circle(self, green: TestRun) -> bool:
        return all(run.left_after(green) is None for result, run in self._recent if result in self._runs)


def _fails_again(earlier: TestRun, run: TestRun) -> bool:
    """Whether the same tests failed among as many, with perhaps a flaky one beside them."""
    if earlier.counts is None or run.counts is None or not earlier.counts.failing:
        return False
    before, now = earlier.counts, run.counts
    return now.done == before.done and now.failed >= before.failed and set(now.failing) >= set(before.failing)
