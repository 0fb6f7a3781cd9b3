"""Follows one agent's approvals and questions."""

from collections.abc import Iterator

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.fold.context import FoldContext
from muse_exporter.fold.messages.check_in import parse_check_in
from muse_exporter.model import events
from muse_exporter.model.check_in import CheckIn
from muse_exporter.model.steps import Run, Wait
from muse_exporter.model.vocabulary import BlockerKind, Outcome

_OUTCOMES = {"approved": Outcome.OK, "answered": Outcome.OK, "denied": Outcome.DENIED}


class Waits:
    """One agent's open waits, each with the call that it holds up."""

    def __init__(self, context: FoldContext) -> None:
        self._emit = context.emit
        self._opened = 0
        self._open: dict[str, tuple[Wait, CallInProgress | None]] = {}

    def __iter__(self) -> Iterator[Wait]:
        return (wait for wait, _ in self._open.values())

    def request_approval(
        self, event: events.ApprovalRequested, run: Run, current: CallInProgress | None, check_in: CheckIn | None
    ) -> None:
        if event.approval_id in self._open:  # asked again, perhaps of a person this time
            self.review(event.approval_id, event.at, needs_person=event.needs_person)
            return
        program = current.call.label if current else event.request.tool.name
        arguments = current.call.arguments if current else event.request.arguments
        text = arguments.command or f"{program} {arguments.subject or ''}".strip()
        if event.network_target is not None:
            text = f"network access to {event.network_target} for {text}"
        wait = self._create(event.approval_id, BlockerKind.APPROVAL, run, current, event.at)
        wait.program, wait.text, wait.check_in = program, text, check_in
        wait.person_needed_at = event.at if event.needs_person else None

    def review(self, approval_id: str, at: float, *, needs_person: bool) -> None:
        if needs_person and approval_id in self._open:
            wait, _ = self._open[approval_id]
            wait.person_needed_at = wait.person_needed_at or at

    def ask(
        self, event: events.QuestionAsked, run: Run, current: CallInProgress | None, check_in: CheckIn | None
    ) -> None:
        if event.prompt_id not in self._open:
            wait = self._create(event.prompt_id, BlockerKind.QUESTION, run, current, event.at)
            wait.text, wait.check_in = event.text, parse_check_in(event.text, event.choices) or check_in
            wait.person_needed_at = event.at

    def settle(self, event: events.WaitSettled) -> Wait | None:
        if event.wait_id not in self._open:
            return None
        wait, current = self._open[event.wait_id]
        wait.decision, wait.decided_by = event.decision, event.decided_by
        # Refusing a running command the network does not end it.
        if event.decision == "denied" and current is not None and current.call.began_at is None:
            current.verdict = Outcome.DENIED
        self._close(event.wait_id, _OUTCOMES.get(event.decision, Outcome.CANCELLED), event.at)
        return wait

    def close_of(self, owner: CallInProgress | None, outcome: Outcome, at: float) -> None:
        """Closes one call's waits or, given None, those that belong to no call."""
        if self._open:
            for wait_id in [wait_id for wait_id, (_, current) in self._open.items() if current is owner]:
                self._close(wait_id, outcome, at)

    def close_all(self, at: float) -> None:
        for wait_id in list(self._open):
            self._close(wait_id, Outcome.UNKNOWN, at)

    def _create(self, wait_id: str, kind: BlockerKind, run: Run, current: CallInProgress | None, at: float) -> Wait:
        self._opened += 1
        call_key = current.call.key if current else None
        wait = Wait(
            key=f"{run.key}/wait/{self._opened}/{wait_id}",
            parent_key=call_key or run.key,
            run_id=current.call.run_id if current else run.run_id,
            started_at=at,
            kind=kind,
            call_key=call_key,
            program=kind.value,
            text="",
        )
        self._open[wait_id] = wait, current
        return wait

    def _close(self, wait_id: str, outcome: Outcome, at: float) -> None:
        wait, current = self._open.pop(wait_id)
        wait.close(outcome, at)
        if current is not None and wait.kind is BlockerKind.APPROVAL:
            current.call.approval_wait += max(0.0, at - wait.started_at)
        self._emit(wait)
