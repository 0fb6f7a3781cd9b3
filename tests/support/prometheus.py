"""A real Prometheus and a real Alertmanager on free loopback ports."""

import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import yaml

from tests.support.exporter import unused_port, wait_for
from tests.support.programs import ROOT, program

RULES = ROOT / "alerts" / "rules.yml"


class Server:
    def __init__(self, process, address, output):
        self.process = process
        self.address = address
        self.url = f"http://{address}"
        self.output = output
        self.client = httpx.Client(base_url=self.url, trust_env=False, timeout=30)

    def is_ready(self):
        assert self.process.poll() is None, self.output.read_text()
        return self.client.get("/-/ready").status_code == 200

    def stop(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait(timeout=30)


class Prometheus(Server):
    def api(self, path, **parameters):
        answer = self.client.get(f"/api/v1/{path}", params=parameters).json()
        assert answer["status"] == "success", (parameters, answer)
        return answer["data"]

    def query(self, expression, **parameters):
        """The instant vector as the API gives it: [{"metric": {...}, "value": [time, "1"]}]."""
        return self.api("query", query=expression, **parameters)["result"]

    def query_range(self, expression, start, end, step=1):
        return self.api("query_range", query=expression, start=start, end=end, step=step)["result"]


class Alertmanager(Server):
    def alerts(self):
        return self.client.get("/api/v2/alerts").raise_for_status().json()


def scrape_config(*targets, rules=(), alertmanager=None, interval="1s"):
    """A configuration that scrapes each `host:port` as the job `muse-exporter`."""
    return {
        "global": {"scrape_interval": interval, "evaluation_interval": interval},
        "rule_files": [str(path) for path in rules],
        "alerting": {
            "alertmanagers": [{"static_configs": [{"targets": [alertmanager.address] if alertmanager else []}]}]
        },
        "scrape_configs": [{"job_name": "muse-exporter", "static_configs": [{"targets": list(targets)}]}],
    }


@contextmanager
def prometheus(folder, config, *flags, agent=False):
    """Runs until the block ends. Its database is `folder/data`, which may hold backfilled blocks."""
    executable = program("prometheus")
    data = Path(folder) / "data"
    if agent:
        mode = [_agent_flag(executable), f"--storage.agent.path={data}"]
    else:
        mode = [f"--storage.tsdb.path={data}", "--rules.alert.resend-delay=1s"]
    with _running(Prometheus, executable, folder, config, [*mode, *flags]) as server:
        yield server


@contextmanager
def alertmanager(folder, config):
    executable = program("alertmanager", "prometheus-alertmanager")
    flags = [f"--storage.path={Path(folder) / 'data'}", "--cluster.listen-address="]
    with _running(Alertmanager, executable, folder, config, flags) as server:
        yield server


def run_tool(name, *arguments, **options):
    """The output of `promtool` or `amtool`, which must succeed."""
    command = [program(name), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def _agent_flag(executable):
    usage = subprocess.run([executable, "--help"], capture_output=True, text=True, timeout=60)
    return "--agent" if "]agent " in usage.stdout + usage.stderr else "--enable-feature=agent"


@contextmanager
def _running(kind, executable, folder, config, flags):
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    config_file, output = folder / "config.yml", folder / "output.log"
    config_file.write_text(yaml.safe_dump(config))
    address = f"127.0.0.1:{unused_port()}"
    command = [executable, f"--config.file={config_file}", f"--web.listen-address={address}", *flags]
    with output.open("ab") as stream:
        server = kind(subprocess.Popen(command, stdout=stream, stderr=stream), address, output)
    try:
        wait_for(server.is_ready, timeout=60)
        yield server
    finally:
        server.stop()
        server.client.close()
