"""Evidence as `status` and `serve` show it."""

import sys
import time

import pytest

from muse_exporter.durations import MINUTE
from tests.support.exporter import EXECUTABLE, cli, cli_json, wait_for
from tests.support.processes import kill_without_reaping
from tests.support.progress import in_session, output_of_pytest
from tests.support.repositories import git
from tests.support.writer import SessionWriter


@pytest.fixture
def silent(store, workspace, session_id):
    """A session whose log has said nothing for 40 minutes."""
    git(workspace, "commit", "--amend", "-m", "Start", GIT_COMMITTER_DATE="1700000000 +0000")
    log = SessionWriter(store, at=time.time() - 40 * MINUTE, session_id=session_id, workspace=workspace)
    log.start_run()
    return log


@pytest.fixture
def status(store):
    def read(*flags):
        (session,) = cli_json("status", "--logs", store, *flags)["sessions"]
        return session

    return read


def test_serve_follows_a_process_from_life_to_death(serve, store, hold_locks):
    log = SessionWriter(store)
    log.start_run()
    log.begin_command("./deploy.sh")
    muse = hold_locks(log.folder)
    exporter = serve()
    wait_for(lambda: exporter.value("muse_run_process_alive") == 1)
    assert exporter.state_of(log.folder.name) == "RUNNING"
    kill_without_reaping(muse)
    wait_for(lambda: exporter.value("muse_run_process_alive") == 0)
    assert exporter.state_of(log.folder.name) == "STALE_UNKNOWN"


def test_status_tells_a_command_that_computes_from_one_that_sleeps(silent, status, hold_locks, spawn, session_id):
    environment = in_session(session_id, MUSE_TOOL_USE_ID=silent.begin_command("./long.sh").call_id)
    hold_locks(silent.folder)
    spawn("sleep", 600, env=environment)
    assert (status()["state"], status()["process"]) == ("STALE_UNKNOWN", "alive")
    spawn(sys.executable, "-c", "while True: pass", env=environment)
    assert wait_for(lambda: status()["state"] == "RUNNING")


def test_the_wrapper_revives_a_silent_run_and_serve_shows_its_count(silent, serve, spawn, workspace, session_id):
    silent.begin_command("muse-exporter test -- pytest")
    exporter = serve()
    runner = ["sh", "-c", 'printf %s "$0"; read line', output_of_pytest("..F.", 9)]
    spawn(EXECUTABLE, "test", "--", *runner, cwd=workspace, env=in_session(session_id))
    wait_for(lambda: exporter.value("muse_run_tests") == 4)
    assert (exporter.value("muse_run_tests_planned"), exporter.state_of(session_id)) == (9, "RUNNING")


def test_a_workers_beat_keeps_its_parent_current(silent, status, workspace):
    worker = silent.spawn_worker()
    assert status()["state"] == "STALE_UNKNOWN"
    cli("beat", cwd=workspace, env=in_session(worker.folder.name))
    assert status()["state"] == "RUNNING"


def test_a_declared_blocker_holds_until_it_is_cleared(silent, status, workspace, session_id):
    cli("beat", "--blocker", "need the staging key", cwd=workspace, env=in_session(session_id))
    blocked = status()
    assert blocked["state"] == "BLOCKED"
    assert [(each["kind"], each["summary"]) for each in blocked["blockers"]] == [("declared", "need the staging key")]
    cli("beat", "--clear-blockers", cwd=workspace, env=in_session(session_id))
    assert status()["state"] == "RUNNING"


def test_a_blocker_ends_with_its_run_unless_it_is_declared_again(silent, status, workspace, session_id):
    def state_after(*flags):
        cli("beat", *flags, cwd=workspace, env=in_session(session_id))
        return status()["state"]

    silent.end_run()
    assert state_after("--blocker", "no key") == "BLOCKED"
    silent.clock.go_live()
    silent.start_run()
    assert [state_after(), state_after("--blocker", "no key")] == ["RUNNING", "BLOCKED"]


def test_a_late_commit_is_material_change_but_no_heartbeat(silent, status, workspace):
    assert status()["last_material_change_at"] is None
    git(workspace, "commit", "--allow-empty", "-m", "More")
    session = status()
    assert (session["state"], session["head_sha"]) == ("STALE_UNKNOWN", git(workspace, "rev-parse", "HEAD"))
    assert "silent, but committed" in session["reason"]
    assert session["last_material_change_at"] is not None


def test_a_malformed_record_is_listed_as_a_problem(silent, store, workspace, session_id):
    path = workspace / ".muse-progress" / f"{session_id}.json"
    path.parent.mkdir()
    path.write_text('{"phase": "TEST')
    answer = cli_json("status", "--logs", store)
    assert [problem["path"] for problem in answer["problems"]] == [str(path)]
    assert answer["sessions"][0]["state"] == "STALE_UNKNOWN"


def test_a_job_reports_through_a_folder(status, tmp_path):
    job = ["--progress", tmp_path / "jobs", "--session", "nightly"]
    cli("test", *job, "--", "printf", "%s", output_of_pytest("..", 9))
    cli("beat", *job, "--state", "FAILED")
    session = status("--progress", tmp_path / "jobs")
    assert (session["session_id"], session["state"], session["tests"]["done"]) == ("nightly", "FAILED", 2)
