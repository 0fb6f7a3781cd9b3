"""What each event does to an agent. A handler returns whether its event is a heartbeat."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from muse_exporter.fold.agent import AgentFold
from muse_exporter.model import events
from muse_exporter.model.steps import Run
from muse_exporter.model.vocabulary import Outcome

_Handler = Callable[[AgentFold, Any], bool]
_HANDLERS: dict[type[events.Event], _Handler] = {}


def apply(agent: AgentFold, event: events.Event, alive_at: float) -> None:
    """Folds one event into the agent. `alive_at` is when its process last showed itself alive."""
    agent.alive_at = alive_at
    is_models = agent.turns.idle is not None and _is_of_a_model_call(agent, event)
    if not _HANDLERS[type(event)](agent, event):
        return
    if (idle := agent.turns.idle) is not None and (is_models or _is_of(idle, agent, event)):
        agent.turns.idle_active_at = event.at
        return
    agent.moves += 1
    if event.at > agent.heartbeat_at:
        agent.heartbeat_at = event.at


def _is_of_a_model_call(agent: AgentFold, event: events.Event) -> bool:
    return isinstance(event, events.TaskEvent) and event.task_id in agent.models.by_task


def _is_of(run: Run, agent: AgentFold, event: events.Event) -> bool:
    return isinstance(event, events.RunEvent) and agent.runs.get(event.run_id) is run


def _handles(*kinds: type[events.Event]) -> Callable[[_Handler], _Handler]:
    def register(handler: _Handler) -> _Handler:
        _HANDLERS.update(dict.fromkeys(kinds, handler))
        return handler

    return register


# The person


@_handles(events.PersonSpoke)
def _on_person_spoke(agent: AgentFold, event: events.PersonSpoke) -> bool:
    agent.person_spoke(event.at)
    return False


@_handles(events.PersonQuit)
def _on_person_quit(agent: AgentFold, event: events.PersonQuit) -> bool:
    agent.turns.quit_at = event.at
    return False


@_handles(events.StopRequested)
def _on_stop_requested(agent: AgentFold, event: events.StopRequested) -> bool:
    agent.stops.requested(event.at)
    return False


# Runs


@_handles(events.RunAttributed)
def _on_run_attributed(agent: AgentFold, event: events.RunAttributed) -> bool:
    agent.turns.expect(by_person=event.by_person)
    return False


@_handles(events.RunStarted)
def _on_work(agent: AgentFold, event: events.RunEvent) -> bool:
    agent.working_run_of(event)
    return True


@_handles(events.RunEnded)
def _on_run_ended(agent: AgentFold, event: events.RunEnded) -> bool:
    run = agent.run_of(event)
    if run is not agent.runs.latest or run.verdict is not None:
        return False
    agent.take_verdict(event)
    return True


# The process


@_handles(events.WorkspaceDescribed, events.BranchObserved, events.Renamed, events.ModelConfigured)
def _on_fact(agent: AgentFold, event: events.Event) -> bool:
    agent.facts.take(event)
    if agent.runs.is_open and agent.runs.latest:
        agent.runs.latest.model = agent.facts.model
    return False


@_handles(events.LogIdentified)
def _on_identified(agent: AgentFold, event: events.LogIdentified) -> bool:
    agent.calls.log_id = event.log_id
    return False


@_handles(events.ProcessDescribed)
def _on_process(agent: AgentFold, event: events.ProcessDescribed) -> bool:
    if None not in (agent.facts.pid, event.pid) and event.pid != agent.facts.pid:
        agent.lose_process(event.at, crashed=True)
    return _on_fact(agent, event)


@_handles(events.ProcessEnded)
def _on_process_ended(agent: AgentFold, event: events.ProcessEnded) -> bool:
    agent.lose_process(event.at, crashed=event.crashed)
    return False


@_handles(events.RunOrphaned)
def _on_run_orphaned(agent: AgentFold, event: events.RunOrphaned) -> bool:
    if agent.run_of(event).outcome is None:
        agent.lose_process(event.at, crashed=True)
    return False


# The model


@_handles(events.ModelProposed)
def _on_model_proposed(agent: AgentFold, event: events.ModelProposed) -> bool:
    agent.stops.carried_on()
    agent.models.open(event.task_id, agent.working_run_of(event), event.at)
    return True


@_handles(events.InternalTaskProposed)
def _on_internal_task(agent: AgentFold, event: events.InternalTaskProposed) -> bool:
    agent.internal_tasks.append(event.task_id)
    return False


@_handles(events.ModelAttempted)
def _on_model_attempted(agent: AgentFold, event: events.ModelAttempted) -> bool:
    if event.task_id in agent.internal_tasks:
        return False
    if event.succeeded:
        agent.models.retry = None
    return _on_work(agent, event)


@_handles(events.ModelRetrying)
def _on_model_retrying(agent: AgentFold, event: events.ModelRetrying) -> bool:
    if event.task_id in agent.internal_tasks:
        return False
    agent.models.retrying(event, agent.working_run_of(event))
    return True


@_handles(events.ModelSpoke)
def _on_model_spoke(agent: AgentFold, event: events.ModelSpoke) -> bool:
    agent.working_run_of(event)
    if event.text:
        agent.said(event.text)
    return True


@_handles(events.ModelCompleted)
def _on_model_completed(agent: AgentFold, event: events.ModelCompleted) -> bool:
    run = agent.working_run_of(event)
    run.model = agent.facts.model = agent.models.complete(event, run).model
    agent.spending.add(run.model, event.usage, event.at)
    agent.stated_usage.itemised_run = run.key
    return True


@_handles(events.RunUsageStated)
def _on_usage_stated(agent: AgentFold, event: events.RunUsageStated) -> bool:
    for model, usage in agent.stated_usage.uncounted(agent.run_of(event).key, event):
        agent.spending.add(model or agent.facts.model, usage, event.at, is_one_request=False)
    return False


@_handles(events.TokensSpent)
def _on_tokens_spent(agent: AgentFold, event: events.TokensSpent) -> bool:
    agent.spending.add(event.model or agent.facts.model, event.usage, event.at)
    return False


@_handles(events.TodosUpdated)
def _on_todos(agent: AgentFold, event: events.TodosUpdated) -> bool:
    agent.todos = event
    agent.pace.note_milestones(len(event.completed), event.at)
    agent.closing.todos_written(any_left=bool(event.remaining))
    return agent.run_of(event).outcome is None


# Tool calls


@_handles(events.CallsAnnounced)
def _on_announced(agent: AgentFold, event: events.CallsAnnounced) -> bool:
    agent.calls.announce(event, agent.working_run_of(event))
    return True


@_handles(events.CallProposed)
def _on_proposed(agent: AgentFold, event: events.CallProposed) -> bool:
    agent.calls.propose(event, agent.working_run_of(event))
    return True


@_handles(events.CallLinked)
def _on_linked(agent: AgentFold, event: events.CallLinked) -> bool:
    return agent.calls.link(event, agent.run_of(event))


@_handles(events.CallReturned)
def _on_returned(agent: AgentFold, event: events.CallReturned) -> bool:
    return agent.calls.returned(event, agent.run_of(event))


@_handles(events.ResultsReturned)
def _on_results_returned(agent: AgentFold, event: events.ResultsReturned) -> bool:
    agent.run_of(event)
    agent.calls.answer(event)
    return False


@_handles(events.ResultsCommitted)
def _on_results(agent: AgentFold, event: events.ResultsCommitted) -> bool:
    is_open = agent.run_of(event).outcome is None
    agent.calls.commit(event)
    return is_open


@_handles(events.OutputOmitted)
def _on_output_omitted(agent: AgentFold, event: events.OutputOmitted) -> bool:
    agent.output_seen(event.at)
    return False


@_handles(events.TaskBegan, events.TaskMoved, events.TaskBackgrounded)
@_handles(events.OutputStreamed, events.OutputReturned, events.OutputSaved)
def _on_task(agent: AgentFold, event: events.TaskEvent) -> bool:
    task_id = event.task_id
    return task_id in agent.models.by_task or agent.calls.task_event(event) or task_id in agent.workers.workflows


@_handles(events.MonitorReported)
def _on_monitor_reported(agent: AgentFold, event: events.MonitorReported) -> bool:
    return agent.calls.monitored(event)


@_handles(events.TaskEnded)
def _on_task_ended(agent: AgentFold, event: events.TaskEnded) -> bool:
    is_orphan = event.outcome is Outcome.UNKNOWN
    if is_orphan:
        event = replace(event, at=agent.alive_at or event.at)
    if event.task_id in agent.models.by_task:
        agent.models.close(event.task_id, event.outcome, event.at)
        return not is_orphan
    stops_a_call = event.was_stopped and agent.calls.of_task(event.task_id) is not None
    was_work = agent.calls.task_event(event) or agent.workers.end_task(event)
    if stops_a_call or (event.was_stopped and was_work):
        agent.stops.stopped(event.at, was_work=was_work)
    return was_work and not is_orphan


# Waits


@_handles(events.ApprovalRequested)
def _on_approval_requested(agent: AgentFold, event: events.ApprovalRequested) -> bool:
    run = agent.working_run_of(event)
    current = agent.calls.find(event.request, event.task_id, run, event.at)
    if current is not None and event.network_target is not None:
        agent.calls.begin(current, event.at)
    agent.waits.request_approval(event, run, current, agent.fresh_check_in)
    return True


@_handles(events.ApprovalReviewed)
def _on_approval_reviewed(agent: AgentFold, event: events.ApprovalReviewed) -> bool:
    agent.waits.review(event.approval_id, event.at, needs_person=event.needs_person)
    if event.cost is not None:
        _on_tokens_spent(agent, event.cost)
    return True


@_handles(events.QuestionAsked)
def _on_question(agent: AgentFold, event: events.QuestionAsked) -> bool:
    run = agent.working_run_of(event)
    current = agent.calls.find(event.request, None, run, event.at)
    agent.waits.ask(event, run, current, agent.fresh_check_in)
    return True


@_handles(events.WaitSettled)
def _on_wait_settled(agent: AgentFold, event: events.WaitSettled) -> bool:
    wait = agent.waits.settle(event)
    if wait is not None and wait.person_needed_at is not None:
        agent.pace.start_afresh(event.at)
        if wait.check_in is not None:
            agent.check_in = None
    return wait is not None


# Workers


@_handles(events.WorkflowLaunched)
def _on_workflow_launched(agent: AgentFold, event: events.WorkflowLaunched) -> bool:
    agent.workers.workflows.add(event.task_id)
    return True


@_handles(events.WorkerSpawned)
def _on_worker_spawned(agent: AgentFold, event: events.WorkerSpawned) -> bool:
    agent.workers.spawn(event, agent.working_run_of(event), agent.facts.head_sha, agent.totals.checked_out)
    return True


@_handles(events.WorkerBound)
def _on_worker_bound(agent: AgentFold, event: events.WorkerBound) -> bool:
    is_unknown = event.child_session_id is not None and event.child_session_id not in agent.workers.by_child
    if is_unknown and event.call_id and agent.runs.latest:
        # A call dispatched it, so it is a worker even if the record of its spawn is unreadable.
        spawn = events.WorkerSpawned(event.at, None, event.subagent_id, "worker", None)
        agent.workers.spawn(spawn, agent.runs.latest, agent.facts.head_sha, agent.totals.checked_out)
    agent.workers.bind(event, agent.calls.key_of(event.call_id))
    return False


@_handles(events.WorkerReported)
def _on_worker_reported(agent: AgentFold, event: events.WorkerReported) -> bool:
    return agent.workers.close(event.subagent_id, event.outcome, event.at)
