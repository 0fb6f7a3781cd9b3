"""An OTLP/HTTP backend that records what it is sent and answers as a test tells it to."""

import gzip
import socket
import threading
import zlib
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as service

DECODERS = {None: bytes, "gzip": gzip.decompress, "deflate": zlib.decompress}


@dataclass(frozen=True)
class Answer:
    status: int = 200
    headers: dict = field(default_factory=dict)
    body: bytes = b""
    hang: bool = False
    """Say nothing until `Receiver.release()`, then close the connection."""
    hang_up: bool = False


def partial_success(rejected, message="some spans were refused"):
    partial = service.ExportTracePartialSuccess(rejected_spans=rejected, error_message=message)
    return Answer(body=service.ExportTraceServiceResponse(partial_success=partial).SerializeToString())


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    client_port: int

    def __post_init__(self):
        self.message = service.ExportTraceServiceRequest.FromString(self.body)
        scopes = [scope for resource in self.message.resource_spans for scope in resource.scope_spans]
        self.spans = [span for scope in scopes for span in scope.spans]


class Receiver:
    """Gives the answers in `script` first, one a request, and then `answer` for ever.

    An answer is a status, an `Answer`, or a function from the `Request` to either. `requests` holds everything
    that arrived; `spans` and `bodies` hold what was answered with 200.
    """

    def __init__(self, *script, answer=200, port=0, tls=None):
        self.script = deque(script)
        self.answer = answer
        self.requests, self.bodies, self.spans = [], [], []
        self.released = threading.Event()
        self.connections = set()
        self._lock = threading.Lock()
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.receiver = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def release(self):
        self.released.set()

    def named(self, prefix):
        return [span for span in self.spans if span.name.startswith(prefix)]

    def receive(self, request):
        with self._lock:
            answer = self.script.popleft() if self.script else self.answer
            answer = answer(request) if callable(answer) else answer
            answer = Answer(answer) if isinstance(answer, int) else answer
            if answer.status == 200 and not (answer.hang or answer.hang_up):
                self.bodies.append(request.body)
                self.spans.extend(request.spans)
            self.requests.append(request)
        return answer


class _Server(ThreadingHTTPServer):
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.receiver.connections.add(self.connection)
        with suppress(OSError):  # tests kill senders in mid-request
            super().handle()
        self.server.receiver.connections.discard(self.connection)

    def do_POST(self):
        receiver = self.server.receiver
        length = int(self.headers.get("Content-Length", -1))
        body = self.rfile.read(max(length, 0))
        if len(body) != length:
            raise ConnectionAbortedError
        body = DECODERS[self.headers["Content-Encoding"]](body)
        answer = receiver.receive(Request(self.path, self.headers, body, self.client_address[1]))
        if answer.hang:
            receiver.released.wait()
        if answer.hang or answer.hang_up:
            raise ConnectionAbortedError
        self.send_response(answer.status)
        headers = {"Content-Type": "application/x-protobuf", "Content-Length": len(answer.body), **answer.headers}
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(answer.body)

    def log_message(self, *_):
        pass


def attributes(holder):
    """The attributes of a span, an event or a resource, as plain values."""
    return {pair.key: _plain(pair.value) for pair in holder.attributes}


def _plain(value):
    if value.HasField("array_value"):
        return [_plain(item) for item in value.array_value.values]
    return getattr(value, value.WhichOneof("value"))
