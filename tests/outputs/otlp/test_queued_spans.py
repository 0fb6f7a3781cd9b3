from opentelemetry.proto.trace.v1.trace_pb2 import Span

from muse_exporter.model.vocabulary import Content
from muse_exporter.outputs.otlp.encoding import SpanData, encode
from muse_exporter.outputs.otlp.queued_spans import QueuedSpans
from muse_exporter.settings import Settings

METADATA = QueuedSpans(Settings())
REDACTED = QueuedSpans(Settings(content=Content.REDACTED))
WITH_HOSTS = QueuedSpans(Settings(content=Content.REDACTED, allowed_url_hosts=("github.com",)))


def span(attributes, name="execute_tool bash"):
    return encode(SpanData("ab" * 16, b"12345678", b"", name, 1.0, 2.0, list(attributes.items())))


def read(encoded):
    decoded = Span.FromString(encoded)
    return decoded.name, {each.key: each.value.string_value for each in decoded.attributes}


def test_a_span_that_needs_no_change_keeps_its_bytes():
    encoded = span({"muse.command.program": "git push", "process.exit.code": 0, "muse.open_calls": ("make",)})
    for stored in (METADATA.stamped(encoded), REDACTED.stamped(encoded), encoded):
        assert METADATA.to_send(stored) == encoded


def test_a_lower_level_takes_out_the_text():
    texts = {"muse.command.line": "./login.sh hunter2", "file.path": "a.py", "muse.wait.text": "Shall I?"}
    stored = REDACTED.stamped(span({"gen_ai.tool.name": "bash", **texts}))
    assert read(METADATA.to_send(stored))[1] == {"gen_ai.tool.name": "bash"}


def test_a_host_that_is_not_allowed_any_more_goes():
    stored = WITH_HOSTS.stamped(span({"muse.command.line": "curl https://github.com/acme/app"}))
    assert read(REDACTED.to_send(stored))[1] == {"muse.command.line": "curl [url]"}


def test_a_span_without_a_stamp_loses_its_content_and_false_names():
    call = span({"muse.command.line": "cat > a.py <<'EOF' MARGIN = 42 EOF", "vcs.ref.head.name": "main (Acme leak)"})
    assert read(REDACTED.to_send(call))[1] == {"muse.command.line": "cat > a.py <<'EOF' [omitted]"}
    worker = span({"gen_ai.agent.name": "Acme refund checker"}, "invoke_agent Acme refund checker")
    assert read(METADATA.to_send(worker)) == ("invoke_agent subagent", {"gen_ai.agent.name": "subagent"})


def test_a_stamped_span_is_still_a_span():
    assert read(METADATA.stamped(span({"a": "b"}))) == ("execute_tool bash", {"a": "b"})
