"""The base class of the runners' readers: a method for each kind of line, and counts of open and closed suites."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import ClassVar, TypeVar

from muse_exporter.model.vocabulary import TestCounts, Unit
from muse_exporter.test_counts.names import Naming

PASSED, FAILED, SKIPPED = "passed", "failed", "skipped"

_Method = TypeVar("_Method", bound=Callable[..., None])


class Certainty(Enum):
    """How surely a line identifies the runner that printed it."""

    NONE = auto()
    LIKELY = auto()
    SURE = auto()


@dataclass(frozen=True)
class Rule:
    """A kind of line and the method that reads it, as `on` declares them."""

    pattern: str
    certainty: Certainty
    needs_newline: bool
    method: Callable[..., None]

    @cached_property
    def match(self) -> Callable[[str], re.Match[str] | None]:
        return re.compile(self.pattern, re.ASCII).match


def on(
    pattern: str, certainty: Certainty = Certainty.NONE, *, needs_newline: bool = False
) -> Callable[[_Method], _Method]:
    """Calls the method with the groups of each line that starts with `pattern`. The first rule to match wins.

    `needs_newline` is for lines whose beginning would mislead: `1..12` may yet become `1..127`.
    """

    def mark(method: _Method) -> _Method:
        vars(method).setdefault("rules", []).insert(0, Rule(pattern, certainty, needs_newline, method))
        return method

    return mark


def add_up(first: TestCounts | None, second: TestCounts | None) -> TestCounts | None:
    """Sums two suites. The total is known, and the sum finished, only if that holds for both."""
    if first is None or second is None:
        return first or second
    is_alike = first.unit == second.unit
    return TestCounts(
        first.passed + second.passed,
        first.failed + second.failed,
        first.skipped + second.skipped,
        None if first.total is None or second.total is None or not is_alike else first.total + second.total,
        first.finished and second.finished,
        first.unit if is_alike else Unit.TESTS,
    )


def finished_suite(passed: int, failed: int, skipped: int) -> TestCounts:
    """A suite that ran to its end."""
    return TestCounts(passed, failed, skipped, passed + failed + skipped, finished=True)


def suite_of(tests: int, failed: int, skipped: int) -> TestCounts:
    """A finished suite of `tests` tests, in which the others passed."""
    return finished_suite(max(tests - failed - skipped, 0), failed, skipped)


def with_total(suite: TestCounts, planned: int | None) -> TestCounts:
    """Sets the total to what was planned, or to what ran if that is more."""
    return suite._replace(total=max(planned or 0, suite.done))


def parse_summary(text: str, outcomes: Mapping[str, str]) -> TestCounts:
    """The whole suite that `4 failed, 116 passed` describes. Words outside `outcomes` are not results."""
    found = dict.fromkeys((PASSED, FAILED, SKIPPED), 0)
    for number, word in re.findall(r"(?<!\d)(\d{1,9}) ([a-z]+)", text):
        if word in outcomes:
            found[outcomes[word]] += int(number)
    return finished_suite(**found)


class Reader:
    """Reads one runner. Its attributes hold immutable values only, so that a shallow copy is a snapshot."""

    runner: ClassVar[str]
    naming: ClassVar[Naming]
    rules: ClassVar[tuple[Rule, ...]]

    def __init_subclass__(cls) -> None:
        members = (member for owner in cls.__mro__ for member in vars(owner).values())
        cls.rules = tuple(rule for member in members for rule in getattr(member, "rules", ()))

    def __init__(self, *, expected: bool = False) -> None:
        self.expected = expected
        """The command names this runner, so lines that anyone might print are taken as its own."""
        self.closed: TestCounts | None = None
        self.reset()

    def reset(self) -> None:
        """Forgets the open suite."""
        self.passed = self.failed = self.skipped = 0
        self.planned: int | None = None
        self.summary: TestCounts | None = None
        """What the runner said at the suite's end, where later lines may still add to it."""
        self.in_suite = False
        """A suite is open for sure, so whatever looks like another runner is a test's own output."""

    @classmethod
    def recognises(cls, line: str, certainty: Certainty) -> bool:
        return any(rule.certainty is certainty and rule.match(line) for rule in cls.rules)

    def read(self, line: str, *, unfinished: bool = False) -> None:
        for rule in self.rules:
            if match := rule.match(line):
                if not (unfinished and rule.needs_newline):
                    rule.method(self, *match.groups())
                return

    @property
    def done(self) -> int:
        return self.passed + self.failed + self.skipped

    def count(self, outcome: str | None, times: int = 1) -> None:
        if outcome is not None:
            setattr(self, outcome, getattr(self, outcome) + times)

    def count_marks(self, marks: str, outcomes: Mapping[str, str]) -> None:
        for mark, outcome in outcomes.items():
            self.count(outcome, marks.count(mark))

    def count_all(self, counts: TestCounts) -> None:
        self.passed += counts.passed
        self.failed += counts.failed
        self.skipped += counts.skipped

    def as_finished(self) -> TestCounts:
        """The open suite, taken to have run to its end."""
        return finished_suite(self.passed, self.failed, self.skipped)

    def running(self) -> TestCounts | None:
        """The open suite so far."""
        if self.summary is not None:
            return self.summary
        if not self.done and self.planned is None:
            return None
        total = None if self.planned is None else max(self.planned, self.done)
        return TestCounts(self.passed, self.failed, self.skipped, total)

    def close(self, suite: TestCounts | None) -> None:
        """Adds `suite` to the closed ones, in place of the open one."""
        self.closed = add_up(self.closed, suite)
        self.reset()

    def abandon(self) -> None:
        """Closes the open suite as it stands. One that was only a guess is dropped."""
        if self.summary is not None:
            self.close(self.summary._replace(total=self.summary.total or self.summary.done, finished=True))
        elif self.in_suite:
            self.close(self.running() or (TestCounts() if self.closed else None))
        else:
            self.close(self.running() if self.expected and self.closed is None else None)

    def take_over(self, previous: "Reader") -> TestCounts | None:
        """Follows another runner, and returns that one's counts."""
        previous.expected = False
        previous.abandon()
        return previous.end()

    def counts(self) -> TestCounts | None:
        """The closed suites and the open one, so far."""
        return add_up(self.closed, self.running() or (TestCounts() if self.in_suite and self.closed else None))

    def end(self) -> TestCounts | None:
        """The counts, given that this runner prints nothing more."""
        self.abandon()
        return self.closed


class MultiSuiteReader(Reader):
    """Reads a runner that reports binary by binary or package by package, and never says which is the last."""

    def counts(self) -> TestCounts | None:
        counts = super().counts()
        return counts._replace(total=None, finished=False) if counts and counts.done else None

    def end(self) -> TestCounts | None:
        counts = super().end()
        if counts is None or not counts.done:
            return None
        return counts if counts.finished else counts._replace(total=None)
