"""Turns a closed step into a span: OpenTelemetry GenAI semantic conventions 1.41.0, plus `muse.*`.

A span is a function of its step and the settings alone, so its bytes repeat.
"""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.decided_waits import AskWait
from muse_exporter.model.steps import Call, ModelCall, Run, Step, Wait, Worker, trace_id_of
from muse_exporter.model.vocabulary import Outcome
from muse_exporter.outputs.otlp.encoding import Attribute, SpanData, SpanEvent
from muse_exporter.settings import Settings
from muse_exporter.views import names
from muse_exporter.views.outbound import Outbound

_outbound_for = lru_cache(maxsize=1)(Outbound)  # slower to make than a span, and there is a maker for each batch


@lru_cache(maxsize=64)  # most spans share their parent
def span_id_of(session_id: str, key: str) -> bytes:
    return hashlib.blake2b(f"{session_id}/{key}".encode(), digest_size=8).digest()


class SpanMaker:
    """Makes the spans of one session. Ids come from a step as it is, and all else from its outbound copy."""

    def __init__(self, settings: Settings, session_id: str, *, has_real_times: bool = True) -> None:
        self._session_id = session_id
        self._outbound = _outbound_for(settings.content, settings.allowed_url_hosts)
        self._common: list[Attribute] = [("gen_ai.conversation.id", names.identifier(session_id))]
        if not has_real_times:
            self._common.append(("muse.clock", "file_mtime"))

    def span(self, raw: Step) -> SpanData:
        """The span of a step that has ended."""
        step = self._outbound.step(raw)
        match step:
            case Call():
                span = self._span(raw, f"execute_tool {step.tool}", self._call(step))
                error = "timeout" if step.timed_out else "nonzero_exit" if step.exit_code else "tool_failed"
            case ModelCall():
                span = self._chat(raw, step)
                error = step.retries[-1].error_kind if step.retries else "model_failed"
            case Wait():
                span, error = self._span(raw, f"wait {step.kind}", self._wait(step)), "_OTHER"
            case Worker():
                span, error = self._span(raw, f"invoke_agent {step.role}", self._agent(step.role)), "subagent_failed"
            case Run():
                span, error = self._span(raw, f"invoke_agent {step.agent}", self._run(step)), "run_failed"
            case _:
                raise TypeError(step)
        if step.outcome is Outcome.ERROR:
            span.is_error = True
            span.attributes.append(("error.type", error))
        return span

    def silence(self, key: str, run_id: str, at: float, silent_for: float, open_calls: list[Call]) -> SpanData:
        """Marks the moment at which a run turned STALE_UNKNOWN."""
        calls = list(map(self._outbound.step, open_calls))
        attributes: list[Attribute] = [
            *self._common,
            ("muse.silence.seconds", round(silent_for)),
            ("muse.open_calls", tuple(call.label for call in calls)),
            ("muse.open_call_ids", tuple(call.call_id for call in calls)),
        ]
        ids = span_id_of(self._session_id, key), span_id_of(self._session_id, run_id)
        return SpanData(trace_id_of(run_id), *ids, "stale_unknown", at, at, attributes)

    def _span(self, step: Step, name: str, attributes: Iterator[Attribute]) -> SpanData:
        assert step.ended_at is not None
        return SpanData(
            trace_id_of(step.run_id),
            span_id_of(self._session_id, step.key),
            span_id_of(self._session_id, step.parent_key) if step.parent_key else b"",
            name,
            step.started_at,
            step.ended_at,
            [*self._common, ("muse.outcome", str(step.outcome)), *attributes],
        )

    def _agent(self, name: str) -> Iterator[Attribute]:
        yield "gen_ai.operation.name", "invoke_agent"
        yield "gen_ai.provider.name", AGENT.provider
        yield "gen_ai.agent.name", name

    def _run(self, run: Run) -> Iterator[Attribute]:
        yield from self._agent(run.agent)
        yield "muse.run.id", run.run_id
        for key, text in (
            ("gen_ai.request.model", run.model),
            ("gen_ai.agent.version", run.muse_version),
            ("vcs.repository.name", run.workspace),
            ("vcs.ref.head.name", run.branch),
        ):
            if text:
                yield key, text

    def _call(self, call: Call) -> Iterator[Attribute]:
        yield "gen_ai.operation.name", "execute_tool"
        yield "gen_ai.provider.name", AGENT.provider
        yield "gen_ai.tool.name", call.tool
        yield "gen_ai.tool.call.id", call.call_id
        if call.command is not None:
            yield "muse.command.program", call.command.program
        if call.exit_code is not None:
            yield "process.exit.code", call.exit_code
        if call.background:
            yield "muse.background", True
        if call.effects:
            yield "muse.effects", tuple(dict.fromkeys(effect.kind for effect in call.effects))
        if call.tests is not None:
            counts = {"done": call.tests.done, **call.tests.stated}
            yield from ((f"muse.tests.{name}", value) for name, value in counts.items() if value is not None)
        if call.arguments.command:
            yield "muse.command.line", call.arguments.command
        if call.arguments.path:
            yield "file.path", call.arguments.path

    def _wait(self, wait: Wait) -> Iterator[Attribute]:
        yield "muse.wait.subject", wait.program
        yield "muse.wait.decision", wait.decision or "unanswered"
        yield "muse.wait.person_needed", wait.person_needed_at is not None
        if wait.decided_by is not None:
            yield "muse.wait.decided_by", wait.decided_by
        if isinstance(wait, AskWait) and (answer := wait.answer):
            told = {"way": answer.way.value, "by": answer.by, "note": answer.note}
            yield from ((f"muse.wait.{name}", text) for name, text in told.items() if text)
        if wait.text:
            yield "muse.wait.text", wait.text

    def _chat(self, raw: Step, call: ModelCall) -> SpanData:
        span = self._span(raw, f"chat {call.model}" if call.model else "chat", self._model(call))
        span.is_client = True
        for retry in call.retries:
            attributes: list[Attribute] = [
                ("error.type", retry.error_kind),
                ("muse.retry.attempt", retry.attempt),
                ("muse.retry.delay_ms", round(retry.delay * 1000)),
            ]
            span.events.append(SpanEvent("retry", retry.at, attributes))
        return span

    def _model(self, call: ModelCall) -> Iterator[Attribute]:
        yield "gen_ai.operation.name", "chat"
        yield "gen_ai.provider.name", AGENT.provider
        if call.model:
            yield "gen_ai.request.model", call.model
        if call.finish_reason:
            yield "gen_ai.response.finish_reasons", (call.finish_reason,)
        if (usage := call.usage) is not None:
            yield "gen_ai.usage.input_tokens", usage.input
            yield "gen_ai.usage.output_tokens", usage.output
            yield "gen_ai.usage.cache_read.input_tokens", usage.cache_read
            yield "gen_ai.usage.cache_creation.input_tokens", usage.cache_write
            yield "gen_ai.usage.reasoning.output_tokens", usage.reasoning
