"""Writes the events that every task has, whether it is a tool call or a model call."""

from typing import Any

from muse_exporter.demo.writer.log import Log


class Task:
    """One of Muse's tasks. It stays with the run that proposed it, even if it ends in a later one."""

    def __init__(self, log: Log, task_kind: str) -> None:
        self.log = log
        self.task_kind = task_kind
        self.task_id = log.new_id()
        self.run_id = log.run_id

    def event(self, kind: str, /, **fields: Any) -> None:
        self.log.task_event(self.task_id, kind, run_id=self.run_id, **fields)

    def propose(self) -> None:
        self.log.open_tasks[self.task_id] = self.run_id
        self.event("proposed", task_kind=self.task_kind)

    def schedule(self, key: str) -> None:
        self.event("accepted")
        self.event("scheduled", idempotency_key=key)

    def close(self, kind: str, /, **fields: Any) -> None:
        self.log.open_tasks.pop(self.task_id, None)
        self.event(kind, **fields)
