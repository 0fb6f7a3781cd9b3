"""Makes OTLP/HTTP export requests, and reads what the backend says in its answers."""

import gzip
import json
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace

from google.protobuf.message import DecodeError
from google.rpc.status_pb2 import Status  # type: ignore[import-untyped]
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

from muse_exporter.outputs.delivery.connection import NOT_HTTP, Connection
from muse_exporter.outputs.delivery.reply import Reply, Verdict
from muse_exporter.outputs.otlp.config import OtlpConfig
from muse_exporter.outputs.otlp.request import export_request


class Client:
    """Sends one batch of encoded spans at a time. Retrying is up to the caller."""

    def __init__(self, config: OtlpConfig) -> None:
        self._config = config
        self._connection = Connection(config.headers, config.timeout, config.tls, config.proxy)
        self._headers = {"content-type": "application/x-protobuf"}
        if config.compression:
            self._headers["content-encoding"] = config.compression

    def send(self, spans: Iterable[bytes]) -> tuple[Reply, int]:
        """Returns the reply, and the number of spans that a partial success says were refused."""
        body = _compress(export_request(self._config.resource, spans), self._config.compression)
        reply = self._connection.request("POST", self._config.url.url, body, self._headers)
        if reply.verdict is not Verdict.ACCEPTED:
            return self._connection.with_detail(reply, reply.detail or _explanation(reply)), 0
        if "html" in _content_type(reply) and reply.body:
            return replace(reply, problem="the answer is a web page, so this may not be an OTLP endpoint"), 0
        refused, message = _partial_success(reply.body)
        if refused or message:
            reply = replace(reply, problem="partial success" if refused else "accepted with a warning")
        return self._connection.with_detail(reply, message), refused

    def close(self) -> None:
        self._connection.close()


def probe(config: OtlpConfig) -> str | None:
    """Sends an export with no spans. Returns what went wrong, if anything did."""
    with closing(Client(config)) as client:
        reply, _ = client.send([])
    return str(reply) if reply.problem else None


def _compress(body: bytes, compression: str | None) -> bytes:
    if compression == "gzip":
        return gzip.compress(body, compresslevel=1, mtime=0)
    return zlib.compress(body, level=1) if compression else body


def _content_type(reply: Reply) -> str:
    return reply.headers.get("Content-Type", "").lower()


def _partial_success(body: bytes) -> tuple[int, str]:
    """How many spans were refused, and why. A body that cannot be read does not take back the status's acceptance."""
    with suppress(DecodeError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        if body.lstrip(b" ").startswith(b"{"):
            fields = json.loads(body).get("partialSuccess", {})
            return max(int(fields.get("rejectedSpans", 0)), 0), str(fields.get("errorMessage", ""))
        partial = service.ExportTraceServiceResponse.FromString(body).partial_success
        return max(partial.rejected_spans, 0), partial.error_message
    return 0, ""


def _explanation(failure: Reply) -> str:
    """Why a request failed, in the backend's own words where it gave any."""
    if failure.problem == NOT_HTTP:
        return "is this the gRPC port? HTTP is usually 4318"
    if "protobuf" in _content_type(failure):
        with suppress(DecodeError):
            return str(Status.FromString(failure.body).message)
    return "" if "html" in _content_type(failure) else failure.body.decode(errors="replace")
