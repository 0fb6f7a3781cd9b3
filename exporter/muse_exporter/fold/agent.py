"""The state of one log's fold. `handlers` applies the events to it."""

from collections import deque

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.call_totals import CallTotals
from muse_exporter.fold.calls import Calls
from muse_exporter.fold.closing import Closing
from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.messages.check_in import parse_check_in
from muse_exporter.fold.model_calls import ModelCalls
from muse_exporter.fold.pace import PaceKeeper
from muse_exporter.fold.run_steps import Runs
from muse_exporter.fold.session_facts import SessionFacts
from muse_exporter.fold.spending import Spending
from muse_exporter.fold.stated_usage import StatedUsage
from muse_exporter.fold.stops import Stops
from muse_exporter.fold.test_history import TestHistory, as_test_run, edits_workspace
from muse_exporter.fold.waits import Waits
from muse_exporter.fold.wake_ups import Turns
from muse_exporter.fold.workers import Workers
from muse_exporter.model import events
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.snapshot import ProcessExit
from muse_exporter.model.steps import Call, Run, Worker
from muse_exporter.model.tools import Action
from muse_exporter.model.vocabulary import Outcome


class AgentFold:
    """What one log has said so far: the main agent's, or a worker's."""

    def __init__(self, context: FoldContext, worker: Worker | None = None) -> None:
        self.worker = worker
        self.facts = SessionFacts()
        self.totals = CallTotals()
        self.pace = PaceKeeper()
        self.test_history = TestHistory()
        self.runs = Runs(context, worker)
        self.turns = Turns()
        self.stops = Stops()
        self.calls = Calls(context, self)
        self.waits = Waits(context)
        self.models = ModelCalls(context)
        self.workers = Workers(context)
        self.closing = Closing()
        self.spent_quota: events.SpentQuota | None = None
        """Why the latest run failed, if that is why."""
        self.spending = Spending(context)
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
        self.closing_check_in: tuple[float, CheckIn] | None = None
        """The check-in that a run ended on, and when, until a person answers it."""
        self._check_in_is_fresh = False
        self.internal_tasks: deque[str] = deque(maxlen=32)
        """The ids of model tasks that the agent runs for itself."""
        self.alive_at = 0.0
        """The last record that showed the process to be alive."""
        self._emit, self._steps_only = context.emit, context.steps_only

    @property
    def has_work(self) -> bool:
        return self._has_real_work or self.is_only_waking

    @property
    def _has_real_work(self) -> bool:
        is_running = self.runs.is_open and self.turns.idle is None
        return is_running or bool(self.workers) or self.calls.has_background_work

    @property
    def is_only_waking(self) -> bool:
        """Whether an idle wake-up is all that is open, in a session that would otherwise be complete."""
        return self.turns.idle is not None and self.runs.is_open and not self._has_real_work and self._is_untroubled

    @property
    def _is_untroubled(self) -> bool:
        standing = self.turns.standing
        waits_for_person = self.hands_over or self.totals.goal_stopped or self.interruption
        return standing is not None and standing.outcome is Outcome.OK and not waits_for_person

    @property
    def hands_over(self) -> bool:
        return self.closing_check_in is not None or self.closing.hand_over is not None

    @property
    def fresh_check_in(self) -> CheckIn | None:
        """The check-in that speaks of the next action."""
        return self.check_in if self._check_in_is_fresh else None

    def said(self, message: str) -> None:
        self.check_in, self._check_in_is_fresh = parse_check_in(message), True
        self.closing.said(message)

    def output_seen(self, at: float) -> None:
        """Takes some command's output as a heartbeat, unless only a dev server is running."""
        self.pace.note_omitted_output(self.calls, at)
        if at > self.heartbeat_at and any(each.call.began_at is not None and each.call.is_work for each in self.calls):
            self.heartbeat_at = at

    def run_of(self, event: events.RunEvent) -> Run:
        """The event's run, which is started if it is new."""
        if (run := self.runs.get(event.run_id)) is not None:
            return run
        takes_over = self.runs.is_open and self.turns.idle is None
        self._abandon_open_run(event.at)
        run = self.runs.start(event.run_id or self.calls.log_id, event.at, self.facts)
        by_person = self.turns.started(run, event)
        self.totals.checked_out = self.facts.branch or (self.worker.branch if self.worker else None)
        self.stops.carried_on()
        self._check_in_is_fresh = False
        if by_person:
            self._begin_turn(run, event.at)
        elif takes_over:
            self._work_in(run)
        return run

    def person_spoke(self, at: float) -> None:
        """Takes a person's message. It makes an open wake-up their own run, or else starts the next."""
        self.pace.start_afresh(at)
        run = self.runs.latest
        if run is None or not self.runs.is_open:
            self.turns.expect(by_person=True)
        elif run is not self.turns.asked:
            self.heartbeat_at = max(self.heartbeat_at, self.turns.idle_active_at)
            self._begin_turn(run, at)

    def _begin_turn(self, run: Run, at: float) -> None:
        """Takes this run as the person's, which answers all that was left for them."""
        self.turns.asked, self.turns.asked_at = run, at
        self.pace.start_afresh(at)
        self.check_in = self.closing_check_in = None
        self.closing.person_spoke()
        self.totals.turn_began()
        self._work_in(run)

    def _work_in(self, run: Run) -> None:
        self.turns.works(run)
        self.interruption = self.spent_quota = None

    def working_run_of(self, event: events.RunEvent) -> Run:
        """As `run_of`, for new work, which revives a run that ended without a verdict."""
        run = self.run_of(event)
        if run.outcome is not None and run.verdict is None:
            self._abandon_open_run(event.at)
            self.runs.reopen(event.run_id)
            if run is not self.turns.idle:
                self._work_in(run)
        return run

    def take_verdict(self, event: events.RunEnded) -> None:
        """Ends the latest run as its terminal says."""
        if event.last_message is not None:
            self.said(event.last_message)
        if self.turns.idle is not None and (event.outcome is Outcome.OK or self._is_untroubled):
            self.turns.idle_one_ended(event.outcome)
        if event.outcome is Outcome.OK:
            if self.check_in is not None and not self.hands_over:
                self.closing_check_in = event.at, self.check_in
            self.closing.run_completed(event.at)
            self.stops.carried_on()
        elif event.was_stopped and self.turns.idle is None:
            self.stops.stopped(event.at, was_work=True)
        if self.turns.standing is self.runs.latest:
            self.spent_quota = event.spent_quota
            if event.outcome is not Outcome.CANCELLED:  # which may be no more than a resume tidying up
                self.interruption = None
        self.end_run(event.at, event)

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
        if self.has_work or self.stops.cut_off_by_exit(at):
            self.interruption = self.last_exit
            self.losses.append(self.last_exit)
        self.stops = Stops()
        self.waits.close_all(at)
        self.calls.close_all(at)
        self.models.close_all(Outcome.UNKNOWN, at)
        self.workers.close_all(at)
        if self.runs.is_open:
            self.runs.end(at)

    # What `Calls` reports

    def call_opened(self, call: Call) -> None:
        if self.turns.idle is not None and self.runs.is_open:
            self._work_in(self.turns.idle)
        if call.action is Action.STOP:
            self.stops.requested(call.started_at)
        self.totals.call_opened(call)

    def call_began(self, current: CallInProgress) -> None:
        self.totals.call_began(current)
        if not self._steps_only:
            self.pace.call_began(current.call)

    def call_closing(self, current: CallInProgress, at: float) -> None:
        self.waits.close_of(current, Outcome.CANCELLED, at)

    def call_closed(self, current: CallInProgress) -> None:
        call = current.call
        if call.effects or (call.command and not call.command.read_only):
            self._check_in_is_fresh = False  # it spoke of this action, not of the next
        self.totals.call_closed(current)
        if not self._steps_only:
            self._note_progress(current)
        self._emit(call)

    def _note_progress(self, current: CallInProgress) -> None:
        call = current.call
        if edits := edits_workspace(call, self.facts.workspace):
            self.test_history.note_edit(call)
        if test_run := as_test_run(current, self.facts.workspace):
            self.test_history.note_run(test_run)
        waits = bool(self.workers) or self.calls.has_background_work
        self.pace.call_closed(current, test_run, edits=edits, waits=waits)
