"""`doctor` against a real Alertmanager with the shipped routes."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from tests.support.exporter import cli, unused_port
from tests.support.programs import ROOT
from tests.support.prometheus import alertmanager


@contextmanager
def webhook(status=200):
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            self.end_headers()

        def do_GET(self):
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def shipped_config(url=None, receivers=("default", "on-call", "release-reviewer")):
    config = yaml.safe_load((ROOT / "alerts" / "alertmanager.yml").read_text())
    for receiver in config["receivers"]:
        if url and receiver["name"] in receivers:
            receiver["webhook_configs"] = [{"url": url}]
    return config


def doctor(store, url, *flags):
    result = cli("doctor", "--json", "--logs", store, "--alertmanager-url", url, *flags)
    return result.returncode, {finding["check"]: finding for finding in json.loads(result.stdout)["checks"]}


def test_a_test_page_arrives_each_time_and_only_when_asked_for(store, tmp_path):
    with webhook() as (url, received), alertmanager(tmp_path / "am", shipped_config(url)) as server:
        code, findings = doctor(store, server.url)
        assert (code, server.alerts()) == (0, [])
        assert "on-call (webhook)" in findings["alertmanager"]["detail"]

        for sent in (1, 2):
            code, findings = doctor(store, server.url, "--send-test-page", "--lane", "release")
            labels = received[-1]["commonLabels"]

            assert (code, len(received)) == (0, sent)
            assert (labels["alertname"], labels["lane"]) == ("MuseTestPage", "release")
            assert received[-1]["receiver"] == "release-reviewer"
            detail = f"sent to release-reviewer by webhook; look for {labels['session_id']} there"
            assert findings["test page"]["detail"] == detail


def test_the_dead_mans_switch_of_the_printed_routes_is_no_receiver_for_people(store, tmp_path):
    config = yaml.safe_load(cli("routes").stdout)
    config["route"]["receiver"] = "muse-default"
    with webhook() as (url, _):
        config["receivers"][-1] = {"name": "muse-dead-mans-switch", "webhook_configs": [{"url": url}]}
        with alertmanager(tmp_path / "am", config) as server:
            code, findings = doctor(store, server.url)

    assert (code, findings["alertmanager"]["detail"]) == (1, "it has no receiver, so alerts reach nobody")


@pytest.mark.parametrize("receivers", [(), ("dead-mans-switch",)])
def test_without_a_receiver_for_people_it_fails_with_the_remedy(store, tmp_path, receivers):
    with webhook() as (url, _), alertmanager(tmp_path / "am", shipped_config(url, receivers)) as server:
        code, findings = doctor(store, server.url, "--send-test-page")

    assert (code, findings["alertmanager"]["result"]) == (1, "failed")
    assert "alerts/alertmanager.yml" in findings["alertmanager"]["remedy"]
    assert findings["test page"]["detail"] == "it is routed to on-call, which has no channel"


@pytest.mark.parametrize("status", [401, 503])
def test_a_channel_that_refuses_the_page_fails(store, tmp_path, status):
    with webhook(status) as (url, _), alertmanager(tmp_path / "am", shipped_config(url)) as server:
        code, findings = doctor(store, server.url, "--send-test-page")

    assert (code, findings["test page"]["detail"]) == (1, "sending it to on-call by webhook failed")


def test_a_silenced_page_fails(store, tmp_path):
    silence = {
        "matchers": [{"name": "severity", "value": "critical", "isRegex": False}],
        "startsAt": "2020-01-01T00:00:00Z",
        "endsAt": "2099-01-01T00:00:00Z",
        "createdBy": "test",
        "comment": "test",
    }
    with webhook() as (url, received), alertmanager(tmp_path / "am", shipped_config(url)) as server:
        server.client.post("/api/v2/silences", json=silence).raise_for_status()
        code, findings = doctor(store, server.url, "--send-test-page")

    assert (code, received) == (1, [])
    assert "silence" in findings["test page"]["detail"]


def test_a_page_held_back_by_mute_times_is_not_called_sent(store, tmp_path):
    with webhook() as (url, received):
        config = shipped_config(url)
        config["time_intervals"] = [{"name": "always", "time_intervals": [{"years": ["2020:2099"]}]}]
        config["route"]["routes"] = [{"receiver": "on-call", "mute_time_intervals": ["always"]}]
        with alertmanager(tmp_path / "am", config) as server:
            code, findings = doctor(store, server.url, "--send-test-page", "--wait", "1s")

    assert (code, findings["test page"]["result"], received) == (1, "failed", [])


def test_no_answer_fails_without_showing_the_password(store):
    port = unused_port()

    code, findings = doctor(store, f"http://me:hunter2@127.0.0.1:{port}")

    assert (code, findings["alertmanager"]["detail"]) == (1, f"http://127.0.0.1:{port} does not answer")


def test_another_kind_of_server_fails(store):
    with webhook() as (url, _):
        code, findings = doctor(store, url)

    assert (code, findings["alertmanager"]["detail"]) == (1, f"{url} does not answer like an Alertmanager")


@pytest.mark.parametrize("flags", [["--lane", "nowhere"], ["--alertmanager-url", "nine"], ["--wait", "soon"]])
def test_bad_usage_is_one_line(flags):
    result = cli("doctor", *flags)

    assert (result.returncode, len(result.stderr.splitlines())) == (2, 1)
    assert flags[0] in result.stderr
