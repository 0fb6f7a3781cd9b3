"""Finds the translator for each type of record. Names such as `started` mean nothing without their family."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from msgspec import Struct

from muse_exporter.agents.muse import inbox_records as inbox
from muse_exporter.agents.muse import session_records as session
from muse_exporter.agents.muse import task_records as task
from muse_exporter.agents.muse.call_records import CallRecords
from muse_exporter.agents.muse.tools import OUTCOMES
from muse_exporter.agents.muse.wire import Payload
from muse_exporter.model.events import Event

Translator = Callable[[float, Payload], Event | None]
CallTranslator = Callable[[CallRecords, float, Payload], Iterator[Event]]


class Route(Struct, frozen=True):
    """How to read one type of record. Bookkeeping has no translator."""

    translate: Translator | None = None
    translate_call: CallTranslator | None = None
    proves_life: bool = True
    """False for what a resume may write before it notes that the earlier process died."""
    unknown_type: str | None = None


_OPENING: dict[str, Translator] = {
    "runtime.session.metadata": session.metadata,
    "runtime.session.route_facts": session.route_facts,
    "session.opened.observed": session.opened,
    "session.resumed": session.resumed,
    "session.workspace_branch.observed": session.branch,
    "session.end": session.session_end,
}
_OPENING_BOOKKEEPING = (
    "runtime.session.permission_",
    "runtime.session.capture_selection",
    "runtime.session/security_mode",
    "runtime.session/agent_tree_",
    "session.startup_phases.",
    "session.fork.",
    "session.started",
    "session.login.",
    "session.resource_pressure.",
    "session.subscription_entrypoint.",
    "runtime.session_start.",
    "runtime.mcp_tool_identity_catalog",
    "runtime.model_selection.",
)

_WORK: dict[str, Translator] = {
    "session.name.changed": session.renamed,
    "run.model.configured": session.model_configured,
    "runtime.model_reconfigure.completed": session.model_configured,
    "run/started": session.run_started,
    "run/terminal": session.run_terminal,
    "run/run_retracted": session.run_retracted,
    "run/model_completed": session.model_completed,
    "run/model_response_created": session.model_activity,
    "run/reasoning_committed": session.model_activity,
    "run/reasoning_summary_delta": session.model_activity,
    "run/reasoning_summary_committed": session.model_activity,
    "run/assistant_message_committed": session.message,
    "run/goal_usage_attribution": session.usage_attribution,
    "run/todo_snapshot_updated": session.todos,
    "run/user_input_prompt_requested": task.question_asked,
    "run/user_input_prompt_settled": task.question_settled,
    "run/inbox_item_queued": inbox.item_queued,
    "run/task_backgrounded": inbox.task_backgrounded,
    "run/workflow_run_launched": inbox.workflow_launched,
    "runtime.retained_fact": inbox.retained_fact,
    "runtime.user_intent.accepted": inbox.person_typed,
    "command.invoked": inbox.command_invoked,
    "task/task_backgrounded": inbox.task_backgrounded,
    "task/proposed": task.proposed,
    "task/started": task.began,
    "task/status": task.status,
    "task/tool_delta": task.tool_delta,
    "task/tool_output_ref": task.output_ref,
    **{f"task/{ending}": task.task_ended for ending in OUTCOMES},
    "tool_batch.effect.started": task.effect_started,
    "tool_batch.effect.terminal": task.effect_terminal,
    "approval/requested": task.approval_requested,
    "approval/automated_review_completed": task.approval_reviewed,
    "approval/decision_applied": task.approval_decided,
    "approval_wait.effect.terminal": task.approval_wait_ended,
    "subagent.control.spawn_accepted": session.worker_spawned,
    "subagent.control.child_session_bound": session.worker_bound,
    "subagent.control.start_attested": session.worker_bound,
    "subagent.control.result_ready": session.worker_reported,
    # `muse exec --json`
    "run.lifecycle.started": session.run_started,
    "run.output.delta": session.model_activity,
    "run.terminal": session.run_terminal,
    "run.usage": session.run_usage,
}
_CALLS: dict[str, CallTranslator] = {
    "run/assistant_tool_calls_committed": CallRecords.announced,
    "task/scheduled": CallRecords.scheduled,
    "task/side_effect_intent": CallRecords.scheduled,
    "task/output": CallRecords.output,
    "run/tool_result_batch_committed": CallRecords.results,
    "tool.result": CallRecords.exec_result,
}
_BOOKKEEPING = (
    "run/context_",
    "run/goal_",
    "run/hook_",
    "run/inbox_delivery_anomaly",
    "run/inbox_item_",
    "run/memory_reminder_",
    "run/model_failure_terminal_intent",  # the run's `terminal` follows, with the reason
    "run/model_input_",
    "run/model_request_configured",
    "run/model_user_messages",
    "run/provider_request_",
    "run/reminder_",
    "run/resource_usage_sampled",
    "run/run_fatal_error_classified",  # the run's `terminal` follows, with the reason
    "run/skill_",
    "run/task_stream_linked",
    "run/tool_result_model_visible_content",
    "run/tool_results_cleared",
    "run/user_prompt_display",
    "run/workflow_",
    "task/accepted",
    "approval/automated_review_started",
    "approval/policy_persistence_",
    "approval/stage_requirement_resolved",
    "approval_wait.effect.started",
    "async.owner.",
    "peer_message.",
    "reminder.",
    "runtime.branch_seed.",
    "runtime.command",
    "runtime.reasoning_effort_reconfigure",
    "runtime.session.message_receipt.",
    "runtime.session.task",
    "runtime.session_handoff.",
    "runtime.user_intent.",
    "session.run.linked",
    "session.side.",
    "subagent.control.",
    "task.stream.linked",
    "turn.input.",
    "user_shell.",  # a command that the person typed, which is not the agent's work
)


@lru_cache(maxsize=1024)
def route(payload_type: str, family: str | None, kind: str | None) -> Route:
    name = _name(payload_type, family, kind)
    if name in _WORK or name in _CALLS:
        return Route(_WORK.get(name), _CALLS.get(name))
    if name in _OPENING or name.startswith(_OPENING_BOOKKEEPING):
        return Route(_OPENING.get(name), proves_life=False)
    if name.startswith(_BOOKKEEPING):
        return Route()
    return Route(proves_life=False, unknown_type=name[:100])


def _name(payload_type: str, family: str | None, kind: str | None) -> str:
    if payload_type == "runtime.session":
        return f"{family}/{kind}" if family in ("run", "task", "approval") else f"{payload_type}/{family}"
    if payload_type.startswith("task.lifecycle."):
        return f"task/{kind}"
    return "run.terminal" if payload_type.startswith("run.terminal.") else payload_type
