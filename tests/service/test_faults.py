import resource
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing

import pytest

from muse_exporter.service import sidecar
from muse_exporter.sessions.evidence_collector import EvidenceCollector
from muse_exporter.sessions.followed_log import FollowedLog
from muse_exporter.sessions.live_tracker import LiveTracker
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import Settings
from tests.support.exporter import cli, wait_for
from tests.support.receiver import Receiver
from tests.support.sessions import begin, overview, service
from tests.support.writer import SessionWriter


def test_a_fault_in_one_session_leaves_the_others_alone(store, monkeypatch):
    bad, good = begin(store), begin(store)
    snapshot = SessionLogs.snapshot
    monkeypatch.setattr(
        SessionLogs,
        "snapshot",
        lambda logs, call_answers: snapshot(logs, call_answers if logs.path != str(bad.path) else 1 / 0),
    )
    with service(store) as running:
        good.end_run()
        assert running.settle().report(good).state == "COMPLETED"
        assert [problem.path for problem in running.published.problems] == [str(bad.path)]
        assert running.total("muse_exporter_errors_total", stage="session") > 0


@pytest.mark.parametrize(
    ("owner", "method"), [(FollowedLog, "poll"), (SessionLogs, "snapshot"), (EvidenceCollector, "gather")]
)
def test_a_fault_is_listed_until_it_has_passed_and_costs_nothing(store, monkeypatch, caplog, owner, method):
    with service(store) as running:
        log = SessionWriter(store)
        log.start_run()
        running.settle()
        with monkeypatch.context() as patch:
            patch.setattr(owner, method, lambda *arguments: 1 / 0)
            log.command("ls")
            log.end_run()
            assert [problem.path for problem in running.settle().settle().published.problems] == [str(log.path)]
        running.settle()
        assert (running.published.problems, running.report(log).state) == ((), "COMPLETED")
        assert (running.total("muse_tool_calls_total"), caplog.text.count("A fault in handling")) == (1, 1)


def test_status_lists_a_fault_in_one_session_beside_the_others(store, monkeypatch):
    bad, good = begin(store), begin(store)
    poll = SessionLogs.poll
    monkeypatch.setattr(SessionLogs, "poll", lambda logs, now: poll(logs, now) if logs.path != str(bad.path) else 1 / 0)
    found = overview(store)
    assert [report.session_id for report in found.reports] == [good.session_id]
    assert [problem.path for problem in found.problems] == [str(bad.path)]


@pytest.mark.parametrize("fault", ["stuck", "failing"])
def test_a_tracker_that_makes_no_passes_is_unhealthy(store, tmp_path, monkeypatch, fault):
    released = threading.Event()
    with sidecar.running_sidecar(Settings(logs=(store,), state_dir=tmp_path / "state"), None) as running:
        wait_for(lambda: running.ready and running.healthy)
        monkeypatch.setattr(sidecar, "STUCK_AFTER", 1.5)
        monkeypatch.setattr(
            LiveTracker, "poll", lambda tracker, as_round: released.wait() if fault == "stuck" else 1 / 0
        )
        wait_for(lambda: not running.healthy)
        monkeypatch.undo()
        released.set()
        assert wait_for(lambda: running.healthy)


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_full_disk_keeps_metrics_fresh_and_loses_nothing(store, serve):
    with Receiver() as receiver:
        exporter = serve("--otlp-endpoint", receiver.url)
        limits = resource.prlimit(exporter.process.pid, resource.RLIMIT_FSIZE, (4096, resource.RLIM_INFINITY))
        log = SessionWriter(store)
        log.start_run()
        log.command("ls")
        log.end_run()
        wait_for(lambda: exporter.value("muse_exporter_state_writable") == 0)
        wait_for(lambda: exporter.state_of(log.session_id) == "COMPLETED")
        resource.prlimit(exporter.process.pid, resource.RLIMIT_FSIZE, limits)
        wait_for(lambda: len(receiver.spans) == 2 and exporter.value("muse_exporter_state_writable") == 1)
        assert exporter.value("muse_tool_calls_total") == 1


@pytest.mark.parametrize("offset", [0, 4096], ids=["header", "pages"])
def test_a_damaged_state_file_is_set_aside_and_history_does_not_page(store, serve, offset):
    exporter = serve()
    log = SessionWriter(store)
    log.start_run()
    log.end_run("failed")
    wait_for(lambda: exporter.value("muse_run_acknowledged") == 0)
    assert exporter.stop(signal.SIGTERM) == 0
    state_file = exporter.state_dir / "state.db"
    damaged = state_file.read_bytes()[:offset] + b"\xde\xad" * 30_000
    state_file.write_bytes(damaged)
    exporter.start()
    assert (exporter.state_of(log.session_id), exporter.value("muse_run_acknowledged")) == ("FAILED", 1)
    assert damaged in [path.read_bytes() for path in exporter.state_dir.glob("state.db.damaged-*")]


@pytest.mark.parametrize("journal_mode", ["wal", "delete"])
def test_a_state_file_from_a_newer_version_is_refused_and_untouched(store, tmp_path, journal_mode):
    state_file = tmp_path / "state.db"
    with closing(sqlite3.connect(state_file)) as connection:
        connection.executescript(f"PRAGMA journal_mode = {journal_mode}; PRAGMA user_version = 99; CREATE TABLE t (a)")
    before = state_file.read_bytes()
    result = cli("serve", "--logs", store, "--state-dir", tmp_path, "--listen", "127.0.0.1:0")
    assert (result.returncode, result.stderr.count("\n"), state_file.read_bytes()) == (2, 1, before)
    assert "format version 99" in result.stderr


def test_a_second_exporter_on_one_state_folder_is_refused(store, serve):
    first = serve()
    result = cli("serve", "--logs", store, "--state-dir", first.state_dir, "--listen", "127.0.0.1:0")
    assert (result.returncode, first.get("/healthz").status_code) == (2, 200)
    assert "already using" in result.stderr


def test_bad_lines_are_counted_once_and_logged(store, caplog):
    with service(store) as running:
        log = SessionWriter(store, at=time.time())
        log.raw(b"junk\n")
        running.settle()
    with service(store) as running:
        assert running.total("muse_exporter_bad_lines_total", cause="malformed") == 1
    assert f"{log.path}:6: not valid JSON" in caplog.text
