"""Follows one agent's requests to its model."""

from muse_exporter.fold.context import FoldContext
from muse_exporter.model import events
from muse_exporter.model.steps import ModelCall, Retry, Run
from muse_exporter.model.vocabulary import Outcome

_KEPT_RETRIES = 100


class ModelCalls:
    """One agent's open model calls, by task."""

    def __init__(self, context: FoldContext) -> None:
        self.by_task: dict[str, ModelCall] = {}
        self.retry: Retry | None = None
        """The latest retry, until an attempt succeeds or the call ends."""
        self._emit = context.emit
        self._opened = 0

    def open(self, task_id: str, run: Run, at: float) -> ModelCall:
        if task_id not in self.by_task:
            self._opened += 1
            key = f"{run.key}/chat/{self._opened}/{task_id}"
            self.by_task[task_id] = ModelCall(
                key=key, parent_key=run.key, run_id=run.run_id, started_at=at, model=run.model
            )
        return self.by_task[task_id]

    def retrying(self, event: events.ModelRetrying, run: Run) -> None:
        call = self.open(event.task_id, run, event.at)
        since = self.retry.since if self.retry and self.retry.error_kind == event.error_kind else event.at
        self.retry = Retry(event.at, event.attempt, event.max_attempts, event.delay, event.error_kind, since)
        if len(call.retries) < _KEPT_RETRIES:
            call.retries.append(self.retry)
        self._emit(self.retry)

    def complete(self, event: events.ModelCompleted, run: Run) -> ModelCall:
        """Closes the newest open call, since the event names no task."""
        task_id = next(reversed(self.by_task), "")
        call = self.open(task_id, run, event.at - event.duration)
        call.model, call.usage, call.finish_reason = event.model or call.model, event.usage, event.finish_reason
        self.close(task_id, Outcome.OK, event.at)
        return call

    def close(self, task_id: str, outcome: Outcome, at: float) -> None:
        call = self.by_task.pop(task_id)
        call.close(outcome, at)
        self.retry = None
        self._emit(call)

    def close_all(self, outcome: Outcome, at: float) -> None:
        for task_id in list(self.by_task):
            self.close(task_id, outcome, at)
