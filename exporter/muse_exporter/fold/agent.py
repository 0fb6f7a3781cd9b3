"""The state of one log's fold. `handlers` applies the events to it."""

from collections import deque

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.call_totals import CallTotals
from muse_exporter.fold.calls import Calls
from muse_exporter.fold.closing import Closing
from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.model_calls import ModelCalls
from muse_exporter.fold.runs import Runs
from muse_exporter.fold.session_facts import SessionFacts
from muse_exporter.fold.stated_usage import StatedUsage
from muse_exporter.fold.waits import Waits
from muse_exporter.fold.workers import Workers
from muse_exporter.model import events
from muse_exporter.model.check_in import CheckIn, parse_check_in
from muse_exporter.model.events import Usage
from muse_exporter.model.snapshot import ProcessExit
from muse_exporter.model.steps import Call, Run, TokenCost, Worker
from muse_exporter.model.vocabulary import Outcome


class AgentFold:
    """What one log has said so far: the main agent's, or a worker's."""

    def __init__(self, context: FoldContext, worker: Worker | None = None) -> None:
        self.worker = worker
        self.facts = SessionFacts()
        self.totals = CallTotals()
        self.runs = Runs(context, worker)
        self.calls = Calls(context, self)
        self.waits = Waits(context)
        self.models = ModelCalls(context)
        self.workers = Workers(context)
        self.closing = Closing()
        self.spent_quota: events.SpentQuota | None = None
        """Why the latest run failed, if that is why."""
        self.tokens = Usage()
        self.stated_usage = StatedUsage()
        self.todos: events.TodosUpdated | None = None
        self.heartbeat_at = 0.0
        self.moves = 0
        self.last_exit: ProcessExit | None = None
        self.exits: deque[ProcessExit] = deque(maxlen=100)
        """Each exit once, as it was first noticed, though a resume reports it several times."""
        self.losses: deque[ProcessExit] = deque(maxlen=100)
        """The exits that cut work off."""
        self.interruption: ProcessExit | None = None
        self.check_in: CheckIn | None = None
        """The run's last message, if it is a check-in that nobody has answered."""
        self._check_in_is_fresh = False
        self.internal_tasks: deque[str] = deque(maxlen=32)
        """The ids of model tasks that the agent runs for itself."""
        self.alive_at = 0.0
        """The last record that showed the process to be alive."""
        self._emit = context.emit

    @property
    def has_work(self) -> bool:
        return self.runs.is_open or bool(self.workers) or self.calls.has_background_work

    @property
    def fresh_check_in(self) -> CheckIn | None:
        """The check-in that speaks of the next action."""
        return self.check_in if self._check_in_is_fresh else None

    def said(self, message: str) -> None:
        self.check_in, self._check_in_is_fresh = parse_check_in(message), True
        self.closing.said(message)

    def output_seen(self, at: float) -> None:
        """Takes some command's output as a heartbeat, unless only a dev server is running."""
        if at > self.heartbeat_at and any(each.call.began_at is not None and each.call.is_work for each in self.calls):
            self.heartbeat_at = at

    def run_of(self, event: events.RunEvent) -> Run:
        """The event's run, which is started if it is new."""
        if (run := self.runs.get(event.run_id)) is not None:
            return run
        self._abandon_open_run(event.at)
        self.interruption = self.check_in = self.spent_quota = None
        self.closing.person_spoke()
        self.totals.run_started(self.facts.branch or (self.worker.branch if self.worker else None))
        return self.runs.start(event.run_id or self.calls.log_id, event.at, self.facts)

    def working_run_of(self, event: events.RunEvent) -> Run:
        """As `run_of`, for new work, which revives a run that ended without a verdict."""
        run = self.run_of(event)
        if run.outcome is not None and run.verdict is None:
            self._abandon_open_run(event.at)
            self.runs.reopen(event.run_id)
            self.interruption = None
        return run

    def _abandon_open_run(self, at: float) -> None:
        if self.runs.is_open:  # another run has begun, so this one's terminal is missing
            self.end_run(self.alive_at or at)

    def end_run(self, at: float, ending: events.RunEnded | None = None) -> None:
        """Closes the latest run, and all that cannot outlive it."""
        cancelled = ending is not None and ending.outcome is Outcome.CANCELLED
        self.calls.close_foreground(at, cancelled=cancelled)
        self.waits.close_of(None, Outcome.CANCELLED, at)
        self.models.close_all(Outcome.CANCELLED if cancelled else Outcome.UNKNOWN, at)
        self.runs.end(at, ending)

    def lose_process(self, noticed_at: float, *, crashed: bool) -> None:
        """Notes that the process has ended, and closes all that it left open."""
        at = (self.alive_at or noticed_at) if crashed else noticed_at
        self.last_exit = ProcessExit(at, noticed_at, crashed)
        if not self.exits or self.exits[-1].last_alive_at != at:
            self.exits.append(self.last_exit)
        if self.has_work:
            self.interruption = self.last_exit
            self.losses.append(self.last_exit)
        self.waits.close_all(at)
        self.calls.close_all(at)
        self.models.close_all(Outcome.UNKNOWN, at)
        self.workers.close_all(at)
        if self.runs.is_open:
            self.runs.end(at)

    def spend(self, model: str | None, usage: Usage) -> None:
        self.tokens += usage
        self._emit(TokenCost(model, usage))

    # What `Calls` reports

    def call_opened(self, call: Call) -> None:
        self.totals.call_opened(call)

    def call_began(self, current: CallInProgress) -> None:
        self.totals.call_began(current)

    def call_closing(self, current: CallInProgress, at: float) -> None:
        self.waits.close_of(current, Outcome.CANCELLED, at)

    def call_closed(self, current: CallInProgress) -> None:
        call = current.call
        if call.effects or (call.command and not call.command.read_only):
            self._check_in_is_fresh = False  # it spoke of this action, not of the next
        self.totals.call_closed(current)
        self._emit(call)
