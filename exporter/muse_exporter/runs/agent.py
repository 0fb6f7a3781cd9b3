"""Folds the events of one log: the main agent's, or a worker's."""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from msgspec.structs import replace

from muse_exporter.muse import events
from muse_exporter.muse.events import Request, Usage
from muse_exporter.muse.tools import NO_ARGUMENTS
from muse_exporter.runs.calls import Calls
from muse_exporter.runs.check_in import CheckIn, parse_check_in
from muse_exporter.runs.facts import SessionFacts
from muse_exporter.runs.model_calls import ModelCalls
from muse_exporter.runs.open_call import CallInProgress
from muse_exporter.runs.progress import Progress
from muse_exporter.runs.steps import Call, Run, Worker
from muse_exporter.runs.toolbox import Spent, Toolbox
from muse_exporter.runs.turns import Turns
from muse_exporter.runs.waits import Waits
from muse_exporter.runs.workers import Workers
from muse_exporter.vocabulary import Outcome


class Loss(NamedTuple):
    """The end of a process."""

    last_alive_at: float
    noticed_at: float
    crashed: bool


class Agent:
    """Each handler returns whether its event is a heartbeat."""

    def __init__(self, toolbox: Toolbox, worker: Worker | None = None) -> None:
        self.worker = worker
        self.facts = SessionFacts()
        self.progress = Progress()
        self.turns = Turns(toolbox, worker)
        self.calls = Calls(toolbox, self)
        self.waits = Waits(toolbox)
        self.models = ModelCalls(toolbox)
        self.workers = Workers(toolbox)
        self.tokens = Usage()
        self.todos: events.TodosUpdated | None = None
        self.heartbeat_at = 0.0
        self.moves = 0
        self.last_exit: Loss | None = None
        self.exits: deque[Loss] = deque(maxlen=100)
        """Each as it was first noticed: a resume says it several times."""
        self.losses: deque[Loss] = deque(maxlen=100)
        """The exits that cut work off."""
        self.interruption: Loss | None = None
        self.check_in: CheckIn | None = None
        """The run's last message, if it is a check-in that nobody has answered."""
        self._check_in_is_fresh = False
        self._chores: deque[str] = deque(maxlen=32)
        self.alive_at = 0.0
        """The last record that showed the process to be alive."""
        self._emit = toolbox.emit

    def apply(self, event: events.Event, alive_at: float) -> None:
        self.alive_at = alive_at
        if _HANDLERS[type(event)](self, event):
            self.moves += 1
            if event.at > self.heartbeat_at:
                self.heartbeat_at = event.at

    @property
    def has_work(self) -> bool:
        return self.turns.is_open or bool(self.workers) or self.calls.has_background_work

    def output_seen(self, at: float) -> None:
        """Some command printed something. With only a dev server running, that is no heartbeat."""
        if at > self.heartbeat_at and any(each.call.began_at is not None and each.call.is_work for each in self.calls):
            self.heartbeat_at = at

    # Runs

    def _run_of(self, event: events.RunEvent) -> Run:
        if (run := self.turns.get(event.run_id)) is not None:
            return run
        self._abandon_open_run(event.at)
        self.interruption = self.check_in = None
        self.progress.run_started()
        return self.turns.start(event.run_id or self.calls.log_id, event.at, self.facts)

    def _working_run_of(self, event: events.RunEvent) -> Run:
        """As `_run_of`, for new work, which revives a run that ended without a verdict."""
        run = self._run_of(event)
        if run.outcome is not None and run.verdict is None:
            self._abandon_open_run(event.at)
            self.turns.reopen(event.run_id)
            self.interruption = None
        return run

    def _abandon_open_run(self, at: float) -> None:
        if self.turns.is_open:  # another run has begun, so this one's terminal is missing
            self._end_run(self.alive_at or at, None, None)

    def _end_run(self, at: float, verdict: str | None, reason: str | None) -> None:
        cancelled = verdict == "cancelled"
        self.calls.close_foreground(at, cancelled=cancelled)
        self.waits.close_of(None, Outcome.CANCELLED, at)
        self.models.close_all(Outcome.CANCELLED if cancelled else Outcome.UNKNOWN, at)
        self.turns.end(at, verdict, reason)

    def _on_work(self, event: events.RunEvent) -> bool:
        self._working_run_of(event)
        return True

    def _on_run_ended(self, event: events.RunEnded) -> bool:
        run = self._run_of(event)
        if run is not self.turns.latest or run.verdict is not None:
            return False
        if event.last_message is not None:
            self.check_in = parse_check_in(event.last_message)
        if event.verdict != "cancelled":  # which may be no more than a resume tidying up
            self.interruption = None
        self._end_run(event.at, event.verdict or "", event.reason)
        return True

    # The process

    def _on_fact(self, event: events.Event) -> bool:
        self.facts.take(event)
        if self.turns.is_open and self.turns.latest:
            self.turns.latest.model = self.facts.model
        return False

    def _on_identified(self, event: events.LogIdentified) -> bool:
        self.calls.log_id = event.log_id
        return False

    def _on_process(self, event: events.ProcessDescribed) -> bool:
        if None not in (self.facts.pid, event.pid) and event.pid != self.facts.pid:
            self._lose_process(event.at, crashed=True)
        return self._on_fact(event)

    def _on_process_ended(self, event: events.ProcessEnded) -> bool:
        self._lose_process(event.at, crashed=event.crashed)
        return False

    def _on_run_orphaned(self, event: events.RunOrphaned) -> bool:
        if self._run_of(event).outcome is None:
            self._lose_process(event.at, crashed=True)
        return False

    def _lose_process(self, noticed_at: float, *, crashed: bool) -> None:
        at = (self.alive_at or noticed_at) if crashed else noticed_at
        self.last_exit = Loss(at, noticed_at, crashed)
        if not self.exits or self.exits[-1].last_alive_at != at:
            self.exits.append(self.last_exit)
        if self.has_work:
            self.interruption = self.last_exit
            self.losses.append(self.last_exit)
        self.waits.close_all(at)
        self.calls.close_all(at)
        self.models.close_all(Outcome.UNKNOWN, at)
        self.workers.close_all(at)
        if self.turns.is_open:
            self.turns.end(at)

    # The model

    def _on_model_proposed(self, event: events.ModelProposed) -> bool:
        self.models.open(event.task_id, self._working_run_of(event), event.at)
        return True

    def _on_chore(self, event: events.ChoreProposed) -> bool:
        self._chores.append(event.task_id)
        return False

    def _on_model_attempted(self, event: events.ModelAttempted) -> bool:
        if event.task_id in self._chores:
            return False
        if event.succeeded:
            self.models.retry = None
        return self._on_work(event)

    def _on_model_retrying(self, event: events.ModelRetrying) -> bool:
        if event.task_id in self._chores:
            return False
        self.models.retrying(event, self._working_run_of(event))
        return True

    def _on_model_spoke(self, event: events.ModelSpoke) -> bool:
        self._working_run_of(event)
        if event.text:
            self.check_in, self._check_in_is_fresh = parse_check_in(event.text), True
        return True

    def _on_model_completed(self, event: events.ModelCompleted) -> bool:
        run = self._working_run_of(event)
        run.model = self.facts.model = self.models.complete(event, run).model
        self._spend(run.model, event.usage)
        return True

    def _on_tokens_spent(self, event: events.TokensSpent) -> bool:
        self._spend(event.model or self.facts.model, event.usage)
        return False

    def _spend(self, model: str | None, usage: Usage) -> None:
        self.tokens += usage
        self._emit(Spent(model, usage))

    def _on_todos(self, event: events.TodosUpdated) -> bool:
        self.todos = event
        return self._run_of(event).outcome is None

    # Tool calls

    def _on_announced(self, event: events.CallsAnnounced) -> bool:
        self.calls.announce(event, self._working_run_of(event))
        return True

    def _on_proposed(self, event: events.CallProposed) -> bool:
        self.calls.propose(event, self._working_run_of(event))
        return True

    def _on_linked(self, event: events.CallLinked) -> bool:
        return self.calls.link(event, self._run_of(event))

    def _on_returned(self, event: events.CallReturned) -> bool:
        return self.calls.returned(event, self._run_of(event))

    def _on_results(self, event: events.ResultsCommitted) -> bool:
        is_open = self._run_of(event).outcome is None
        self.calls.results(event)
        return is_open

    def _on_output_omitted(self, event: events.OutputOmitted) -> bool:
        self.output_seen(event.at)
        return False

    def _on_task(self, event: events.TaskEvent) -> bool:
        return event.task_id in self.models or self.calls.task_event(event)

    def _on_task_ended(self, event: events.TaskEnded) -> bool:
        is_orphan = event.outcome is Outcome.UNKNOWN
        if is_orphan:
            event = replace(event, at=self.alive_at or event.at)
        if event.task_id in self.models:
            self.models.close(event.task_id, event.outcome, event.at)
            return not is_orphan
        return (self.calls.task_event(event) or self.workers.end_task(event)) and not is_orphan

    def call_opened(self, call: Call) -> None:
        self.progress.call_opened(call)

    def call_began(self, current: CallInProgress) -> None:
        self.progress.call_began(current)

    def call_closing(self, current: CallInProgress, at: float) -> None:
        self.waits.close_of(current, Outcome.CANCELLED, at)

    def call_closed(self, current: CallInProgress) -> None:
        call = current.call
        if call.effects or (call.command and not call.command.read_only):
            self._check_in_is_fresh = False  # it spoke of this action, not of the next
        self.progress.call_closed(current)
        self._emit(call)

    # Waits

    def _on_approval_requested(self, event: events.ApprovalRequested) -> bool:
        run = self._working_run_of(event)
        current = self.calls.find(event.request, event.task_id, run, event.at)
        if current is not None and event.network_target is not None:
            self.calls.begin(current, event.at)
        self.waits.request_approval(event, run, current, self.check_in if self._check_in_is_fresh else None)
        return True

    def _on_approval_reviewed(self, event: events.ApprovalReviewed) -> bool:
        self.waits.review(event.approval_id, event.at, needs_person=event.needs_person)
        if event.cost is not None:
            self._on_tokens_spent(event.cost)
        return True

    def _on_question(self, event: events.QuestionAsked) -> bool:
        run = self._working_run_of(event)
        current = self.calls.find(Request(event.call_id or "", "request_user_input", NO_ARGUMENTS), None, run, event.at)
        self.waits.ask(event, run, current, self.check_in if self._check_in_is_fresh else None)
        return True

    def _on_wait_settled(self, event: events.WaitSettled) -> bool:
        wait = self.waits.settle(event)
        if wait is not None and wait.check_in is not None and wait.person_needed_at is not None:
            self.check_in = None
        return wait is not None

    # Workers

    def _on_worker_spawned(self, event: events.WorkerSpawned) -> bool:
        self.workers.spawn(event, self._working_run_of(event), self.facts.head_sha)
        return True

    def _on_worker_bound(self, event: events.WorkerBound) -> bool:
        is_unknown = event.child_session_id is not None and event.child_session_id not in self.workers.by_child
        if is_unknown and event.call_id and self.turns.latest:
            # A call dispatched it, so it is a worker even if the record of its spawn is unreadable.
            spawn = events.WorkerSpawned(event.at, None, event.subagent_id, "worker", None)
            self.workers.spawn(spawn, self.turns.latest, self.facts.head_sha)
        self.workers.bind(event, self.calls.key_of(event.call_id))
        return False

    def _on_worker_reported(self, event: events.WorkerReported) -> bool:
        return self.workers.close(event.subagent_id, event.outcome, event.at)


