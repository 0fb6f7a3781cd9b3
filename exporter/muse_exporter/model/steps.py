"""The pieces of work that a log describes. Each becomes one span, and one row of a waterfall.

Times are Unix seconds from the log. Text is raw: `views` makes it fit to show or send.
"""

import hashlib
import re
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, field

from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.commands import Command, Effect
from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.tools import Action, Arguments
from muse_exporter.model.vocabulary import BlockerKind, Outcome, Phase, TestCounts

ASK_PROGRAM = "muse-exporter ask"
_PHASES = {Action.READ: Phase.READING, Action.EDIT: Phase.IMPLEMENTING}


class Step(Struct, kw_only=True):
    """A piece of work with a start, and an end once it has closed."""

    key: str
    """Unique within a session and its children, and the same each time the log is read."""
    parent_key: str | None
    run_id: str
    """The main agent's run, which names the trace, also for a worker's steps."""
    started_at: float
    ended_at: float | None = None
    outcome: Outcome | None = None
    """None while the step is open."""

    def close(self, outcome: Outcome, at: float) -> None:
        """Ends the step, never before its start."""
        self.outcome, self.ended_at = outcome, max(at, self.started_at)

    @property
    def label(self) -> str:
        """A short name without arguments."""
        raise NotImplementedError

    @property
    def summary(self) -> str:
        """What the step does, with its arguments."""
        return self.label


class Run(Step, kw_only=True):
    """One turn of the main agent."""

    agent: str
    model: str | None = None
    workspace: str | None = None
    branch: str | None = None
    muse_version: str | None = None
    verdict: str | None = None
    """The log's word for how it ended; None while open or when the process was lost."""
    reason: str | None = None
    is_idle: bool = False
    """The agent started it by itself, and has called no tool in it."""

    @property
    def label(self) -> str:
        return self.agent


class Worker(Step, kw_only=True):
    """A subagent, from its spawn to its report."""

    subagent_id: str
    role: str
    task_id: str | None = None
    child_session_id: str | None = None
    base_sha: str | None = None
    """The commit that the parent last saw before the spawn."""
    branch: str | None = None
    """What the parent had checked out then."""

    @property
    def label(self) -> str:
        return self.role


class Retry(NamedTuple):
    """A failed attempt at a model call, which the agent makes again after `delay`."""

    at: float
    attempt: int
    max_attempts: int | None
    delay: float
    error_kind: str
    since: float = 0.0
    """When attempts first failed in this way, without a break."""


class ModelCall(Step, kw_only=True):
    """One request to a model, with its retries."""

    model: str | None = None
    usage: Usage | None = None
    finish_reason: str | None = None
    retries: list[Retry] = field(default_factory=list)

    @property
    def label(self) -> str:
        return self.model or "unknown model"


class Wait(Step, kw_only=True):
    """An approval or a question."""

    kind: BlockerKind
    call_key: str | None
    program: str
    """What is asked about, without arguments."""
    text: str
    check_in: CheckIn | None = None
    person_needed_at: float | None = None
    """None while only the judge is at work."""
    decision: str | None = None
    decided_by: str | None = None
    """`person`, `judge` or `other`."""

    @property
    def label(self) -> str:
        return self.kind.value

    @property
    def summary(self) -> str:
        return self.text or self.program


class Call(Step, kw_only=True):
    """A tool call. `started_at` is when the agent proposed it, before any approval."""

    call_id: str
    tool: str
    log_id: str
    """The session id of the log that holds it: the main agent's or a worker's."""
    action: Action = Action.OTHER
    task_id: str | None = None
    arguments: Arguments = Arguments()
    command: Command | None = None
    """Set for a shell call whose command line the log shows."""
    effects: tuple[Effect, ...] = ()
    asked_at: float | None = None
    """When the model asked for it."""
    began_at: float | None = None
    """When it may first have had an effect; None if it never ran."""
    result_at: float | None = None
    """When its final result was logged."""
    background: bool = False
    goes_on: bool = False
    """Known to run until it is stopped: a dev server, a watcher or a persistent monitor."""
    poll_saw_exit: bool = False
    """Nobody waits for it any more, whether or not its own closing records follow."""
    approval_wait: float = 0.0
    exit_code: int | None = None
    timed_out: bool = False
    refused: bool = False
    """Its output shows that the other side definitely refused its outside effect."""
    failure_hidden: bool = False
    """It exited 0, but its output shows an error that a pipe or `|| true` masked."""
    tests: TestCounts | None = None
    last_commit_at: float = 0.0
    """When its agent last began a command that commits, this one included."""
    commits: tuple[tuple[str | None, str | None], ...] = ()
    """The id and subject of each commit that it made, where git printed them."""
    result_id: str | None = None
    """What its output names as the result of its outside effect: a pull request, or the commit that was pushed."""

    @property
    def asks_person(self) -> bool:
        """Whether it is our own `ask`, which does nothing but wait for an answer."""
        return self.label == ASK_PROGRAM

    @property
    def phase(self) -> Phase | None:
        if self.command is not None:
            return self.command.phase
        return _PHASES.get(self.action)

    @property
    def is_work(self) -> bool:
        """Whether anyone waits for it: a foreground call, or a background one that is not known to go on."""
        return not (self.background and (self.goes_on or self.poll_saw_exit))

    @property
    def label(self) -> str:
        return self.command.program if self.command else self.tool

    @property
    def summary(self) -> str:
        if self.arguments.command:
            return self.arguments.command
        subject = self.arguments.subject
        # Some secrets are known by how a text starts. The redactor starts afresh at a control, and then drops it.
        return f"{self.label} \N{INVISIBLE SEPARATOR}{subject}" if subject else self.label


class TokenCost(NamedTuple):
    """The tokens that one request to a model used, and their price."""

    model: str | None
    usage: Usage
    cost: Cost
    at: float


FoldOutput = Step | TokenCost | Retry
"""What one record made final: a closed step, tokens, or a retry."""


@lru_cache(maxsize=256)
def trace_id_of(run_id: str) -> str:
    """The run id without dashes, as in Muse's own telemetry; a digest where that is no valid trace id."""
    digits = run_id.replace("-", "").lower()
    if re.fullmatch("[0-9a-f]{32}", digits) and digits.strip("0"):
        return digits
    return hashlib.blake2b(run_id.encode(), digest_size=16).hexdigest()
