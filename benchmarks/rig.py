"""What the measurements share: the exporter as a process, a receiver that counts spans and notices, and results."""

import http.client
import socket
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import psutil
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

EXPORTER = str(Path(sys.executable).with_name("muse-exporter"))
_GIVE_UP_AFTER = 600


class Result(NamedTuple):
    measure: str
    value: str
    target: str = ""
    holds: bool | None = None


def seconds_to_run(command: Sequence[str | Path], cwd: Path | None = None) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=cwd)
    return time.perf_counter() - started


def p95(samples: Sequence[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def seconds_until(condition: Callable[[], object], pause: float = 0.01) -> float:
    started = time.perf_counter()
    while not condition():
        if time.perf_counter() - started > _GIVE_UP_AFTER:
            raise TimeoutError
        time.sleep(pause)
    return time.perf_counter() - started


class Served:
    def __init__(self, process: psutil.Popen, port: int) -> None:
        self.process, self._port = process, port
        self.ready_after = seconds_until(lambda: self.get("/readyz"), pause=0.05)

    def get(self, path: str, accept: str = "*/*") -> str:
        """Empty unless the answer is 200."""
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=30)) as connection:
                connection.request("GET", path, headers={"Accept": accept})
                response = connection.getresponse()
                return response.read().decode() if response.status == 200 else ""
        except ConnectionError:
            return ""

    def total(self, prefix: str) -> float:
        lines = self.get("/metrics").splitlines()
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(prefix))

    def cpu_percent(self, seconds: float) -> float:
        before = sum(self.process.cpu_times()[:4])
        time.sleep(seconds)
        return 100 * (sum(self.process.cpu_times()[:4]) - before) / seconds

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


@contextmanager
def serving(store: Path, state_dir: Path, *flags: str) -> Iterator[Served]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [EXPORTER, "serve", "--logs", store, "--state-dir", state_dir, "--listen", f"127.0.0.1:{port}", *flags]
    process = psutil.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)
    try:
        yield Served(process, port)
    finally:
        process.terminate()
        process.wait()


class CountingReceiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans = self.notices = 0


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: CountingReceiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.headers["Content-Type"] == "application/json":
            self.server.notices += 1
        else:
            request = ExportTraceServiceRequest.FromString(body)
            self.server.spans += sum(len(scope.spans) for each in request.resource_spans for scope in each.scope_spans)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def receiving() -> Iterator[CountingReceiver]:
    with CountingReceiver() as receiver:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        yield receiver
        receiver.shutdown()
