"""Writes the records, spool file and output file of a shell command."""

from pathlib import Path
from typing import Self

from muse_exporter.demo.writer.calls import Call
from muse_exporter.demo.writer.log import Json, Log, to_json


class Command(Call):
    """A `bash` call."""

    def __init__(self, log: Log, arguments: Json, shell_id: int) -> None:
        super().__init__(log, "bash", arguments)
        self.shell_id = shell_id
        self.in_background = False

    @property
    def spool_path(self) -> Path:
        return self.log.folder / "tool-outputs" / ".spool" / f"{self.call_id}-bash.txt.tmp"

    @property
    def output_path(self) -> Path:
        return self.log.folder / "tool-outputs" / self.task_id / f"{self.call_id}-bash.txt"

    def spool(self, text: str) -> Self:
        """Appends to the spool file, which goes away when the command ends."""
        self.log.append_to(self.spool_path, text.encode(), self.log.clock.now)
        return self

    def delta(self, text: str) -> Self:
        """Live output, as a worker's log has it. A main log has `marker()` instead."""
        self.begin().event("tool_delta", chunk=text, truncated=False)
        return self

    def background(self, output: str = "") -> Self:
        """Returns the call's result while the command runs on."""
        self.end_effect({"kind": "completed", "task_completion": {"kind": "pending"}})
        self.in_background = True
        text = self._running(output)
        self.event("output", chunk=text)
        return self.commit_result(text)

    def poll(self, output: str = "", exit_code: int | None = None) -> Call:
        """A whole `bash_input` call that returns `output`, and the command's end if `exit_code` is given."""
        call = Call(self.log, "bash_input", {"session_id": self.shell_id})
        self.log.run_event("assistant_tool_calls_committed", tool_calls=[call.announcement()])
        if exit_code is None:
            return call.finish(self._running(output))
        return call.finish(self._result(output, exit_code=exit_code, terminal_status=_status(exit_code)))

    def exit(self, exit_code: int = 0, output: str = "", *, full_output: str | None = None) -> Self:
        """Ends the command. With `full_output`, `output` is what was left inline and the whole goes to a file."""
        status = _status(exit_code)
        text = self._result(output, exit_code=exit_code, terminal_status=status, truncated=full_output is not None)
        reason = {"reason": f"process exited with status {exit_code}"} if exit_code else {}
        return self._end(status, text, full_output, reason)

    def finish(self, text: str = "") -> Self:
        return self.exit(0, text)

    def cancel(self, reason: str = "cancelled by the user", output: str = "") -> Self:
        if not self.begun:
            return super().cancel(reason)
        return self._end("cancelled", self._result(output, terminal_status="cancelled"), None, {"reason": reason})

    def _end(self, status: str, text: str, full_output: str | None, reason: Json) -> Self:
        if self.in_background:
            source = {"source": "background_task_terminal", "task_id": self.task_id}
            self.log.run_event("inbox_item_queued", run_id=self.run_id, source=source)
        else:
            completion = {"kind": "terminal", "terminal": {"kind": status}}
            self.end_effect({"kind": "completed", "task_completion": completion})
        self.event("output", chunk=text, final_result=True)
        if full_output is not None:
            self.log.append_to(self.output_path, full_output.encode(), self.log.clock.now)
            self.event("tool_output_ref", output_ref={"kind": "bash", "path": str(self.output_path.absolute())})
        self.spool_path.unlink(missing_ok=True)
        self.close(status, **reason)
        return self if self.in_background else self.commit_result(text)

    def _running(self, output: str) -> str:
        return self._result(output, execution_state="background_running", session_id=self.shell_id)

    def _result(self, output: str, **fields: object) -> str:
        known: Json = {key: self.arguments[key] for key in ("command", "description") if key in self.arguments}
        return to_json({**known, "output": output, "truncated": False, **fields})


def _status(exit_code: int) -> str:
    return "failed" if exit_code else "completed"
