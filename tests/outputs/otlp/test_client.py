import ssl
from dataclasses import replace

import pytest
import trustme
from opentelemetry.proto.trace.v1.trace_pb2 import Span
from urllib3.util import parse_url

from muse_exporter.outputs.delivery.reply import Verdict
from muse_exporter.outputs.otlp.client import Client, probe
from tests.outputs.otlp.helpers import config_for, span, spans
from tests.support.exporter import unused_port
from tests.support.receiver import Answer, Receiver, attributes, partial_success


def test_a_request_is_what_protobuf_itself_would_write(receiver):
    sent = [span("a", padding) for padding in (0, 122, 123, 20_000, 3_000_000)]
    Client(config_for(receiver.url)).send(sent)
    [request] = receiver.requests
    assert request.message.SerializeToString() == request.body
    assert request.spans == [Span.FromString(each) for each in sent]
    assert attributes(request.message.resource_spans[0].resource)["host.name"] == "build-2"
    assert (request.path, request.headers["Content-Type"]) == ("/v1/traces", "application/x-protobuf")


@pytest.mark.parametrize("compression", ["gzip", "deflate"])
def test_compression(receiver, compression):
    Client(config_for(receiver.url, COMPRESSION=compression)).send(spans(3))
    assert (receiver.requests[0].headers["Content-Encoding"], len(receiver.spans)) == (compression, 3)


def test_one_connection_serves_many_requests(receiver):
    receiver.script.extend([200, partial_success(1), Answer(503, body=b"busy"), 200])
    client = Client(config_for(receiver.url))
    for _ in range(4):
        client.send(spans(1))
    assert len({request.client_port for request in receiver.requests}) == 1


@pytest.mark.parametrize(
    "answer", [Answer(body=b"\xff" * 1_000_000), Answer(headers={"Content-Length": 9, "Connection": "close"})]
)
def test_a_200_stands_whatever_follows_it(receiver, answer):
    receiver.answer = answer
    client = Client(config_for(receiver.url))
    for _ in range(2):
        reply, refused = client.send(spans(1))
        assert (reply.verdict, refused) == (Verdict.ACCEPTED, 0)


def test_a_redirect_is_not_followed(receiver):
    with Receiver(answer=Answer(307, {"Location": f"{receiver.url}/v1/traces"})) as redirecting:
        assert "redirects are not followed" in probe(config_for(redirecting.url))
    assert receiver.requests == []


def test_a_proxy_gets_its_own_credentials(receiver):
    with Receiver() as proxy:
        through = parse_url(proxy.url)._replace(auth="dev:pw")
        assert probe(replace(config_for(receiver.url), proxy=through)) is None
    assert proxy.requests[0].path == f"{receiver.url}/v1/traces"
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic ZGV2OnB3"


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (
            Answer(401, {"Content-Type": "text/plain"}, b"no \x1b[31mopensesame"),
            "HTTP 401 Unauthorized (no [redacted])",
        ),
        (Answer(400, body=b"\x08\x03\x12\x06bad id"), "HTTP 400 Bad Request (bad id)"),
        (Answer(hang=True), "no answer in time"),
        (Answer(hang_up=True), "the connection was lost"),
        (Answer(200, {"Content-Type": "text/html"}, b"<h1>Sign in</h1>"), "the answer is a web page"),
    ],
)
def test_a_probe_names_the_problem(receiver, answer, problem):
    receiver.answer = answer
    config = config_for(receiver.url, HEADERS="authorization=Key opensesame", TIMEOUT=100 if answer.hang else "")
    assert probe(config).startswith(problem)


def test_a_probe_of_a_closed_port():
    assert probe(config_for(f"http://127.0.0.1:{unused_port()}")) == "cannot connect (Connection refused)"


def test_mutual_tls(tmp_path):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    ours = authority.issue_cert("exporter.test")
    files = {name: tmp_path / name for name in ("CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY")}
    for pem, path in zip(
        [authority.cert_pem, ours.cert_chain_pems[0], ours.private_key_pem], files.values(), strict=True
    ):
        pem.write_to_path(path)
    with Receiver(tls=context) as receiver:
        assert "certificate is not trusted" in probe(config_for(receiver.url))
        assert probe(config_for(receiver.url, CERTIFICATE=files["CERTIFICATE"])) is not None
        assert probe(config_for(receiver.url, **files)) is None
    assert len(receiver.requests) == 1


@pytest.mark.parametrize(
    ("body", "lost"),
    [
        (b'{"partialSuccess": {"rejectedSpans": "2"}}', 2),
        (partial_success(3).body, 3),
        (partial_success(-1).body, 0),
        (b'{"partialSuccess": []}', 0),
        (b"OK", 0),
    ],
)
def test_a_partial_success_says_how_many_were_refused(receiver, body, lost):
    receiver.answer = Answer(body=body)
    reply, refused = Client(config_for(receiver.url)).send(spans(5))
    assert (reply.verdict, refused) == (Verdict.ACCEPTED, lost)
