"""What sessions did within a range of time, for `report`. Times are Unix seconds, and text is raw."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.decision import Decision
from muse_exporter.model.effects import EvidenceLevel
from muse_exporter.model.report import SessionReport
from muse_exporter.model.stall import Stall
from muse_exporter.model.vocabulary import Outcome, Problem, TestCounts


class Part(StrEnum):
    """What a moment of a session's time went to."""

    MODEL = "model"
    TOOLS = "tools"
    WAITING = "waiting_for_person"
    SILENT = "silent"
    IDLE = "idle"


class Spending(NamedTuple):
    """Tokens, and what they cost."""

    tokens: Usage = Usage()
    cost: Cost = Cost()

    def plus(self, other: "Spending") -> "Spending":
        return Spending(self.tokens + other.tokens, self.cost + other.cost)


class Ending(NamedTuple):
    """How a run of the main agent ended."""

    at: float
    outcome: Outcome
    reason: str | None


class Commit(NamedTuple):
    """A commit that a command made. One that git did not print has neither id nor subject."""

    at: float
    sha: str | None
    subject: str | None


class OutsideEffect(NamedTuple):
    """A call that reached beyond the workspace, and what is known of its result."""

    at: float
    call_id: str
    program: str
    command: str
    evidence: EvidenceLevel
    result_id: str | None


class TestResult(NamedTuple):
    """A test command that ended, or several in a row that ended alike. `at` and the code are the last one's."""

    at: float
    program: str
    command: str
    passed: bool | None
    """None where it did not show."""
    counts: TestCounts | None
    head_sha: str | None = None
    edited: bool = False
    """Files were edited between that commit and the test."""
    times: int = 1


class PastStall(NamedTuple):
    """A stall as it was last seen. `until` is None while it lasts."""

    stall: Stall
    until: float | None


class SlowCommand(NamedTuple):
    """A command with its running time inside the range. `outcome` is None while it runs."""

    seconds: float
    program: str
    command: str
    outcome: Outcome | None


class Approvals(NamedTuple):
    """The approvals of one program that a person was asked for."""

    program: str
    seconds: float = 0.0
    asked: int = 0
    approved: int = 0
    denied: int = 0


@dataclass(frozen=True, kw_only=True)
class Account:
    """One session's part of the range, oldest first in every list. `report` says how it stands now."""

    report: SessionReport
    span: tuple[float, float] | None = None
    """The wall time. None where no real clock tells it: then no other time here may be shown either."""
    seconds: dict[Part, float] = field(default_factory=dict)
    endings: tuple[Ending, ...] = ()
    files_changed: tuple[str, ...] = ()
    editing_commands: int = 0
    """Commands such as `sed -i`, whose files the log does not name."""
    commits: tuple[Commit, ...] = ()
    effects: tuple[OutsideEffect, ...] = ()
    test_results: tuple[TestResult, ...] = ()
    stalls: tuple[PastStall, ...] = ()
    slowest: tuple[SlowCommand, ...] = ()
    decisions: tuple[Decision, ...] = ()
    judged: dict[str, int] = field(default_factory=dict)
    """How many approvals the agent's judge settled, by its decision."""
    approvals: tuple[Approvals, ...] = ()
    by_model: dict[str, Spending] = field(default_factory=dict)

    @property
    def spending(self) -> Spending:
        return Total.of([self]).spending


class Total(NamedTuple):
    """The sum over some sessions. Sessions that ran side by side each count their own time."""

    sessions: int
    seconds: dict[Part, float]
    spending: Spending

    @classmethod
    def of(cls, accounts: list[Account], model: str | None = None) -> "Total":
        """With `model`, only its tokens count, and no time does."""
        spending = Spending()
        for account in accounts:
            for name, spent in account.by_model.items():
                spending = spending.plus(spent) if model in (None, name) else spending
        seconds = {part: sum(each.seconds.get(part, 0.0) for each in accounts) for part in Part if model is None}
        return cls(len(accounts), seconds, spending)


@dataclass(frozen=True)
class Period:
    """The report on a range of time. `since` is None for the whole of one session."""

    since: float | None
    until: float
    needs_person: list[SessionReport]
    """Also those that did nothing within the range."""
    accounts: list[Account]
    problems: list[Problem]

    @property
    def total(self) -> Total:
        return Total.of(self.accounts)

    @property
    def groups(self) -> dict[str, dict[str, Total]]:
        """The totals by repository, by lane and by model."""
        return {
            "repository": {name: Total.of(some) for name, some in self._by(lambda a: [a.report.repo or "unknown"])},
            "lane": {name: Total.of(some) for name, some in self._by(lambda a: [a.report.lane])},
            "model": {name: Total.of(some, name) for name, some in self._by(lambda a: a.by_model)},
        }

    @property
    def approvals(self) -> list[Approvals]:
        return summed_approvals(each for account in self.accounts for each in account.approvals)

    def _by(self, names_of: Callable[[Account], Iterable[str]]) -> list[tuple[str, list[Account]]]:
        sizes = Counter(name for account in self.accounts for name in names_of(account))
        return [(name, [each for each in self.accounts if name in names_of(each)]) for name, _ in sizes.most_common()]


def summed_approvals(several: Iterable[Approvals]) -> list[Approvals]:
    """One entry for each program, the longest wait first."""
    sums: dict[str, Approvals] = {}
    for program, seconds, asked, approved, denied in several:
        had = sums.get(program) or Approvals(program)
        sums[program] = Approvals(
            program, had.seconds + seconds, had.asked + asked, had.approved + approved, had.denied + denied
        )
    return sorted(sums.values(), key=lambda each: -each.seconds)
