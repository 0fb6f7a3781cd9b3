"""Translates the records of tool calls, model calls, approvals and questions."""

import re

from muse_exporter.agents.muse import wire
from muse_exporter.agents.muse.decoding import text_of
from muse_exporter.agents.muse.session_records import ORPHANED, STOPPED, model_name, run_id, usage
from muse_exporter.agents.muse.tools import OUTCOMES, parse_arguments, tool_named
from muse_exporter.agents.muse.wire import Payload
from muse_exporter.model import events
from muse_exporter.model.events import Event
from muse_exporter.model.tools import Arguments, Request
from muse_exporter.model.vocabulary import Outcome

_POLICY_REFUSAL = re.compile(r"tool denied|approval aborted|denied by|blocked by")
_DECIDERS = {"human_approval": "person", "llm_judge": "judge"}


def task_id(payload: Payload) -> str:
    return payload.task_id or payload.event.task_id or ""


def _word(value: str | wire.Kind | wire.Ending | None) -> str:
    return (value if isinstance(value, str) else value and value.kind) or ""


def proposed(at: float, payload: Payload) -> Event | None:
    family, _, name = (payload.event.task_kind or "").partition(".")
    if family == "tool":
        return events.CallProposed(at, run_id(payload), task_id(payload), tool_named(name))
    if payload.event.task_kind == "workflow.run.native":
        return events.WorkflowLaunched(at, task_id(payload))
    if family == "model":
        return events.ModelProposed(at, run_id(payload), task_id(payload))
    return events.InternalTaskProposed(at, task_id(payload)) if family in ("reminder", "session_name") else None


def began(at: float, payload: Payload) -> Event:
    return events.TaskBegan(at, task_id(payload))


def status(at: float, payload: Payload) -> Event:
    details = payload.event.details
    for facet in details.facets if details else ():
        if facet.attempt is None or not (facet.operation or "model").startswith("model"):
            continue
        if details and details.phase == "retry_scheduled":
            delay, error_kind = (facet.retry_delay_ms or 0) / 1000, facet.error_kind or "other"
            return events.ModelRetrying(
                at, run_id(payload), task_id(payload), facet.attempt, facet.max_attempts, delay, error_kind
            )
        return events.ModelAttempted(at, run_id(payload), task_id(payload), facet.error_kind == "stream_succeeded")
    return events.TaskMoved(at, task_id(payload))


def tool_delta(at: float, payload: Payload) -> Event:
    return events.OutputStreamed(at, task_id(payload), text_of(payload.event.chunk))


def output_ref(at: float, payload: Payload) -> Event | None:
    reference = payload.event.output_ref
    return events.OutputSaved(at, task_id(payload), reference.path) if reference and reference.path else None


def task_ended(at: float, payload: Payload) -> Event:
    kind, reason = payload.event.kind or "", payload.event.reason
    if reason is None:
        return events.TaskEnded(at, task_id(payload), OUTCOMES[kind], kind == "timed_out", False)
    outcome = Outcome.UNKNOWN if reason.startswith(ORPHANED) else OUTCOMES[kind]
    was_refused = bool(_POLICY_REFUSAL.search(reason))
    return events.TaskEnded(at, task_id(payload), outcome, kind == "timed_out", was_refused, STOPPED in reason)


def effect_started(at: float, payload: Payload) -> Event | None:
    record = payload.record
    if record.call_id is None:
        return None
    return events.CallLinked(at, run_id(payload), record.task_id, record.call_id, tool_named(record.tool_name), True)


def effect_terminal(at: float, payload: Payload) -> Event | None:
    record = payload.record
    if record.call_id is None:
        return None
    verdict = _word(record.outcome)
    completion = record.outcome.task_completion if isinstance(record.outcome, wire.Ending) else None
    if completion and completion.kind == "pending":
        return events.CallReturned(at, run_id(payload), record.task_id, record.call_id, None, False, True)
    if completion and completion.kind == "terminal":
        verdict = _word(completion.terminal)  # the outer verdict only says that the command was launched
    return events.CallReturned(
        at, run_id(payload), record.task_id, record.call_id, OUTCOMES.get(verdict), verdict == "timed_out", False
    )


def approval_requested(at: float, payload: Payload) -> Event | None:
    event, subject = payload.event, payload.event.approval_subject
    if event.pending_action_id is None:
        return None
    tool, network_target = event.tool_name or "unknown", None
    if tool == "network":
        tool, network_target = "bash", text_of(event.raw_args)
        arguments = Arguments(command=subject.origin.command if subject and subject.origin else None)
    else:
        arguments = parse_arguments(tool, event.raw_args)
    request = Request(event.tool_call_id or "", tool_named(tool), arguments)
    needs_person = event.presentation_phase != "automated_reviewing"
    return events.ApprovalRequested(
        at, run_id(payload), event.pending_action_id, event.task_id, request, network_target, needs_person
    )


def approval_reviewed(at: float, payload: Payload) -> Event:
    event = payload.event
    cost = events.TokensSpent(at, model_name(event), usage(event.usage)) if event.usage else None
    return events.ApprovalReviewed(at, event.pending_action_id or "", event.status != "approved", cost)


def approval_decided(at: float, payload: Payload) -> Event:
    event = payload.event
    decision = "approved" if _word(event.decision).startswith("approved") else "denied"
    decided_by = _DECIDERS.get(_word(event.decision_source), "other")
    return events.WaitSettled(at, event.pending_action_id or "", decision, decided_by)


def approval_wait_ended(at: float, payload: Payload) -> Event:
    """Settles a wait whose decision record is missing."""
    decision = {"approved": "approved", "aborted": "denied"}.get(_word(payload.record.outcome), "unanswered")
    return events.WaitSettled(at, payload.record.pending_action_id or "", decision, None)


def question_asked(at: float, payload: Payload) -> Event:
    event = payload.event
    lines = []
    for question in event.questions:
        lines.append(question.question or question.header or "")
        if question.options:
            lines += ["", f"({' / '.join(option.label for option in question.options)})"]
    request = Request(event.tool_call_id or "", tool_named("request_user_input"))
    choices = lines[-1] if event.questions and event.questions[-1].options else ""
    return events.QuestionAsked(at, run_id(payload), event.prompt_id or "", request, "\n".join(lines), choices)


def question_settled(at: float, payload: Payload) -> Event:
    if _word(payload.event.outcome) in ("answered", "clarified"):  # else cancelled, or `timedOut`
        return events.WaitSettled(at, payload.event.prompt_id or "", "answered", "person")
    return events.WaitSettled(at, payload.event.prompt_id or "", "unanswered", None)
