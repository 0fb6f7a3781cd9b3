"""A tool call and its waits, one step at a time."""

from typing import Any, Self

from muse_exporter.demo.writer.log import Json, Log, to_json
from muse_exporter.demo.writer.task import Task


class Call(Task):
    """An announced tool call. A later step first writes the earlier ones that it needs."""

    def __init__(self, log: Log, tool: str, arguments: Json) -> None:
        super().__init__(log, f"tool.{tool}")
        self.tool = tool
        self.arguments = arguments
        self.call_id = f"call_{log.ids.getrandbits(128):032x}"
        self.proposed = False
        self.begun = False

    def announcement(self) -> Json:
        return {"call_id": self.call_id, "name": self.tool, "args": to_json(self.arguments)}

    def propose(self) -> None:
        if not self.proposed:
            self.proposed = True
            super().propose()

    def request_approval(self, *, judge: bool = False, host: str | None = None) -> "Approval":
        """Waits for a person, or for the judge first. With `host`, it is a running command's network approval."""
        self.propose()
        return Approval(self, judge=judge, host=host)

    def begin(self, *, effect_records: bool = True) -> Self:
        """Starts the call. Without `effect_records` it starts as a task only, like `write_todos`."""
        if self.begun:
            return self
        self.begun = True
        self.propose()
        key = f"tool:{self.call_id}"
        self.schedule(key)
        if effect_records:
            self.event("side_effect_intent", idempotency_key=key, operation=f"tool:{self.tool}")
        self.event("started")
        if effect_records:
            self._effect("started", tool_name=self.tool)
        return self

    def finish(self, text: str = "ok") -> Self:
        self.end_effect({"kind": "completed", "task_completion": {"kind": "complete"}})
        self.event("output", chunk=text, final_result=True)
        self.close("completed")
        return self.commit_result(text)

    def fail(self, reason: str = "No such file or directory (os error 2)") -> Self:
        self.end_effect({"kind": "failed", "reason": reason})
        self.close("failed", reason=reason)
        return self.commit_result(f"tool failed: {reason}")

    def cancel(self, reason: str = "cancelled by the user") -> Self:
        if self.begun:
            self.end_effect({"kind": "cancelled"})
        self.propose()
        self.close("cancelled", reason=reason)
        return self.commit_result(f"tool cancelled: {reason}")

    def time_out(self) -> Self:
        self.end_effect({"kind": "failed", "reason": "timed out"})
        self.close("timed_out")
        return self.commit_result("tool failed: timed out")

    def reject(self, reason: str = "not allowed by policy") -> Self:
        self.propose()
        self.close("rejected", reason=reason)
        return self.commit_result(f"tool denied: {reason}")

    def end_effect(self, outcome: Json) -> None:
        self.begin()
        self._effect("terminal", outcome=outcome)

    def commit_result(self, text: str) -> Self:
        results = [{"tool_call_index": 0, "tool_call_id": self.call_id, "text": text}]
        self.log.run_event("tool_result_batch_committed", run_id=self.run_id, results=results)
        return self

    def _effect(self, kind: str, **fields: Any) -> None:
        record = {"kind": kind, "call_id": self.call_id, "task_id": self.task_id, **fields}
        payload = {"kind": "tool_batch_effect", "run_id": self.run_id, "record": record}
        self.log.record(f"tool_batch.effect.{kind}", payload)


class Question(Call):
    """A `request_user_input` call."""

    def ask(self) -> Self:
        self.begin()
        self._prompt("requested", questions=self.arguments["questions"])
        return self

    def answer(self, text: str = "Yes", outcome: str = "answered") -> Self:
        self._prompt("settled", outcome=outcome)
        return self.finish(text)

    def _prompt(self, step: str, **fields: Any) -> None:
        self.log.run_event(
            f"user_input_prompt_{step}", run_id=self.run_id, prompt_id=self.task_id, tool_call_id=self.call_id, **fields
        )


class Approval:
    """A requested approval, open until `approve` or `deny`."""

    def __init__(self, call: Call, *, judge: bool, host: str | None) -> None:
        self.call = call
        self.action_id = call.log.new_id()
        self.with_judge = judge
        self.is_network = host is not None
        ids = {"task_id": call.task_id, "tool_call_id": call.call_id, "tool_name": "network" if host else call.tool}
        self.event(
            "requested",
            **ids,
            raw_args=f"https {host}:443" if host else to_json(call.arguments),
            approval_subject=self._subject(host),
            presentation_phase="automated_reviewing" if judge else "human_pending",
        )
        self._wait("started", **ids)

    def event(self, kind: str, /, **fields: Any) -> None:
        event = {"kind": kind, "pending_action_id": self.action_id, **fields}
        self.call.log.record("runtime.session", {"kind": "approval", "run_id": self.call.run_id, "event": event})

    def review(self, status: str, *, risk: str = "low", input_tokens: int = 0, output_tokens: int = 0) -> Self:
        """The judge's verdict. After `escalated` or `timed_out` a person decides."""
        self.with_judge = False
        usage = {"input_tokens": input_tokens, "cached_input_tokens": 0, "output_tokens": output_tokens}
        self.event("automated_review_completed", status=status, assessment={"risk_level": risk}, usage=usage)
        if status == "approved":
            self._decide("approved", "llm_judge")
        return self

    def resolve_stage(self) -> Self:
        self.event("stage_requirement_resolved", decision="approved", choice_id="allow_once")
        return self

    def approve(self) -> None:
        """By the judge while it is reviewing, else by a person."""
        if self.with_judge:
            self.review("approved")
        else:
            self._decide("approved", "human_approval")

    def deny(self) -> None:
        self._decide("abort", "human_approval")
        if not self.is_network:
            self.call.close("cancelled", reason="approval aborted")
            self.call.commit_result("tool denied: the user did not approve it")

    def _subject(self, host: str | None) -> Json:
        if host:
            return {"kind": "tool_action", "tool_name": "network", "network": {"host": host, "port": 443}}
        if "command" in self.call.arguments:
            return {"kind": "shell_command", "raw_command": self.call.arguments["command"]}
        return {"kind": "tool_action", "tool_name": self.call.tool}

    def _decide(self, decision: str, source: str) -> None:
        self.event("decision_applied", decision=decision, decision_source={"kind": source})
        self._wait("terminal", outcome={"kind": "aborted" if decision == "abort" else decision})

    def _wait(self, kind: str, **fields: Any) -> None:
        record = {"kind": kind, "pending_action_id": self.action_id, **fields}
        payload = {"kind": "approval_wait_effect", "run_id": self.call.run_id, "record": record}
        self.call.log.record(f"approval_wait.effect.{kind}", payload)
