import pytest
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from opentelemetry.sdk.trace import Event, ReadableSpan
from opentelemetry.trace import SpanContext, SpanKind, StatusCode
from opentelemetry.trace import Status as SdkStatus

from muse_exporter.model.vocabulary import Content
from muse_exporter.outputs.otlp.encoding import SpanData, SpanEvent, encode
from muse_exporter.outputs.otlp.spans import SpanMaker
from muse_exporter.service.backfill import Backfill
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.settings import Settings
from tests.support.receiver import attributes
from tests.support.sessions import begin, spans_of


def seconds(span):
    return (span.end_time_unix_nano - span.start_time_unix_nano) / 1e9


def test_one_run_is_one_tree(store):
    log = begin(store, 60)
    log.spawn_reminder().model_call()
    push = log.announce_command("git push")
    approval = push.request_approval()
    log.advance(300)
    approval.approve()
    push.begin().exit(1)
    worker = log.spawn_worker("reviewer")
    worker.model_call()
    worker.report()
    log.ask("Go on?").answer()
    build = log.begin_command("make").background()
    log.end_run()
    run_id = log.run_id
    log.advance(900)
    build.exit(0)

    spans = spans_of(store)
    names = {span.span_id: span.name for span in spans}
    assert sorted((names.get(span.parent_span_id, ""), span.name, seconds(span)) for span in spans) == [
        ("", "invoke_agent muse", 300),
        ("execute_tool bash", "wait approval", 300),
        ("execute_tool request_user_input", "wait question", 0),
        ("execute_tool subagent_spawn", "invoke_agent reviewer", 0),
        ("invoke_agent muse", "execute_tool bash", 300),
        ("invoke_agent muse", "execute_tool bash", 900),
        ("invoke_agent muse", "execute_tool request_user_input", 0),
        ("invoke_agent muse", "execute_tool subagent_spawn", 0),
        ("invoke_agent reviewer", "chat muse-spark-1.3", 0),
    ]
    assert {span.trace_id.hex() for span in spans} == {run_id.replace("-", "")}
    assert {attributes(span)["gen_ai.conversation.id"] for span in spans} == {log.session_id}
    (failed,) = (span for span in spans if span.status.code == Status.STATUS_CODE_ERROR)
    assert attributes(failed).items() >= {"process.exit.code": 1, "error.type": "nonzero_exit"}.items()


def test_usage_is_on_the_chat_span_and_retries_are_its_events(store):
    log = begin(store)
    call = log.begin_model_call()
    call.retry("rate_limited", delay=2)
    call.complete(input_tokens=900, cache_read_tokens=600)
    log.end_run()
    chat, run = spans_of(store)
    assert (attributes(chat)["gen_ai.usage.input_tokens"], chat.status.code) == (900, Status.STATUS_CODE_UNSET)
    assert [(event.name, attributes(event)["muse.retry.delay_ms"]) for event in chat.events] == [("retry", 2000)]
    assert not any(key.startswith("gen_ai.usage") for key in attributes(run))


def test_work_cut_off_ends_unknown_at_the_last_record_before_the_loss(store):
    log = begin(store, 60)
    log.begin_command("./deploy.sh")
    log.advance(7)
    log.user_types("Hello?")
    log.advance(3000)
    log.resume(crashed=True)
    assert [(attributes(span)["muse.outcome"], span.status.code, seconds(span)) for span in spans_of(store)] == [
        ("unknown", Status.STATUS_CODE_UNSET, 7)
    ] * 2


@pytest.mark.parametrize("goes_on", [lambda log: log.model_call(), lambda log: log.end_run("completed")])
def test_a_runs_span_is_final_though_the_run_goes_on(store, goes_on):
    log = begin(store, 60)
    log.advance(5)
    log.end()
    (at_the_loss,) = spans_of(store)
    log.advance(100)
    log.resume()
    goes_on(log)
    assert spans_of(store)[0] == at_the_loss
    assert [span.name for span in spans_of(store)].count("invoke_agent muse") == 1
    (shown,) = load_timeline(Settings(logs=(store,)), log.session_id).runs
    assert shown.outcome == (None if log.run_is_open else "ok")


def test_a_fault_in_one_session_leaves_the_backfill_of_the_others(store, monkeypatch):
    bad, good = begin(store, session_id="a"), begin(store, session_id="b")
    for log in (bad, good):
        log.end_run()
    make = SpanMaker.span
    monkeypatch.setattr(SpanMaker, "span", lambda maker, step: 1 / (step.run_id != bad.run_id) and make(maker, step))
    backfill = Backfill(Settings(logs=(store,)), since=0)
    (span,) = map(Span.FromString, backfill.spans(backfill.start(), lambda size: None))
    assert attributes(span)["gen_ai.conversation.id"] == "b"
    assert (backfill.cut_short, [problem.path for problem in backfill.problems]) == (1, [str(bad.path)])


def test_open_work_has_no_span(store):
    begin(store).announce_command("git push").request_approval()
    assert spans_of(store) == []


def test_a_subagent_id_that_is_spawned_again_gives_distinct_spans(store):
    log = begin(store)
    worker = log.spawn_worker()
    worker.report()
    worker.control("spawn_accepted", role="worker", parent_run_id=log.run_id)
    worker.control("result_ready")
    assert len({span.span_id for span in spans_of(store) if span.name == "invoke_agent worker"}) == 2


def test_a_reused_call_id_still_gives_distinct_spans(store):
    log = begin(store)
    for _ in range(2):
        log.run_event("assistant_tool_calls_committed", tool_calls=[{"call_id": "c", "name": "search", "args": "{}"}])
        log.run_event("tool_result_batch_committed", results=[{"tool_call_id": "c", "text": "ok"}])
    assert len({span.span_id for span in spans_of(store)}) == 2


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, None),
        ({"content": Content.REDACTED, "allowed_url_hosts": ("example.com",)}, "pytest https://example.com/a"),
    ],
)
def test_the_command_line_leaves_only_on_request(store, settings, expected):
    begin(store).command("pytest https://example.com/a", "1 failed, 2 passed in 0.1s\n", exit_code=1)
    (span,) = map(attributes, spans_of(store, **settings))
    assert (span.get("muse.command.line"), span["muse.tests.done"], span["muse.tests.total"]) == (expected, 3, 3)


def test_the_encoding_is_the_sdks():
    values = [("text", "é"), ("number", 1), ("truth", True), ("list", ("a", "b"))]
    event = SpanEvent("retry", 1.5, values)
    data = SpanData("ab" * 16, b"\1" * 8, b"\2" * 8, "chat", 1.000001, 2.0, values, [event], True, True)
    trace_id = int(data.trace_id, 16)
    sdk_span = ReadableSpan(
        "chat",
        SpanContext(trace_id, int.from_bytes(data.span_id), False),
        SpanContext(trace_id, int.from_bytes(data.parent_span_id), False),
        attributes=dict(values),
        events=[Event("retry", dict(values), 1_500_000_000)],
        kind=SpanKind.CLIENT,
        status=SdkStatus(StatusCode.ERROR),
        start_time=1_000_001_000,
        end_time=2_000_000_000,
    )
    (expected,) = encode_spans([sdk_span]).resource_spans[0].scope_spans[0].spans
    expected.ClearField("flags")  # they speak of propagation, which a log has none of
    assert Span.FromString(encode(data)) == expected
