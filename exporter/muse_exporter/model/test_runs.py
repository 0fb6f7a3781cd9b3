"""Ended test commands, and which of their failures still stand after the runs that followed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from muse_exporter.model.vocabulary import TestCounts

LAST_FAILED = "last failed"
"""The filter of a command that reruns what failed before."""


class Suite(NamedTuple):
    """Which tests a command asks for, whatever it asks them to print."""

    program: str
    place: str = ""
    """The folder that it runs in."""
    targets: tuple[str, ...] = ()
    """Files, folders, packages or tests. Empty means all."""
    filters: tuple[str, ...] = ()
    """Patterns for names. One that leaves tests out has the word `not`."""

    @property
    def is_whole(self) -> bool:
        return not self.targets and not self.filters

    def includes(self, other: "Suite") -> bool:
        """Whether this asks for every test that `other` does."""
        if not set(self.filters) <= set(other.filters):
            return False
        return all(any(re.match(rf"{re.escape(own)}(?:[/:.]|$)", each) for own in self._paths) for each in other._paths)

    def selects(self, name: str) -> bool:
        """Whether this is known to ask for the test, file or package of that name."""
        if any(re.search(r"\bnot\b", each) for each in self.filters):
            return False
        words = [word.strip("^$() ") for each in self.filters for word in re.split(r"\|| or ", each)]
        is_named = any(word and word in name for word in words)
        is_targeted = any(re.search(rf"(?<![\w-]){re.escape(target)}(?![\w-])", name) for target in self.targets)
        return is_named if self.filters else is_targeted

    @property
    def _paths(self) -> list[str]:
        return ["/".join(filter(None, (".", self.place, target))) for target in self.targets or ("",)]


class TestRun(NamedTuple):
    """A test command that passed or failed."""

    suite: Suite
    runner: str | None
    began_at: float
    ended_at: float
    passed: bool
    counts: TestCounts | None

    @property
    def failed(self) -> int:
        """How many tests failed, which is at least one where a run without counts failed."""
        return self.counts.failed if self.counts else int(not self.passed)

    def left_after(self, later: "TestRun") -> "TestRun | None":
        """This failed run without the failures that a later run has cleared or repeats. None if that is all."""
        if later.suite == self.suite or later._runs_all_of(self):
            return None
        if self.counts is None or later.runner != self.runner:
            return self
        repeated = later.counts.failing if later.counts else ()
        cleared = later.suite.selects if later.passed else repeated.__contains__
        failing = tuple(name for name in self.counts.failing if not cleared(name))
        places = tuple(name for name in self.counts.failing_in if later.suite.filters or not cleared(name))
        named = len(self.counts.failing)
        # Packages are counted, but tests are named, so one name is not one failure.
        if (self.counts.failing_in and not places) or (named >= self.failed and not failing):
            return None
        failed = max(min(self.failed, len(failing)) if named >= self.failed else self.failed - named + len(failing), 1)
        return self._replace(counts=self.counts._replace(failed=failed, failing=failing, failing_in=places))

    def _runs_all_of(self, earlier: "TestRun") -> bool:
        if self.suite.program == earlier.suite.program and self.suite.includes(earlier.suite):
            return True
        if self.runner is None or self.runner != earlier.runner or self.counts is None or earlier.counts is None:
            return False
        if self.suite.includes(earlier.suite):  # through another command, such as `make test`
            return self.counts.unit != earlier.counts.unit or self.counts.done >= earlier.counts.done
        if self.suite.place != earlier.suite.place:
            return False
        total = earlier.counts.total if earlier.suite.is_whole and self.counts.unit == earlier.counts.unit else None
        ran_as_many = earlier.counts.passed > 0 and self.counts.done == total
        return ran_as_many or (self.suite.filters == (LAST_FAILED,) and not self.suite.targets)


def after(failures: Iterable[TestRun], later: TestRun) -> list[TestRun]:
    """What is left of failed runs after another run, which says nothing of those that began after it."""
    left = (each.left_after(later) if each.began_at < later.began_at else each for each in failures)
    return [each for each in left if each is not None]
