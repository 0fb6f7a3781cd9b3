"""What a log can say, in words that belong to no one agent. Times are Unix seconds, and text is not redacted."""

from msgspec import Struct

from muse_exporter.model.cost import Usage
from muse_exporter.model.tools import Request, Tool, ToolResult
from muse_exporter.model.vocabulary import Outcome


class Event(Struct, gc=False):
    """Something that one record says."""

    at: float


# The session


class LogIdentified(Event):
    log_id: str


class WorkspaceDescribed(Event):
    workspace: str | None
    model: str | None
    muse_version: str | None


class ProcessDescribed(Event):
    pid: int | None
    cwd: str | None
    tmux_pane: str | None


class BranchObserved(Event):
    workspace: str | None
    branch: str | None
    commit: str | None


class Renamed(Event):
    name: str


class ModelConfigured(Event):
    model: str


class ProcessEnded(Event):
    """The process exited, or a later one found that it had died. In that case `at` is the time of the finding."""

    crashed: bool


class OutputOmitted(Event):
    """A command printed something that the log leaves out. `at` is the earliest that this can have been."""


class InternalTaskProposed(Event):
    """A task that the agent runs for itself, such as naming the session. It may call the model."""

    task_id: str


# The person


class PersonSpoke(Event):
    """The person sent a message, perhaps in the middle of a run."""


class PersonQuit(Event):
    """The person told the agent to exit."""


class StopRequested(Event):
    """The person used the command that stops work in the background."""


# Runs


class RunAttributed(Event):
    """Says who starts the next run."""

    by_person: bool


class RunEvent(Event):
    """Proof that a run exists, even where its start is missing."""

    run_id: str | None


class RunStarted(RunEvent):
    prompt_is_empty: bool = False


class SpentQuota(Struct, frozen=True, gc=False):
    """The model's provider refuses all requests until the subscription's quota is reset."""

    resets_at: float | None


class RunEnded(RunEvent):
    outcome: Outcome
    verdict: str
    """The log's own word, to be shown where the outcome is unknown."""
    reason: str | None
    last_message: str | None
    spent_quota: SpentQuota | None = None
    was_stopped: bool = False
    """It was cancelled from outside: on purpose, or by a shutdown."""


class RunOrphaned(RunEvent):
    """A resume found the run open and its process gone."""


class ModelSpoke(RunEvent):
    text: str | None
    """None for reasoning and other signs of a response that are not a message."""


class ModelProposed(RunEvent):
    """A task was made for a model call."""

    task_id: str


class ModelAttempted(RunEvent):
    """One attempt at a model call began or succeeded."""

    task_id: str
    succeeded: bool


class ModelRetrying(RunEvent):
    task_id: str
    attempt: int
    max_attempts: int | None
    delay: float
    error_kind: str


class ModelCompleted(RunEvent):
    model: str | None
    duration: float
    finish_reason: str | None
    usage: Usage


class TokensSpent(Event):
    """A cost that has no model call of its own."""

    model: str | None
    usage: Usage


class RunUsageStated(RunEvent):
    """The tokens of the whole run so far."""

    by_model: list[tuple[str | None, Usage]]


class TodosUpdated(RunEvent):
    completed: tuple[str, ...]
    remaining: tuple[str, ...]
    in_progress: str | None


# Tool calls


class CallsAnnounced(RunEvent):
    """The model asked for these calls."""

    requests: list[Request]


class CallProposed(RunEvent):
    """A task was made for a call, which may still need approval."""

    task_id: str
    tool: Tool


class CallLinked(RunEvent):
    """Joins a task to its call."""

    task_id: str | None
    call_id: str
    tool: Tool
    has_begun: bool


class CallReturned(RunEvent):
    task_id: str | None
    call_id: str
    outcome: Outcome | None
    timed_out: bool
    still_running: bool


class ResultsReturned(RunEvent):
    """The results, by call id, that no `OutputReturned` has brought."""

    results: list[tuple[str, ToolResult]]


class ResultsCommitted(RunEvent):
    """The model has these calls' results. Each outcome is only what the result's wording suggests."""

    outcomes: list[tuple[str, Outcome]]


class TaskEvent(Event):
    """A change in a task of any kind: a call, a model call, a worker or bookkeeping."""

    task_id: str


class TaskBegan(TaskEvent):
    """The task started to run."""


class TaskMoved(TaskEvent):
    """The task shows a sign of life, and nothing more."""


class OutputStreamed(TaskEvent):
    """A running task printed something."""

    text: str


class OutputReturned(TaskEvent):
    """The task's result was logged."""

    result: ToolResult


class OutputSaved(TaskEvent):
    """Names the file that holds the whole of a result that was cut."""

    path: str


class TaskEnded(TaskEvent):
    outcome: Outcome
    timed_out: bool
    refused_by_policy: bool
    was_stopped: bool = False
    """It was cancelled from outside: on purpose, or by a shutdown."""


class TaskBackgrounded(TaskEvent):
    """The task goes on without its run."""


class WorkflowLaunched(TaskEvent):
    """The task is a workflow, which starts subagents one after another."""


class MonitorReported(Event):
    """A monitor's command printed something, or closed its output."""

    task_id: str | None
    text: str
    has_ended: bool


# Waits


class ApprovalRequested(RunEvent):
    approval_id: str
    task_id: str | None
    request: Request
    network_target: str | None
    """Set when a running command asks for the network."""
    needs_person: bool


class ApprovalReviewed(Event):
    approval_id: str
    needs_person: bool
    cost: TokensSpent | None


class WaitSettled(Event):
    wait_id: str
    decision: str
    decided_by: str | None


class QuestionAsked(RunEvent):
    prompt_id: str
    request: Request
    text: str
    choices: str = ""
    """The end of `text`, if it lists the replies on offer."""


# Subagents


class WorkerSpawned(RunEvent):
    subagent_id: str
    role: str
    task_id: str | None


class WorkerBound(Event):
    """Joins a subagent to its own session, and to the call that spawned it."""

    subagent_id: str
    child_session_id: str | None
    call_id: str | None


class WorkerReported(Event):
    subagent_id: str
    outcome: Outcome
