"""Translates the records that announce tool calls, join them to tasks and bring their results."""

from collections.abc import Iterator

from msgspec import Raw

from muse_exporter.agents.muse.session_records import run_id
from muse_exporter.agents.muse.task_records import task_id
from muse_exporter.agents.muse.tools import harness_outcome, parse_arguments, parse_result, tool_named
from muse_exporter.agents.muse.wire import Payload
from muse_exporter.model import events
from muse_exporter.model.events import Event
from muse_exporter.model.tools import Action, Request, Tool, ToolResult

_UNNAMED = Tool()


class CallRecords:
    """Remembers the latest batch of calls, so that only commands' results are decoded, and each only once.

    The result of a call that it does not remember is decoded, so a missing record costs time and nothing else.
    """

    __slots__ = ("_answered", "_call_of_task", "_tools")

    def __init__(self) -> None:
        self._tools: dict[str, Tool] = {}
        self._call_of_task: dict[str, str] = {}
        self._answered: set[str] = set()

    def announced(self, at: float, payload: Payload) -> Iterator[Event]:
        requests = [
            Request(call.call_id, tool_named(call.name), parse_arguments(call.name, call.args))
            for call in payload.event.tool_calls
            if call.call_id and call.name
        ]
        self._tools = {request.call_id: request.tool for request in requests}
        if len(self._tools) < len(requests):  # some models reuse call ids
            self._tools = {}
        self._call_of_task, self._answered = {}, set()
        yield events.CallsAnnounced(at, run_id(payload), requests)

    def scheduled(self, at: float, payload: Payload) -> Iterator[Event]:
        family, _, call_id = (payload.event.idempotency_key or "").partition(":")
        if family == "tool":
            if call_id in self._tools:
                self._call_of_task[task_id(payload)] = call_id
            has_begun = payload.event.kind == "side_effect_intent"
            yield events.CallLinked(at, run_id(payload), task_id(payload), call_id, _UNNAMED, has_begun)

    def output(self, at: float, payload: Payload) -> Iterator[Event]:
        call_id = self._call_of_task.get(task_id(payload), "")
        self._answered.add(call_id)
        yield events.OutputReturned(at, task_id(payload), self._result(call_id, payload.event.chunk))

    def results(self, at: float, payload: Payload) -> Iterator[Event]:
        texts = [(result.tool_call_id, result.text) for result in payload.event.results if result.tool_call_id]
        return self._commit(at, payload, texts)

    def exec_result(self, at: float, payload: Payload) -> Iterator[Event]:
        return self._commit(at, payload, [(payload.call_id, payload.text)] if payload.call_id else [])

    def _commit(self, at: float, payload: Payload, texts: list[tuple[str, Raw]]) -> Iterator[Event]:
        if unseen := [(call, self._result(call, text)) for call, text in texts if call not in self._answered]:
            yield events.ResultsReturned(at, run_id(payload), unseen)
        self._tools, self._call_of_task, self._answered = {}, {}, set()
        yield events.ResultsCommitted(at, run_id(payload), [(call, harness_outcome(text)) for call, text in texts])

    def _result(self, call_id: str, text: Raw) -> ToolResult:
        tool = self._tools.get(call_id)
        return parse_result(text, may_be_command=tool is None or tool.action in (Action.SHELL, Action.POLL))
