"""Follows the subagents that one agent spawned, as far as its own log shows them."""

from collections.abc import Iterator

from muse_exporter.fold.context import FoldContext
from muse_exporter.model import events
from muse_exporter.model.steps import Run, Worker
from muse_exporter.model.vocabulary import Outcome


class Workers:
    """The subagents that one agent has spawned and that have not reported yet."""

    def __init__(self, context: FoldContext) -> None:
        self.by_child: dict[str, Worker] = {}
        """Workers by their session id, kept after they report, since their logs may be read later."""
        self.workflows: set[str] = set()
        """The tasks of running workflows, which are work also between two of their subagents."""
        self._emit = context.emit
        self._opened = 0
        self._open: dict[str, Worker] = {}

    def __iter__(self) -> Iterator[Worker]:
        return iter(self._open.values())

    def __bool__(self) -> bool:
        return bool(self._open or self.workflows)

    def spawn(self, event: events.WorkerSpawned, run: Run, base_sha: str | None, branch: str | None) -> None:
        if event.subagent_id not in self._open:
            self._opened += 1  # an id may be spawned again
            self._open[event.subagent_id] = Worker(
                key=f"{run.key}/worker/{self._opened}/{event.subagent_id}",
                parent_key=run.key,
                run_id=run.run_id,
                started_at=event.at,
                subagent_id=event.subagent_id,
                role=event.role,
                task_id=event.task_id,
                base_sha=base_sha,
                branch=branch,
            )

    def bind(self, event: events.WorkerBound, call_key: str | None) -> None:
        if (worker := self._open.get(event.subagent_id)) is None:
            return
        worker.parent_key = call_key or worker.parent_key
        if event.child_session_id is not None:
            worker.child_session_id = event.child_session_id
            self.by_child.setdefault(event.child_session_id, worker)

    def end_task(self, event: events.TaskEnded) -> bool:
        """Closes the worker that runs as this task, since one that is cancelled or fails may never report."""
        if event.task_id in self.workflows:
            self.workflows.remove(event.task_id)
            return True
        for worker in self._open.values():
            if worker.task_id == event.task_id:
                return self.close(worker.subagent_id, event.outcome, event.at)
        return False

    def close(self, subagent_id: str, outcome: Outcome, at: float) -> bool:
        if (worker := self._open.pop(subagent_id, None)) is None:
            return False
        worker.close(outcome, at)
        self._emit(worker)
        return True

    def close_all(self, at: float) -> None:
        self.workflows.clear()
        for subagent_id in list(self._open):
            self.close(subagent_id, Outcome.UNKNOWN, at)
