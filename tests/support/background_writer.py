"""Writes the records of monitors and workflows, which go on after their call has returned."""

from pathlib import Path
from typing import Self

from muse_exporter.demo.writer.calls import Call
from muse_exporter.demo.writer.log import Log, to_json
from muse_exporter.demo.writer.task import Task


def work_id(task: Task) -> str:
    """What `work_stop` and `work_status` name a task by."""
    return f"work.v2.{task.task_id}"


class Monitor(Call):
    """A `monitor` call, whose command's lines reach the agent as events."""

    @property
    def spool_path(self) -> Path:
        return self.log.folder / "tool-outputs" / self.task_id / f"{self.call_id}-monitor-stdout.txt.tmp"

    def arm(self) -> Self:
        """Returns the call's result while the command runs on."""
        self.end_effect({"kind": "completed", "task_completion": {"kind": "pending"}})
        persistent = self.arguments.get("persistent", False)
        text = to_json({"work_id": work_id(self), "timeout_ms": 1_500_000, "persistent": persistent})
        self.event("output", chunk=text, final_result=True)
        return self.commit_result(text)

    def spool(self, text: str) -> Self:
        self.log.append_to(self.spool_path, text.encode(), self.log.clock.now)
        return self

    def prints(self, line: str) -> Self:
        """One line of output, in the spool file and as an event."""
        self.spool(f"{line}\n")._deliver("stdout_line", line)
        return self

    def exit(self, exit_code: int = 0) -> Self:
        self._deliver("stream_ended", "")
        if exit_code:
            self.close("failed", reason=f"process exited with status {exit_code}")
        else:
            self.close("completed")
        return self

    def _deliver(self, kind: str, body: str) -> None:
        source = {"source": "monitor_event", "task_id": self.task_id, "event_kind": kind}
        self.log.run_event("inbox_item_queued", run_id=self.run_id, source=source, body=body)


class Workflow(Task):
    """A launched workflow, open until `finish`. Its children come from `spawn_workflow_agent`."""

    def __init__(self, log: Log, call: Call) -> None:
        super().__init__(log, "workflow.run.native")
        self.workflow_run_id = f"workflow-run-model-tool-{call.call_id}"
        log.run_event(
            "workflow_run_launched",
            workflow_run_id=self.workflow_run_id,
            workflow_task_id=self.task_id,
            call_id=call.call_id,
        )
        self.propose()
        self.event("started")

    def finish(self, ending: str = "completed") -> None:
        self.close(ending)