_HANDLERS: dict[type[events.Event], Callable[[Agent, Any], bool]] = {
    events.LogIdentified: Agent._on_identified,
    events.WorkspaceDescribed: Agent._on_fact,
    events.BranchObserved: Agent._on_fact,
    events.Renamed: Agent._on_fact,
    events.ModelConfigured: Agent._on_fact,
    events.ProcessDescribed: Agent._on_process,
    events.ProcessEnded: Agent._on_process_ended,
    events.RunStarted: Agent._on_work,
    events.RunEnded: Agent._on_run_ended,
    events.RunOrphaned: Agent._on_run_orphaned,
    events.ModelProposed: Agent._on_model_proposed,
    events.ChoreProposed: Agent._on_chore,
    events.ModelAttempted: Agent._on_model_attempted,
    events.ModelRetrying: Agent._on_model_retrying,
    events.ModelSpoke: Agent._on_model_spoke,
    events.ModelCompleted: Agent._on_model_completed,
    events.TokensSpent: Agent._on_tokens_spent,
    events.TodosUpdated: Agent._on_todos,
    events.CallsAnnounced: Agent._on_announced,
    events.CallProposed: Agent._on_proposed,
    events.CallLinked: Agent._on_linked,
    events.CallReturned: Agent._on_returned,
    events.ResultsCommitted: Agent._on_results,
    events.TaskBegan: Agent._on_task,
    events.TaskMoved: Agent._on_task,
    events.OutputStreamed: Agent._on_task,
    events.OutputReturned: Agent._on_task,
    events.OutputSaved: Agent._on_task,
    events.OutputOmitted: Agent._on_output_omitted,
    events.TaskEnded: Agent._on_task_ended,
    events.ApprovalRequested: Agent._on_approval_requested,
    events.ApprovalReviewed: Agent._on_approval_reviewed,
    events.QuestionAsked: Agent._on_question,
    events.WaitSettled: Agent._on_wait_settled,
    events.WorkerSpawned: Agent._on_worker_spawned,
    events.WorkerBound: Agent._on_worker_bound,
    events.WorkerReported: Agent._on_worker_reported,
}
