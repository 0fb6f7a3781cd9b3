"""The shipped hub scrapes a server, and a laptop reaches it through a real Prometheus in agent mode."""

import json

import httpx
import pytest

from tests.alerts.shipped import ALERTS, brisk_rules, load
from tests.support.exporter import Exporter, wait_for
from tests.support.programs import ROOT
from tests.support.prometheus import prometheus
from tests.support.writer import SessionWriter

PATIENCE = 90
STACK = ROOT / "stack"


@pytest.fixture
def laptop_store(tmp_path):
    (tmp_path / "laptop" / "sessions").mkdir(parents=True)
    return tmp_path / "laptop"


@pytest.fixture
def laptop(laptop_store, tmp_path):
    exporter = Exporter(laptop_store, tmp_path / "laptop-state", "--host", "laptop-7").start()
    yield exporter
    exporter.stop()


@pytest.fixture
def hub(serve, router, tmp_path, monkeypatch):
    server = serve("--host", "build-2")
    folder = tmp_path / "hub"
    folder.mkdir()
    (folder / "hosts.yml").write_text(json.dumps([{"targets": [f"127.0.0.1:{server.port}"]}]))

    config = load(STACK / "hub" / "prometheus.yml")
    config["global"] |= {"scrape_interval": "1s", "evaluation_interval": "1s"}
    config["rule_files"] = [str(brisk_rules(folder))]
    config["alerting"]["alertmanagers"] = [{"static_configs": [{"targets": [router.address]}]}]
    config["scrape_configs"] = [job for job in config["scrape_configs"] if job["job_name"] == "muse-exporter"]

    monkeypatch.setenv("MUSE_GRAFANA_URL", "https://grafana.example.com")
    flags = ["--web.enable-remote-write-receiver", f"--web.user-assets={ALERTS / 'runbooks'}"]
    flags += ["--enable-feature=expand-external-labels", "--query.lookback-delta=10s"]
    with prometheus(folder, config, *flags) as running:
        yield running


def agent_config(exporter, hub):
    config = load(STACK / "agent" / "prometheus.yml")
    config["global"]["scrape_interval"] = "1s"
    config["scrape_configs"][0]["static_configs"][0]["targets"] = [f"127.0.0.1:{exporter.port}"]
    config["remote_write"][0]["url"] = f"{hub.url}/api/v1/write"
    return config


def test_each_host_pages_under_its_own_name_and_a_sleeping_laptop_resolves_nothing(
    hub, laptop, store, laptop_store, inbox, tmp_path
):
    def arrived(receiver, status, alertname):
        return wait_for(lambda: inbox.pages(receiver, status, alertname=alertname), PATIENCE)[0][0]

    fails = SessionWriter(store, name="on-server")
    fails.start_run()
    fails.end_run("failed", "API error 500")
    asks = SessionWriter(laptop_store, name="on-laptop")
    asks.start_run()
    approval = asks.announce_command("git push").request_approval()

    with prometheus(tmp_path / "agent", agent_config(laptop, hub), agent=True):
        failed = arrived("on-call", "firing", "MuseRunFailed")
        blocked = arrived("reviewer", "firing", "MuseRunBlocked")
    assert failed["annotations"]["subject"] == "on-server on build-2"
    assert blocked["annotations"]["subject"] == "on-laptop on laptop-7"
    assert blocked["annotations"]["dashboard_url"].startswith("https://grafana.example.com/d/muse-run")
    assert set(blocked["labels"]) == {"alertname", "severity", "job", "instance", "intermittent", "lane", "session_id"}
    runbook = httpx.get(blocked["annotations"]["runbook_url"], trust_env=False)
    assert "headless" in runbook.text

    asleep = arrived("default", "firing", "MuseExporterDown")
    assert asleep["annotations"]["subject"] == "muse-exporter on laptop-7"
    assert not inbox.pages(status="resolved")

    approval.approve()
    with prometheus(tmp_path / "agent", agent_config(laptop, hub), agent=True):
        arrived("default", "resolved", "MuseExporterDown")
        arrived("reviewer", "resolved", "MuseRunBlocked")
    assert len(inbox.pages(status="firing", alertname="MuseExporterDown")) == 1
    assert len(inbox.pages(status="firing", alertname="MuseRunBlocked")) == 1
    assert len(inbox.pages(alertname="MuseRunFailed")) == 1
