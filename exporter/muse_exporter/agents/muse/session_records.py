"""Translates the records that describe a session, its runs and its subagents."""

from muse_exporter.agents.muse import wire
from muse_exporter.agents.muse.decoding import text_of
from muse_exporter.agents.muse.quota import spent_quota
from muse_exporter.agents.muse.wire import Payload
from muse_exporter.model import events
from muse_exporter.model.cost import Usage
from muse_exporter.model.events import Event
from muse_exporter.model.vocabulary import Outcome

ORPHANED = "resume_reconcile:"
"""Starts the reason with which a resume cancels what a dead process left open."""
STOPPED = "cancelled by runtime client"
"""The reason for a stop on purpose and for a shutdown alike."""
_RUN_OUTCOMES = {"completed": Outcome.OK, "failed": Outcome.ERROR, "cancelled": Outcome.CANCELLED}


def run_id(payload: Payload) -> str | None:
    return payload.run_id or payload.run_stream.id


def usage(counts: wire.Usage | None) -> Usage:
    if counts is None:
        return Usage()
    total_in, total_out = counts.input_tokens or 0, counts.output_tokens or 0
    cache_read = counts.cache_read_tokens or counts.cached_tokens or counts.cached_input_tokens or 0
    reasoning = counts.reasoning_tokens or 0
    # A part never exceeds its whole, or a counter would run backwards.
    cache_write = counts.cache_write_tokens or 0
    return Usage(total_in, total_out, min(cache_read, total_in), cache_write, min(reasoning, total_out))


def model_name(event: wire.Event) -> str | None:
    return event.model.model_id if isinstance(event.model, wire.Model) else event.model


def metadata(at: float, payload: Payload) -> Event:
    record = payload.record
    return events.WorkspaceDescribed(at, record.workspace_root, record.model_id, record.build.semver)


def route_facts(at: float, payload: Payload) -> Event:
    return events.ProcessDescribed(at, payload.record.pid, payload.record.cwd, payload.record.tmux_pane)


def branch(at: float, payload: Payload) -> Event:
    record = payload.record
    name = record.reference.name if record.reference else None
    return events.BranchObserved(at, record.workspace_root, name, record.commit)


def renamed(at: float, payload: Payload) -> Event | None:
    return events.Renamed(at, payload.new_name) if payload.new_name else None


def model_configured(at: float, payload: Payload) -> Event | None:
    model = payload.record.effective.model_id or payload.record.model_id or payload.model_id
    return events.ModelConfigured(at, model) if model else None


def session_end(at: float, payload: Payload) -> Event:
    return events.ProcessEnded(at, crashed=payload.record.exit_reason == "crash_inferred")


def opened(at: float, payload: Payload) -> Event | None:
    return resumed(at, payload) if payload.record.resume else None


def resumed(at: float, payload: Payload) -> Event:
    """Ends the earlier process, which owned whatever is still open at a resume."""
    return events.ProcessEnded(at, crashed=True)


def run_started(at: float, payload: Payload) -> Event:
    return events.RunStarted(at, run_id(payload), prompt_is_empty=payload.event.prompt == wire.NO_TEXT)


def run_terminal(at: float, payload: Payload) -> Event:
    verdict, reason = payload.event.terminal or payload.terminal or "", payload.event.reason or payload.reason
    if reason and reason.startswith(ORPHANED):
        return events.RunOrphaned(at, run_id(payload))
    outcome = _RUN_OUTCOMES.get(verdict, Outcome.UNKNOWN)
    quota = spent_quota(reason) if outcome is Outcome.ERROR else None
    last_message, was_stopped = text_of(payload.text) or None, STOPPED in (reason or "")
    return events.RunEnded(at, run_id(payload), outcome, verdict, reason, last_message, quota, was_stopped)


def run_retracted(at: float, payload: Payload) -> Event:
    """The person took their message back, which cancels the run unless its `terminal` has done so."""
    return events.RunEnded(at, run_id(payload), Outcome.CANCELLED, "cancelled", None, None)


def run_usage(at: float, payload: Payload) -> Event:
    return events.RunUsageStated(at, run_id(payload), [(each.model, usage(each)) for each in payload.models])


def message(at: float, payload: Payload) -> Event:
    return events.ModelSpoke(at, run_id(payload), text_of(payload.event.text))


def model_activity(at: float, payload: Payload) -> Event:
    return events.ModelSpoke(at, run_id(payload), None)


def model_completed(at: float, payload: Payload) -> Event:
    event = payload.event
    seconds = min((event.duration_ms or 0) / 1000, at)
    return events.ModelCompleted(
        at, run_id(payload), model_name(event), seconds, event.finish_reason, usage(event.usage)
    )


def usage_attribution(at: float, payload: Payload) -> Event | None:
    record = payload.event.record
    if record is None or record.usage_family != "compaction":
        return None  # the other families repeat `model_completed`
    return events.TokensSpent(at, None, usage(record.quantity))


def todos(at: float, payload: Payload) -> Event | None:
    if (items := payload.event.items) is None:
        return None
    return events.TodosUpdated(
        at,
        run_id(payload),
        completed=tuple(item.text for item in items if item.status == "completed"),
        remaining=tuple(item.text for item in items if item.status not in ("completed", "cancelled")),
        in_progress=next((item.text for item in items if item.status == "in_progress"), None),
    )


def worker_spawned(at: float, payload: Payload) -> Event | None:
    record = payload.record
    if record.subagent_id is None:
        return None
    return events.WorkerSpawned(at, record.parent_run_id, record.subagent_id, record.role or "worker", record.task_id)


def worker_bound(at: float, payload: Payload) -> Event | None:
    record = payload.record
    if record.subagent_id is None:
        return None
    child = record.child_session_id or record.subagent_session_id
    return events.WorkerBound(at, record.subagent_id, child, record.dispatched_via_tool_call_id)


def worker_reported(at: float, payload: Payload) -> Event | None:
    record = payload.record
    if record.subagent_id is None:
        return None
    outcome = {None: Outcome.OK, "cancelled": Outcome.CANCELLED}.get(record.error_kind or None, Outcome.ERROR)
    return events.WorkerReported(at, record.subagent_id, outcome)
