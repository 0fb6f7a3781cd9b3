"""Follows one agent's tool calls through their records, any of which may be missing."""

from collections.abc import Iterator
from typing import Protocol

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.context import FoldContext
from muse_exporter.model import events
from muse_exporter.model.steps import Call, Run
from muse_exporter.model.tools import Action, Request, ToolResult
from muse_exporter.model.vocabulary import Outcome

_REMEMBERED_CALLS = 256


class CallListener(Protocol):
    """Hears of each stage in a call's life."""

    def call_opened(self, call: Call) -> None: ...

    def call_began(self, current: CallInProgress) -> None: ...

    def call_closing(self, current: CallInProgress, at: float) -> None: ...

    def call_closed(self, current: CallInProgress) -> None: ...


class Calls:
    """One agent's open calls, by call id and by task. Methods that take an event say whether it shows work moving."""

    def __init__(self, context: FoldContext, listener: CallListener) -> None:
        self.log_id = ""
        self.uncounted: set[CallInProgress] = set()
        """The test commands whose saved output the reader has to count before the next event."""
        self._context = context
        self._listener = listener
        self._opened = 0
        self._open: dict[str, CallInProgress] = {}
        self._by_call: dict[str, CallInProgress] = {}
        self._by_task: dict[str, CallInProgress] = {}
        self._proposals: dict[str, tuple[events.CallProposed, Run]] = {}
        self._closed_keys: dict[str, str] = {}

    def __iter__(self) -> Iterator[CallInProgress]:
        return iter(list(self._open.values()))

    @property
    def has_background_work(self) -> bool:
        return any(each.call.background and each.call.is_work for each in self._open.values())

    def key_of(self, call_id: str | None) -> str | None:
        current = self._by_call.get(call_id or "")
        return current.call.key if current else self._closed_keys.get(call_id or "")

    def of_task(self, task_id: str) -> CallInProgress | None:
        return self._by_task.get(task_id)

    def monitored(self, event: events.MonitorReported) -> bool:
        """Gives the event to its monitor, which is the only one if the event names none."""
        monitors = [each for each in self if each.is_monitor and event.task_id in (None, each.call.task_id)]
        is_work = bool(monitors) and all(each.call.is_work for each in monitors)
        if len(monitors) == 1:
            monitors[0].monitored(event)
        return is_work

    def task_is_ending(self, task_id: str) -> None:
        """Asks for a last count of the task's saved output, which may have grown since its last result."""
        if (current := self._by_task.get(task_id)) is not None:
            self._note_output(current)

    def _note_output(self, current: CallInProgress) -> None:
        if current.needs_saved_counts:
            self.uncounted.add(current)

    def announce(self, event: events.CallsAnnounced, run: Run) -> None:
        for request in event.requests:
            self._create(request, run, event.at).call.asked_at = event.at

    def propose(self, event: events.CallProposed, run: Run) -> None:
        self._proposals[event.task_id] = event, run  # only a later record says which call this is

    def find(self, request: Request, task_id: str | None, run: Run, at: float) -> CallInProgress | None:
        """The call that a record speaks of, created if its earlier records are missing; None if it has closed."""
        if task_id and (current := self._by_task.get(task_id)):
            return current
        proposal, _ = self._proposals.pop(task_id or "", (None, None))
        current = self._by_call.get(request.call_id)
        if current is None:
            if not request.call_id or (proposal is None and request.call_id in self._closed_keys):
                return None
            tool = proposal.tool if proposal else request.tool
            current = self._create(Request(request.call_id, tool, request.arguments), run, at)
        if proposal is not None:
            current.call.started_at = proposal.at
        if task_id and current.call.task_id is None:
            current.call.task_id, self._by_task[task_id] = task_id, current
        return current

    def link(self, event: events.CallLinked, run: Run) -> bool:
        current = self._by_task.get(event.task_id or "") or self.find(
            Request(event.call_id, event.tool), event.task_id, run, event.at
        )
        if current is not None and event.has_begun:
            self.begin(current, event.at)
        return current is not None

    def begin(self, current: CallInProgress, at: float) -> None:
        if current.call.began_at is None:
            current.call.began_at = at
            self._listener.call_began(current)

    def returned(self, event: events.CallReturned, run: Run) -> bool:
        current = self.find(Request(event.call_id), event.task_id, run, event.at)
        if current is None:
            return False
        self.begin(current, current.call.started_at)
        current.verdict = event.outcome
        current.call.timed_out |= event.timed_out
        current.call.background |= event.still_running
        return True

    def task_event(self, event: events.TaskEvent) -> bool:
        current = self._by_task.get(event.task_id)
        if current is None and (current := self._claim_proposal(event.task_id)) is None:
            return False
        match event:
            case events.TaskEnded():
                self._end(current, event)
            case events.TaskBegan():
                self.begin(current, event.at)
            case events.TaskBackgrounded():
                self.begin(current, event.at)
                current.call.background = True
            case events.OutputReturned():
                self._answer(current, event.result, event.at)
            case events.OutputStreamed():
                current.stream(event.text, event.at)
            case events.OutputSaved():
                current.saved_output = event.path
                self._note_output(current)
        return current.call.is_work

    def answer(self, event: events.ResultsReturned) -> None:
        for call_id, result in event.results:
            if (current := self._by_call.get(call_id)) is not None and not current.has_answered:
                self._answer(current, result, event.at)

    def commit(self, event: events.ResultsCommitted) -> None:
        """Closes the calls whose task records are missing."""
        for call_id, outcome in event.outcomes:
            if (current := self._by_call.get(call_id)) is not None and not current.call.background:
                current.verdict = current.verdict or outcome
                if current.verdict is not Outcome.DENIED:
                    self.begin(current, current.call.started_at)
                self.close(current, current.verdict, event.at)

    def close_foreground(self, at: float, *, cancelled: bool) -> None:
        """Closes the calls that end with their run. Only a cancellation says what became of one that had begun."""
        self._proposals.clear()
        for current in self:
            if not current.call.background:
                is_known = cancelled or current.call.began_at is None
                self.close(current, current.verdict or (Outcome.CANCELLED if is_known else Outcome.UNKNOWN), at)

    def close_all(self, at: float) -> None:
        self._proposals.clear()
        for current in self:
            self.close(current, current.verdict or Outcome.UNKNOWN, at)

    def close(self, current: CallInProgress, outcome: Outcome, at: float) -> None:
        call = current.call
        self._listener.call_closing(current, at)
        current.end(outcome, at)
        del self._open[call.key]
        self._by_task.pop(call.task_id or "", None)
        if self._by_call.get(call.call_id) is current:
            del self._by_call[call.call_id]
        self._closed_keys[call.call_id] = call.key
        if len(self._closed_keys) > _REMEMBERED_CALLS:
            del self._closed_keys[next(iter(self._closed_keys))]
        self._listener.call_closed(current)

    def _create(self, request: Request, run: Run, at: float) -> CallInProgress:
        self._opened += 1  # some models reuse call ids
        call = Call(
            key=f"{run.key}/{self._opened}/{request.call_id}",
            parent_key=run.key,
            run_id=run.run_id,
            started_at=at,
            call_id=request.call_id,
            tool=request.tool.name,
            log_id=self.log_id,
            action=request.tool.action,
            arguments=request.arguments,
        )
        current = self._open[call.key] = self._by_call[call.call_id] = CallInProgress(call, self._context)
        self._listener.call_opened(call)
        return current

    def _claim_proposal(self, task_id: str) -> CallInProgress | None:
        """Joins a task that moves before any record has named its call to the first unclaimed call of that tool."""
        if task_id not in self._proposals:
            return None
        proposal, run = self._proposals[task_id]
        unclaimed = (each.call for each in self if each.call.task_id is None and each.call.tool == proposal.tool.name)
        call_id = next((call.call_id for call in unclaimed), task_id)
        return self.find(Request(call_id, proposal.tool), task_id, run, proposal.at)

    def _answer(self, current: CallInProgress, answer: ToolResult, at: float) -> None:
        was_unclassified = current.call.command is None
        result = current.answer(answer, at)
        self._note_output(current)
        if was_unclassified and current.call.command is not None:
            self._listener.call_opened(current.call)
            self._listener.call_began(current)
        if result is not None and current.call.action is Action.POLL:
            handle = current.call.arguments.handle
            handle = result.handle if handle is None else handle
            if polled := next((each for each in self if each.handle is not None and each.handle == handle), None):
                polled.receive_poll(result, at)
                self._note_output(polled)

    def _end(self, current: CallInProgress, event: events.TaskEnded) -> None:
        outcome = event.outcome
        if outcome in (Outcome.OK, Outcome.UNKNOWN) or current.verdict is Outcome.DENIED:
            outcome = current.verdict or outcome
        elif current.answered_denied or (event.refused_by_policy and current.call.began_at is None):
            outcome = Outcome.DENIED
        if outcome is Outcome.OK:
            self.begin(current, current.call.started_at)
        if outcome is not Outcome.UNKNOWN:
            current.verdict = outcome
        current.call.timed_out |= event.timed_out
        self.close(current, outcome, event.at)
