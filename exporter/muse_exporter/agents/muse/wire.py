"""The parts of Muse's JSON that are used. Decoding skips all else, and leaves large texts raw.

One struct serves every kind of event, so that a line is decoded in one pass. `decoding` copes with a
field that some other event uses with another type.
"""

from typing import Annotated

from msgspec import Meta, Raw, Struct

Count = Annotated[int, Meta(ge=0, le=2**53)]
Micros = Annotated[int, Meta(gt=10**14, lt=2**53)]
"""From 1973, so that milliseconds are not taken for it, to 2255, which a span's nanoseconds can still hold."""
Id = Annotated[str, Meta(max_length=512)]

NO_TEXT = Raw(b'""')
NO_VALUE = Raw(b"{}")
NO_ENVELOPE = Raw(b"null")


class Stream(Struct, frozen=True, gc=False):
    kind: str | None = None
    id: Id | None = None


class Kind(Struct, frozen=True, gc=False):
    kind: str | None = None


class Usage(Struct, frozen=True, gc=False):
    input_tokens: Count | None = None
    output_tokens: Count | None = None
    cache_read_tokens: Count | None = None
    cached_tokens: Count | None = None
    cached_input_tokens: Count | None = None
    cache_write_tokens: Count | None = None
    reasoning_tokens: Count | None = None


class ModelUsage(Usage, frozen=True, gc=False):
    model: Id | None = None


class Completion(Struct, frozen=True, gc=False):
    kind: str | None = None
    terminal: Kind = Kind()


class Ending(Struct, frozen=True, gc=False):
    kind: str | None = None
    task_completion: Completion | None = None


class Build(Struct, frozen=True, gc=False):
    semver: Id | None = None


class Reference(Struct, frozen=True, gc=False):
    name: str | None = None


class Model(Struct, frozen=True, gc=False):
    model_id: Id | None = None


class Record(Struct, frozen=True, gc=False):
    workspace_root: str | None = None
    model_id: Id | None = None
    effective: Model = Model()
    build: Build = Build()
    pid: Count | None = None
    cwd: str | None = None
    tmux_pane: Id | None = None
    resume: bool | None = None
    reference: Reference | None = None
    commit: Id | None = None
    exit_reason: str | None = None
    payload_type: str | None = None
    command: str | Kind | None = None
    call_id: Id | None = None
    task_id: Id | None = None
    tool_name: Id | None = None
    outcome: Ending | str | None = None
    pending_action_id: Id | None = None
    subagent_id: Id | None = None
    role: str | None = None
    parent_run_id: Id | None = None
    child_session_id: Id | None = None
    subagent_session_id: Id | None = None
    dispatched_via_tool_call_id: Id | None = None
    error_kind: str | None = None
    usage_family: str | None = None
    quantity: Usage | None = None


class ToolCall(Struct, frozen=True, gc=False):
    call_id: Id | None = None
    name: Id | None = None
    args: Raw = NO_TEXT


class Result(Struct, frozen=True, gc=False):
    tool_call_id: Id | None = None
    text: Raw = NO_TEXT


class Todo(Struct, frozen=True, gc=False):
    text: str = ""
    status: str = ""


class Option(Struct, frozen=True, gc=False):
    label: str = ""


class Question(Struct, frozen=True, gc=False):
    header: str | None = None
    question: str | None = None
    options: tuple[Option, ...] = ()


class Facet(Struct, frozen=True, gc=False):
    operation: str | None = None
    attempt: Count | None = None
    max_attempts: Count | None = None
    retry_delay_ms: Count | None = None
    error_kind: Id | None = None


class Details(Struct, frozen=True, gc=False):
    phase: str | None = None
    facets: tuple[Facet, ...] = ()


class OutputRef(Struct, frozen=True, gc=False):
    path: str | None = None


class Origin(Struct, frozen=True, gc=False):
    command: str | None = None


class Subject(Struct, frozen=True, gc=False):
    origin: Origin | None = None


class Event(Struct, frozen=True, gc=False):
    kind: str | None = None
    task_kind: Id | None = None
    idempotency_key: str | None = None
    terminal: str | None = None
    reason: str | None = None
    text: Raw = NO_TEXT
    chunk: Raw = NO_TEXT
    prompt: Raw = NO_VALUE
    body: Raw = NO_TEXT
    source: Raw = NO_VALUE
    workflow_task_id: Id | None = None
    model: Id | Model | None = None
    duration_ms: Count | None = None
    finish_reason: Id | None = None
    usage: Usage | None = None
    record: Record | None = None
    details: Details | None = None
    output_ref: OutputRef | None = None
    tool_calls: tuple[ToolCall, ...] = ()
    results: tuple[Result, ...] = ()
    items: tuple[Todo, ...] | None = None
    questions: tuple[Question, ...] = ()
    prompt_id: Id | None = None
    pending_action_id: Id | None = None
    task_id: Id | None = None
    tool_call_id: Id | None = None
    tool_name: Id | None = None
    raw_args: Raw = NO_TEXT
    approval_subject: Subject | None = None
    presentation_phase: str | None = None
    status: str | None = None
    outcome: str | Kind | None = None
    decision: str | Kind | None = None
    decision_source: Kind | None = None


class Payload(Struct, frozen=True, gc=False):
    kind: str | None = None
    run_id: Id | None = None
    task_id: Id | None = None
    event: Event = Event()
    record: Record = Record()
    new_name: str | None = None
    # `muse exec --json` keeps these one level up.
    run_stream: Stream = Stream()
    model_id: Id | None = None
    terminal: str | None = None
    reason: str | None = None
    call_id: Id | None = None
    text: Raw = NO_TEXT
    models: tuple[ModelUsage, ...] = ()


class Child(Struct, frozen=True, gc=False):
    record_json: str = ""


class Exported(Struct, frozen=True, gc=False):
    """An entry of `muse export`. One that stands for a marker has no envelope."""

    envelope: Raw = NO_ENVELOPE


class Line(Struct, frozen=True, gc=False):
    """An envelope, a frame of envelopes, a marker, or a whole export."""

    schema_version: Count | None = None
    stream: Stream = Stream()
    sequence: Count | None = None
    recorded_at: Micros | None = None
    payload_type: str | None = None
    payload: Payload = Payload()
    retained_frame: str | None = None
    children: tuple[Child, ...] = ()
    retained_marker: str | None = None
    export_schema_version: Count | None = None
    events: tuple[Exported, ...] = ()
