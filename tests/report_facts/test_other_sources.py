"""What the report takes from outside a session's own log."""

import time

import httpx
import psutil

from muse_exporter.model.ci import Ci, CiState
from muse_exporter.service.reporting import read_period
from muse_exporter.settings import Settings
from muse_exporter.views.period.sections import standing
from tests.support.accounts import account, period
from tests.support.asking import outcome_of, session_in, waiting_ask
from tests.support.exporter import cli, cli_json
from tests.support.sessions import begin
from tests.support.writer import SessionWriter


def test_failing_ci_is_left_undone_and_needs_a_person(store):
    begin(store, 5).end_run()
    failing = Ci(CiState.FAILING, "a" * 40)
    found = read_period(Settings(logs=(store,)), time.time() - 600, ask_ci=lambda *_: failing)
    (report,) = found.needs_person
    assert standing(report) == [f"CI {failing}"]


def test_a_job_with_only_a_progress_record_is_reported_without_times(store, tmp_path):
    (jobs := tmp_path / "jobs").mkdir()
    (jobs / "nightly.txt").write_text("State: FAILED\n")
    found = cli_json("report", "--logs", store, "--progress", jobs)
    assert [(each["session_id"], each["state"], each["seconds"]) for each in found["sessions"]] == [
        ("nightly", "FAILED", None)
    ]
    for form in ((), ("--markdown",), ("nightly", "--markdown")):
        assert "FAILED" in cli("report", *form, "--logs", store, "--progress", jobs).stdout


def test_a_workers_stray_log_is_no_session_and_its_wait_is_the_parents(store):
    log = begin(store, 30)
    worker = log.spawn_worker()
    stray = SessionWriter(store, session_id=worker.session_id, header=False)
    stray.run_id = worker.run_id
    stray.announce_command("git push").request_approval()
    assert account(store).report.session_id == log.session_id
    assert [each.summary for report in period(store).needs_person for each in report.blockers] == ["git push"]


def test_an_answer_to_ask_is_a_decision_with_a_name(store, tmp_path):
    log = session_in(store, workspace := tmp_path / "app")
    with waiting_ask(log, workspace, "drop the table") as asking:
        cli("answer", log.session_id, "no", "--by", "Ann", "--note", "later", "--logs", store)
        assert outcome_of(asking)[0] == 1
    (decision,) = cli_json("report", "--logs", store)["sessions"][0]["decisions"]
    assert [decision[key] for key in ("choice", "by", "note", "subject")] == [
        "no",
        "Ann",
        "later",
        "drop the table",
    ]


def test_an_effect_has_the_result_id_that_a_person_found(store):
    log = begin(store, 5)
    call = log.begin_command("npm publish")
    log.resume(crashed=True)
    cli("ack", log.session_id, "--call", call.call_id, "--happened", "--result-id", "v1.2.0", "--logs", store)
    (effect,) = cli_json("report", "--logs", store)["sessions"][0]["effects"]
    assert (effect["evidence"], effect["result_id"]) == ("effect_confirmed", "v1.2.0")


def test_a_large_report_leaves_the_server_no_child(store, serve):
    begin(store, 5).command("cat big.txt", "a line\n" * 700_000)
    server = serve()
    assert len(httpx.get(f"{server.url}/api/report", timeout=60).json()["sessions"]) == 1
    assert psutil.Process(server.process.pid).children() == []
