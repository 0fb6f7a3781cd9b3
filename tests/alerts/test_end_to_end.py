"""A growing log drives the real exporter, Prometheus and Alertmanager to a webhook."""

from muse_exporter.model import alerts
from tests.alerts.shipped import brisk_rules
from tests.support.exporter import cli, wait_for
from tests.support.prometheus import prometheus, run_tool, scrape_config
from tests.support.writer import SessionWriter

PATIENCE = 90
CONFIG = """
overdue_after = "3s"
stale_after = "6s"

[lanes.release]
workspaces = ["/srv/release"]
approval_deadline = "20s"
"""


def test_prometheus_scrapes_the_exporter_and_promtool_finds_no_fault(serve, store, tmp_path):
    exporter = serve()
    log = SessionWriter(store)
    log.start_run()
    log.model_call(input_tokens=900)
    log.command("pytest", "3 passed in 0.1s")
    log.announce_command("git push").request_approval()

    with prometheus(tmp_path / "prometheus", scrape_config(f"127.0.0.1:{exporter.port}")) as server:
        (blocked,) = wait_for(lambda: server.query('muse_run_state{state="BLOCKED"} == 1 and on () up == 1'), PATIENCE)
    assert blocked["metric"]["session_id"] == log.session_id
    assert run_tool("promtool", "check", "metrics", input=exporter.get("/metrics").text) == ""


def test_a_job_and_a_session_each_get_their_own_advice(serve, store, router, inbox, tmp_path):
    (jobs := tmp_path / "jobs").mkdir()
    exporter = serve("--progress", jobs)
    (jobs / "nightly.json").write_text('{"state": "FAILED"}')
    log = SessionWriter(store)
    log.start_run()
    log.end_run("failed")
    config = scrape_config(f"127.0.0.1:{exporter.port}", rules=[brisk_rules(tmp_path)], alertmanager=router)

    def advice(session_id):
        pages = wait_for(lambda: inbox.pages(alertname="MuseRunFailed", session_id=session_id), PATIENCE)
        return pages[0][0]["annotations"]["advice"]

    with prometheus(tmp_path / "prometheus", config):
        assert (advice("nightly"), advice(log.session_id)) == (alerts.FAILED.job_advice, alerts.FAILED.advice)


def test_from_silence_and_an_approval_to_pages_and_back(serve, store, router, inbox, tmp_path):
    def arrived(receiver, status, session, **labels):
        return wait_for(lambda: inbox.pages(receiver, status, session_id=session.session_id, **labels), PATIENCE)[0][0]

    (tmp_path / "config.toml").write_text(CONFIG)
    exporter = serve("--config", tmp_path / "config.toml", "--host", "build-2")
    config = scrape_config(f"127.0.0.1:{exporter.port}", rules=[brisk_rules(tmp_path)], alertmanager=router)
    with prometheus(tmp_path / "prometheus", config) as server:
        wait_for(lambda: server.query("up == 1") and inbox.pages("dead-mans-switch", alertname="Watchdog"), PATIENCE)

        wakes = SessionWriter(store, name="clover-daphnis", workspace="/srv/billing", branch="feat/upgrade")
        wakes.start_run()
        tests = wakes.begin_command("pytest").spool("collected 127 items\n\ntest_a.py " + "." * 84)
        sleeps = SessionWriter(store, workspace="/srv/search")
        sleeps.start_run()
        asks = SessionWriter(store, workspace="/srv/release")
        asks.start_run()
        asks.announce_command("git push origin v2").request_approval()

        stale = arrived("on-call", "firing", wakes, alertname="MuseRunStaleUnknown", state="STALE_UNKNOWN")
        assert stale["annotations"]["subject"] == "clover-daphnis on build-2"
        for fact in ("Repo: billing", "Branch: feat/upgrade", "Phase: TESTING", "Tests: 84 / 127", "Last heartbeat: "):
            assert fact in stale["annotations"]["description"]
        assert exporter.get(stale["annotations"]["session_url"]).status_code == 200

        blocked = arrived("release-reviewer", "firing", asks, alertname="MuseRunBlocked")
        assert ": git push\n" in blocked["annotations"]["description"]

        tests.exit(0, "127 passed in 9.1s")
        wait_for(
            lambda: wakes.say("Still here.", commentary=True) or inbox.pages(None, "resolved", **stale["labels"]),
            PATIENCE,
        )
        wakes.end_run()

        arrived("release-second-reviewer", "firing", asks, alertname="MuseRunBlockedOverdue")
        arrived("release-reviewer", "firing", asks, alertname="MuseRunBlockedOverdue")
        acknowledged = cli("ack", asks.session_id, "--logs", store, "--state-dir", exporter.state_dir)
        assert acknowledged.returncode == 0, acknowledged.stderr
        arrived("release-second-reviewer", "resolved", asks)
        arrived("release-reviewer", "resolved", asks, alertname="MuseRunBlockedOverdue")

        arrived("on-call", "firing", sleeps, alertname="MuseRunStaleUnknown")
        before = len(inbox.posts)
        exporter.stop()
        wait_for(lambda: inbox.pages("on-call", "firing", alertname="MuseExporterDown"), PATIENCE)
        exporter.start()
        wait_for(lambda: inbox.pages("on-call", "resolved", alertname="MuseExporterDown"), PATIENCE)

    since = [(post.body["status"], post.body["commonLabels"].get("alertname")) for post in inbox.posts[before:]]
    assert [page for page in since if page[1] != "Watchdog"] == [
        ("firing", "MuseExporterDown"),
        ("resolved", "MuseExporterDown"),
    ]
    assert len(inbox.pages("on-call", session_id=sleeps.session_id)) == 1
    assert not inbox.pages("default", alertname="MuseRunStaleUnknown")
    assert not inbox.pages(alertname="MuseRunFailed")
    assert not inbox.pages(alertname="MuseRunStaleUnknown", session_id=asks.session_id)
