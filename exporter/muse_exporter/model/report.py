"""Where a session stands. Times are Unix seconds. Text is raw: `views` makes it fit to show or send."""

from dataclasses import dataclass

from msgspec import Struct, field

from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.alerts import Alert
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.ci import Ci, is_pending
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.decision import Decision
from muse_exporter.model.evidence import ProcessEvidence
from muse_exporter.model.stall import Stall
from muse_exporter.model.steps import Retry
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, State, TestCounts

_STATES_THAT_NEED_A_PERSON = frozenset({State.BLOCKED, State.STALE_UNKNOWN, State.INTERRUPTED, State.FAILED})


@dataclass(frozen=True, slots=True)
class Subagent:
    id: str
    role: str


@dataclass(frozen=True, slots=True)
class Blocker:
    """An approval, a question or a declared obstacle that waits for a person."""

    kind: BlockerKind
    since: float
    summary: str
    program: str
    """All of the summary that may leave the machine by default."""
    check_in: CheckIn | None = None
    stops_main_agent: bool = True
    subagent: Subagent | None = None
    """Who waits, unless it is the main agent."""
    question_id: str | None = None
    """Set where an `ask` waits, which alone can be answered from outside."""
    is_dated: bool = True
    """False where `since` is only when it was first seen."""


@dataclass(frozen=True, slots=True)
class OpenCall:
    """A tool call that has not ended."""

    call_id: str
    label: str
    summary: str
    since: float
    is_command: bool
    is_running: bool
    """False while it waits for its approval or its turn."""
    is_work: bool
    """False for a dev server or another background command that nobody waits for."""
    waits_for_ci: bool = False

    @property
    def is_awaited_command(self) -> bool:
        return self.is_command and self.is_running and self.is_work


class SessionReport(Struct, frozen=True, kw_only=True):
    """A session as it was judged at one moment. A struct, since each scrape builds and copies one for each session."""

    session_id: str
    state: State
    reason: str
    """One sentence of evidence for the state."""
    reason_quote: str = ""
    """The part of `reason` that comes from a log or a record."""
    lane: str
    host: str
    run_id: str | None = None
    trace_id: str | None = None
    session_name: str | None = None
    is_job: bool = False
    """Whether it has only a progress record, and no log."""

    alerts: tuple[Alert, ...] = ()
    """Those that are raised: one for each incident, gravest first."""
    silenced: tuple[Alert, ...] = ()
    """Those whose condition holds, but which an acknowledgement stops."""
    acknowledgement: Acknowledgement | None = None
    """The one that covers something of the present, though perhaps not all."""
    acknowledged: bool = False
    """Whether it leaves no alert raised."""
    decisions: tuple[Decision, ...] = ()
    """Those in the state file, oldest first."""

    process: ProcessEvidence = field(default_factory=ProcessEvidence)
    pid: int | None = None
    tmux_pane: str | None = None
    model: str | None = None
    muse_version: str | None = None

    workspace: str | None = None
    repo: str | None = None
    branch: str | None = None
    base_sha: str | None = None
    head_sha: str | None = None
    pr: str | None = None
    ci: Ci | None = None
    """Of the commit that it pushed, where GitHub is asked."""

    heartbeat: Heartbeat | None = None
    """None when no work is open."""
    phase: str | None = None
    working_on: str | None = None
    next_checkpoint: str | None = None
    stall: Stall | None = None
    """Only while the state is `RUNNING`."""
    tests: TestCounts | None = None
    earlier_failures: tuple[TestRun, ...] = ()
    """Failed test runs before the latest that no run since has cleared. For deciding: `tests` is what is shown."""
    completed_milestones: tuple[str, ...] = ()
    remaining_milestones: tuple[str, ...] = ()
    blockers: tuple[Blocker, ...] = ()
    """Oldest first."""

    started_at: float | None = None
    ended_at: float | None = None
    last_heartbeat_at: float | None = None
    last_material_change_at: float | None = None
    last_advance_at: float | None = None
    last_test_advance_at: float | None = None
    last_commit_at: float | None = None
    active_at: float = 0.0
    """The last sign of anything, which `--retain` counts from."""

    open_calls: tuple[OpenCall, ...] = ()
    """Oldest first."""
    tool_calls: dict[str, int] = field(default_factory=dict)
    """By outcome, and `open`."""
    tokens: Usage = field(default_factory=Usage)
    cost: Cost = field(default_factory=Cost)
    budget_usd: float | None = None
    retry: Retry | None = None
    """The latest retry of a model call that has not succeeded yet."""
    ends_with_question: bool = False
    quota_resets_at: float | None = None
    """Set where the latest run failed on a spent quota, and the provider said when it returns."""

    unconfirmed_effects: tuple[str, ...] = ()
    """The programs of outside effects that began and that nothing has confirmed."""
    repeated_effects: tuple[str, ...] = ()
    shares_workspace_with: tuple[str, ...] = ()

    @property
    def work_open(self) -> bool:
        return self.heartbeat is not None

    @property
    def last_sign_at(self) -> float:
        """When a silence began: at the last heartbeat, or else at the last sign of anything."""
        return self.last_heartbeat_at or self.active_at

    @property
    def tests_mislead(self) -> bool:
        """Whether the latest test result is outdated, or leaves an earlier failure standing."""
        return bool(self.earlier_failures or (self.tests and self.tests.caveats))

    @property
    def is_over_budget(self) -> bool:
        return self.budget_usd is not None and (self.cost.usd or 0) > self.budget_usd

    @property
    def is_alive_at_work(self) -> bool:
        return self.work_open and self.process.liveness is Liveness.ALIVE

    @property
    def command_started_at(self) -> float | None:
        """When the oldest running command that is open work started."""
        return min((call.since for call in self.open_calls if call.is_awaited_command), default=None)

    @property
    def waits_for_ci(self) -> bool:
        """Whether a running command waits for CI that is still pending."""
        is_waiting = any(call.waits_for_ci and call.is_running for call in self.open_calls)
        return is_waiting and is_pending(self.ci) and self.process.liveness is not Liveness.GONE

    @property
    def has_left_ci_failing(self) -> bool:
        return self.ci is not None and self.ci.is_failing and not self.work_open

    @property
    def is_history(self) -> bool:
        """Whether it had ended or gone silent before the exporter's first start, and has not moved since."""
        return self.acknowledgement is not None and not self.acknowledgement.by_person

    @property
    def is_in_trouble(self) -> bool:
        troubles = (self.blockers, self.stall, self.repeated_effects, self.is_over_budget)
        return self.state in _STATES_THAT_NEED_A_PERSON or self.has_left_ci_failing or any(troubles)

    @property
    def needs_person(self) -> bool:
        return self.is_in_trouble and not self.acknowledged

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        """Sorts those that need a person first, then those at work, then the most recent."""
        return not self.needs_person, not self.work_open or self.acknowledged, -self.active_at
