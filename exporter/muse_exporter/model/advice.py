"""The advice of `recover`, with the fields that `--json` and the API give. Times are RFC 3339.

Paths are relative to the workspace and keep their odd characters, so that a script can open them.
"""

from enum import StrEnum

from msgspec import Struct


class Recommendation(StrEnum):
    """What to do with an interrupted session."""

    WAIT = "WAIT"
    STOP = "STOP"
    REBUILD = "REBUILD"
    ROLL_BACK = "ROLL_BACK"
    CONTINUE = "CONTINUE"


class Result(StrEnum):
    """How a check came out."""

    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Item(StrEnum):
    """What the checklist asks."""

    WORK_STOPPED = "work_stopped"
    EFFECTS_KNOWN = "effects_known"
    NO_REPEATED_EFFECT = "no_repeated_effect"
    PROGRAMS_KNOWN = "programs_known"
    LOG_READABLE = "log_readable"
    WORKSPACE_READABLE = "workspace_readable"
    EDITS_PRESENT = "edits_present"
    CHANGES_EXPLAINED = "changes_explained"
    BASE_HOLDS = "base_holds"
    ONLY_WRITER = "only_writer"
    TESTS_PASS = "tests_pass"
    NO_LEFTOVERS = "no_leftovers"
    NO_REPEATED_COMMIT = "no_repeated_commit"
    SUBAGENTS_CURRENT = "subagents_current"


class Check(Struct, frozen=True):
    """One answered question of the checklist."""

    name: Item
    result: Result
    detail: str


class InterruptionKind(StrEnum):
    """What stopped the work."""

    PROCESS_ALIVE = "process_alive"
    PROCESS_GONE = "process_gone"
    MODEL_FAILED = "model_failed"
    TOOL_UNCONFIRMED = "tool_unconfirmed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"
    NONE = "none"


class Survivor(Struct, frozen=True):
    """A process that one of the session's commands started, and that is alive."""

    pid: int
    name: str
    call_id: str | None
    summary: str | None
    started_at: str | None
    certain: bool
    """False where its environment is hidden, and only its time and place fit the command."""


class Interruption(Struct, frozen=True, kw_only=True):
    """What stopped the work, and what still runs."""

    kind: InterruptionKind
    summary: str
    process: str
    pid: int | None
    tmux_pane: str | None
    live_commands: tuple[Survivor, ...]


class CallEvidence(Struct, frozen=True, kw_only=True):
    """What the log proves about one call."""

    call_id: str
    tool: str
    summary: str
    evidence: str
    """announced, called, returned, effect_confirmed or effect_unknown."""
    outcome: str | None
    exit_code: int | None
    asked_at: str | None
    started_at: str | None
    result_at: str | None
    effects: tuple[str, ...]
    """The kinds of its outside effects."""
    happened: bool | None
    """What a person recorded with `ack --call`."""
    result_id: str | None
    """What the other side calls its result, as that person gave it."""
    confirmed_by: str | None
    """What shows that its effect took place, where neither the log nor a person does."""
    how_to_check: str | None
    """Set where a person must find out what it did."""


class RepeatedEffect(Struct, frozen=True, kw_only=True):
    """An outside effect that ran again across an interruption."""

    kind: str
    summary: str
    call_id: str
    first_call_id: str
    first_session_id: str
    how_to_check: str


class ExplainedChange(Struct, frozen=True):
    """A changed file that no logged edit accounts for, and what changed it."""

    path: str
    call_id: str | None
    cause: str


class OtherSession(Struct, frozen=True):
    """Another session that was open in the same workspace."""

    session_id: str
    session_name: str | None
    state: str
    wrote: bool


class Workspace(Struct, frozen=True, kw_only=True):
    """How the files and commits compare with the log."""

    path: str | None = None
    problem: str | None = None
    """Why it cannot be compared with the log."""
    matches: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()
    pre_existing: tuple[str, ...] = ()
    explained: tuple[ExplainedChange, ...] = ()
    not_applied: tuple[str, ...] = ()
    """Files whose last edit was cut off before it landed."""
    unreadable: tuple[str, ...] = ()
    outside: tuple[str, ...] = ()
    """Edited files beyond the workspace, which are never opened."""
    temp_files: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    unfinished_git: tuple[str, ...] = ()
    """What git was in the middle of, such as `a merge`."""
    base_sha: str | None = None
    head_sha: str | None = None
    base_moved: bool | None = None
    commits: tuple[str, ...] = ()
    """The session's own, as short id and subject."""
    repeated_commits: tuple[str, ...] = ()
    other_sessions: tuple[OtherSession, ...] = ()


class StaleSubagent(Struct, frozen=True):
    """A subagent whose result predates a change to the code."""

    subagent_id: str
    session_id: str | None
    role: str
    base_sha: str | None
    reason: str


class Checkpoint(Struct, frozen=True, kw_only=True):
    """The newest note of progress that was left in the workspace."""

    path: str
    written_at: str
    base_sha: str | None
    base_holds: bool | None
    text: str


class Marker(Struct, frozen=True):
    """A file that says that an outside effect took place."""

    path: str
    written_at: str


class NextStep(Struct, frozen=True):
    """One thing for a person to do."""

    text: str
    commands: tuple[str, ...] = ()
    """Quoted for a shell, and never run."""


class Advice(Struct, frozen=True, kw_only=True):
    """A decision, with its reasons and all the evidence."""

    session_id: str
    session_name: str | None
    state: str
    decision: Recommendation
    reasons: tuple[str, ...]
    next_steps: tuple[NextStep, ...]
    checklist: tuple[Check, ...]
    interruption: Interruption
    last_confirmed: CallEvidence | None
    calls: tuple[CallEvidence, ...]
    workspace: Workspace
    repeated_effects: tuple[RepeatedEffect, ...]
    stale_subagents: tuple[StaleSubagent, ...]
    side_effect_markers: tuple[Marker, ...]
    checkpoint: Checkpoint | None
    resume_prompt: str
