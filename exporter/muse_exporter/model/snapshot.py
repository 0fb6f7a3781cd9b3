"""A frozen view of what a session's logs say, which other threads can judge at any time."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from muse_exporter.model.cost import Cost, Usage
from muse_exporter.model.effects import EffectAttempt
from muse_exporter.model.events import SpentQuota, TodosUpdated
from muse_exporter.model.report import Blocker, OpenCall
from muse_exporter.model.stall import Pace
from muse_exporter.model.steps import Retry
from muse_exporter.model.test_runs import TestRun
from muse_exporter.model.vocabulary import Outcome, Phase, TestCounts


class ProcessExit(NamedTuple):
    """The end of an agent's process."""

    last_alive_at: float
    noticed_at: float
    crashed: bool


class Declaration(NamedTuple):
    """What the agent itself reported of its work."""

    at: float
    current_work: str | None
    next_work: str | None


class LatestRun(NamedTuple):
    """The main agent's newest run, open or ended, but for wake-ups that have neither called a tool nor failed."""

    run_id: str
    started_at: float
    """Of the newest run that a person started."""
    ended_at: float | None
    outcome: Outcome | None
    verdict: str | None
    """The log's own word for the outcome; None where no record ended the run."""
    reason: str | None


class WakeUp(NamedTuple):
    """An open run that the agent started by itself, and in which it has called no tool."""

    started_at: float
    active_at: float


class LatestTest(NamedTuple):
    """The test command that began last, in any of the session's logs."""

    began_at: float
    ended_at: float | None
    counts: TestCounts | None
    counts_at: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """One session as its logs stand, without evidence from outside them or the time of day."""

    session_id: str
    name: str | None
    workspace: str | None
    model: str | None
    muse_version: str | None
    pid: int | None
    tmux_pane: str | None
    branch: str | None
    base_sha: str | None
    head: tuple[float, str] | None
    pr: str | None
    opened_at: float
    has_real_times: bool

    run: LatestRun | None
    work_open: bool
    lone_wake_up: WakeUp | None
    """Set if it is the only open work."""
    open_workers: int
    open_workflows: int
    worker_ids: tuple[str, ...]
    """The session ids of the workers at work."""
    interruption: ProcessExit | None
    has_stopped_work: bool
    """The log ends with a stop that nobody asked for, which was a shutdown if the process is gone."""
    heartbeat_at: float | None
    moves: int
    """How many records showed work moving."""
    active_at: float
    material_change_at: float | None
    wrote_at: float | None

    open_calls: tuple[OpenCall, ...]
    is_waiting_for_model: bool
    retry: Retry | None
    blockers: tuple[Blocker, ...]
    hands_over: bool
    """The last message is a check-in, or waits for a person in plain words."""
    ends_with_question: bool = False
    spent_quota: SpentQuota | None
    last_call_at: float
    phase: Phase | None
    is_testing: bool
    test: LatestTest | None
    edited_at: float | None
    standing_failures: tuple[TestRun, ...]
    """The failed test runs that no later run has cleared."""
    paces: tuple[Pace, ...]
    """The main agent's first."""
    todos: TodosUpdated | None
    declaration: Declaration | None
    tool_calls: dict[str, int]
    tokens: Usage
    cost: Cost
    effects: tuple[EffectAttempt, ...]
    unconfirmed_effects: dict[str, str]
    """The program of each, by its call's id."""
    quit_at: float | None = None
    """When the person quit with `/exit`, until work goes on."""


@lru_cache(maxsize=1024)
def workspace_path(workspace: str | None) -> Path | None:
    """A logged workspace as a path; None where the log names nothing that could be one."""
    return Path(workspace) if workspace and "\0" not in workspace else None
