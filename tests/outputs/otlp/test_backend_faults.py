"""The installed command against a backend that misbehaves."""

import os
import signal
import ssl

import pytest
import trustme

from tests.outputs.otlp.helpers import takes_up_to
from tests.support.exporter import cli, unused_port, wait_for
from tests.support.receiver import Answer, Receiver, attributes, partial_success
from tests.support.writer import SessionWriter

PENDING, SENT, DROPPED = (f"muse_exporter_spans_{name}" for name in ("pending", "sent_total", "dropped_total"))


def write_run(store, calls=3):
    """A finished run, which makes one span more than it has calls."""
    log = SessionWriter(store)
    with log.buffered():
        log.start_run()
        for _ in range(calls):
            log.command("ls")
        log.end_run()
    return log


def ids(spans):
    return [span.span_id for span in spans]


def test_spans_wait_for_a_backend_that_is_down(store, serve):
    port = unused_port()
    exporter = serve("--otlp-endpoint", f"http://127.0.0.1:{port}")
    write_run(store)
    wait_for(lambda: exporter.value(PENDING) == 4 and "Connection refused" in exporter.output.read_text())
    assert exporter.value("muse_exporter_oldest_pending_span_age_seconds") > 0
    with Receiver(port=port) as receiver:
        wait_for(lambda: exporter.value(SENT) == 4)
    assert (len(receiver.spans), exporter.value(DROPPED)) == (4, 0)
    assert exporter.output.read_text().count("Cannot deliver") == 1


def test_a_hanging_backend_holds_up_neither_metrics_nor_shutdown(store, serve, receiver):
    receiver.script.append(Answer(hang=True))
    exporter = serve("--otlp-endpoint", receiver.url, env={**os.environ, "OTEL_EXPORTER_OTLP_TIMEOUT": "600000"})
    write_run(store)
    wait_for(lambda: receiver.requests)
    later = write_run(store)
    wait_for(lambda: exporter.state_of(later.session_id) == "COMPLETED" and exporter.value(PENDING) == 8)
    assert exporter.get("/healthz").status_code == 200
    assert (exporter.stop(signal.SIGTERM), len(receiver.requests)) == (0, 1)
    exporter.start()
    wait_for(lambda: exporter.value(SENT) == 8)
    assert len(receiver.spans) == 8


def test_throttling_an_expired_key_and_a_size_limit_lose_nothing(store, serve, receiver):
    receiver.script.extend([Answer(429, {"Retry-After": "1"}), 401])
    receiver.answer = takes_up_to(3000)
    exporter = serve("--otlp-endpoint", receiver.url)
    write_run(store, calls=60)
    wait_for(lambda: exporter.value(SENT) == 61)
    assert (len(receiver.spans), len(set(ids(receiver.spans))), exporter.value(DROPPED)) == (61, 61, 0)


@pytest.mark.parametrize(("answer", "reason"), [(400, "rejected"), (partial_success(1), "partial")])
def test_a_refusal_is_counted_for_good_and_blocks_nothing(store, serve, receiver, answer, reason):
    receiver.script.append(answer)
    exporter = serve("--otlp-endpoint", receiver.url)
    write_run(store, calls=0)
    wait_for(lambda: exporter.value(DROPPED, reason=reason) == 1)
    exporter.stop()
    exporter.start()
    write_run(store)
    wait_for(lambda: exporter.value(SENT) == 4)
    assert (exporter.value(DROPPED), sum(len(request.spans) for request in receiver.requests)) == (1, 5)
    assert "for good" in exporter.output.read_text()


def test_a_full_outbox_keeps_the_newest_and_counts_the_rest(store, serve, receiver):
    receiver.answer = 503
    exporter = serve("--otlp-endpoint", receiver.url, env={**os.environ, "MUSE_EXPORTER_OUTBOX_MAX_MB": "1"})
    write_run(store, calls=5000)
    wait_for(lambda: exporter.value(PENDING) + exporter.value(DROPPED) == 5001)
    receiver.answer = 200
    wait_for(lambda: exporter.value(SENT) + exporter.value(DROPPED, reason="overflow") == 5001)
    assert 1_000_000 <= sum(span.ByteSize() for span in receiver.spans) + 1000 <= 2**20 + 1000
    assert receiver.named("invoke_agent")


def test_the_standard_variables_alone_set_up_tls_headers_gzip_and_the_resource(store, tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    write_run(store)
    with Receiver(tls=context) as receiver:
        variables = {
            "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{receiver.url}/ingest",
            "OTEL_EXPORTER_OTLP_CERTIFICATE": str(tmp_path / "ca.pem"),
            "OTEL_EXPORTER_OTLP_HEADERS": "authorization=Bearer%20abc",
            "OTEL_EXPORTER_OTLP_COMPRESSION": "gzip",
            "OTEL_RESOURCE_ATTRIBUTES": "team=platform",
        }
        result = cli("backfill", "--logs", store, env=os.environ | variables)
    assert result.returncode == 0, result.stderr
    [request] = receiver.requests
    assert (request.path, len(request.spans)) == ("/ingest", 4)
    assert (request.headers["Authorization"], request.headers["Content-Encoding"]) == ("Bearer abc", "gzip")
    resource = attributes(request.message.resource_spans[0].resource)
    assert (resource["service.name"], resource["team"]) == ("muse-code", "platform")


@pytest.mark.parametrize(("answer", "cause"), [(401, "401"), (400, "400"), (partial_success(1), "partial")])
def test_backfill_fails_and_says_why_without_the_key(store, receiver, answer, cause):
    receiver.answer = answer
    write_run(store)
    result = cli("backfill", "--logs", store, "--otlp-endpoint", receiver.url.replace("//", "//dev:hunter2@"))
    assert (result.returncode, len(receiver.requests)) == (1, 1)
    assert cause in result.stderr
    assert "hunter2" not in result.stdout + result.stderr


@pytest.mark.parametrize("command", ["serve", "backfill"])
def test_grpc_is_refused_in_one_line(store, receiver, command):
    environ = {**os.environ, "OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}
    result = cli(command, "--logs", store, "--otlp-endpoint", receiver.url, env=environ)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "OTEL_EXPORTER_OTLP_PROTOCOL" in result.stderr
