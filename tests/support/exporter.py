"""Runs the installed command as a user would."""

import json
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

EXECUTABLE = str(Path(sys.executable).with_name("muse-exporter"))


def cli(*arguments, **options):
    command = [EXECUTABLE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def cli_json(*arguments):
    result = cli(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def wait_for(condition, timeout=30):
    """The first truthy result of `condition`. The timeout is a limit on a hang, not a test of speed."""
    give_up_at = time.monotonic() + timeout
    result = None
    while time.monotonic() < give_up_at:
        try:
            if result := condition():
                return result
        except httpx.TransportError as error:
            result = error
        time.sleep(0.05)
    raise AssertionError(f"still {result!r} after {timeout} s")


def unused_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Exporter:
    """A `serve` process. It can be killed and started again on the same port and state."""

    def __init__(self, store, state_dir, *flags, env=None):
        self.port = unused_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.state_dir = Path(state_dir)
        self.output = self.state_dir.with_name(f"serve-{self.port}.log")
        self.command = [EXECUTABLE, "serve", "--logs", store, "--state-dir", state_dir]
        self.command += ["--listen", f"127.0.0.1:{self.port}", *map(str, flags)]
        self.env = env
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=30)
        self.process = None

    def start(self, wait=True):
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output, env=self.env)
        if wait:
            wait_for(self._is_ready)
        return self

    def _is_ready(self):
        assert self.process.poll() is None, self.output.read_text()
        return self.get("/readyz").status_code == 200

    def stop(self, how=signal.SIGKILL):
        self.process.send_signal(how)
        return self.process.wait(timeout=30)

    def get(self, path, **options):
        return self.client.get(path, **options)

    def series(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples)
        return [sample for sample in samples if sample.name == name and labels.items() <= sample.labels.items()]

    def value(self, name, **labels):
        """The sum of the matching series, or None if there are none."""
        series = self.series(name, **labels)
        return sum(sample.value for sample in series) if series else None

    def state_of(self, session_id):
        states = self.series("muse_run_state", session_id=session_id)
        return next((sample.labels["state"] for sample in states if sample.value), None)
