"""The shape of `status --json` and `/api/sessions`, which OpenAPI describes. Keys are only ever added."""

from dataclasses import dataclass

from muse_exporter.model.alerts import Severity
from muse_exporter.model.ci import CiState
from muse_exporter.model.decision import Choice, Way
from muse_exporter.model.report import Subagent
from muse_exporter.model.stall import StallKind
from muse_exporter.model.vocabulary import BlockerKind, Heartbeat, Liveness, State


@dataclass
class TestsJson:
    passed: int
    failed: int
    skipped: int
    done: int
    total: int | None
    finished: bool
    unit: str
    outdated: bool
    failed_earlier: int
    failing: list[str]


@dataclass
class StallJson:
    kind: StallKind
    since: str
    summary: str


@dataclass
class MilestonesJson:
    completed: list[str]
    remaining: list[str]


@dataclass
class CheckInJson:
    about_to: str
    why: str
    considered: str
    if_no: str
    before: str


@dataclass
class BlockerJson:
    kind: BlockerKind
    since: str
    summary: str
    check_in: CheckInJson | None
    subagent: Subagent | None
    question_id: str | None


@dataclass
class OpenCallJson:
    call_id: str
    summary: str
    since: str
    running: bool


@dataclass
class TokensJson:
    input: int
    output: int
    cache_read: int
    reasoning: int


@dataclass
class AlertJson:
    name: str
    severity: Severity
    since: str


@dataclass
class AcknowledgementJson:
    by: str | None
    at: str
    until: str | None
    note: str | None


@dataclass
class DecisionJson:
    at: str
    choice: Choice
    by: str | None
    way: Way
    subject: str | None
    note: str | None
    result_id: str | None


@dataclass
class CiJson:
    state: CiState
    sha: str
    url: str | None


@dataclass
class SessionJson:
    session_id: str
    run_id: str | None
    trace_id: str | None
    session_name: str | None
    lane: str
    host: str
    pid: int | None
    tmux_pane: str | None
    acknowledged: bool
    acknowledgement: AcknowledgementJson | None
    decisions: list[DecisionJson]
    before_first_start: bool
    alerts: list[AlertJson]
    silenced_alerts: list[AlertJson]
    workspace: str | None
    branch: str | None
    base_sha: str | None
    head_sha: str | None
    pr: str | None
    ci: CiJson | None
    model: str | None
    muse_version: str | None
    state: State
    reason: str
    heartbeat: Heartbeat | None
    process: Liveness
    phase: str | None
    working_on: str | None
    next_checkpoint: str | None
    started_at: str | None
    ended_at: str | None
    last_heartbeat_at: str | None
    last_material_change_at: str | None
    last_advance_at: str | None
    quota_resets_at: str | None
    stall: StallJson | None
    tests: TestsJson | None
    milestones: MilestonesJson
    blockers: list[BlockerJson]
    open_calls: list[OpenCallJson]
    tool_calls: dict[str, int]
    tokens: TokensJson
    cost_usd: float | None
    unpriced_models: list[str]
    budget_usd: float | None
    unconfirmed_effects: list[str]
    repeated_effects: list[str]
    shares_workspace_with: list[str]


@dataclass
class ProblemJson:
    path: str
    line: int | None
    message: str


@dataclass
class SessionsJson:
    sessions: list[SessionJson]
    problems: list[ProblemJson]
