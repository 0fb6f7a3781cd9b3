import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

from muse_exporter.agents.watched import AGENT
from muse_exporter.cli.beat import command
from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import State, TestCounts
from muse_exporter.progress.beat import Beat
from muse_exporter.progress.places import Place, temp_places
from muse_exporter.progress.writer import RecordWriter
from tests.support.exporter import cli
from tests.support.progress import in_session, read_jobs, read_record
from tests.support.repositories import git
from tests.support.writer import SessionWriter


@pytest.fixture
def beat(workspace, session_id, monkeypatch):
    """Runs `beat` in the session's workspace, and returns its warnings."""
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("MUSE_SESSION_ID", session_id)

    def run(*flags):
        result = CliRunner().invoke(command, list(map(str, flags)), catch_exceptions=False)
        assert (result.exit_code, result.stdout) == (0, "")
        return result.stderr

    return run


@pytest.fixture
def record(workspace, session_id):
    return lambda: read_record(session_id, workspace)


@pytest.fixture
def path(workspace, session_id):
    return workspace / ".muse-progress" / f"{session_id}.json"


def test_a_beat_from_a_subfolder_leaves_git_clean_and_claims_no_change(workspace, session_id, record, path):
    (workspace / "src").mkdir()
    flags = ["--phase", "testing", "--working-on", "full suite", "--tests", "84/127", "--pr", "#7"]
    result = cli("beat", *flags, cwd=workspace / "src", env=in_session(session_id))
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert git(workspace, "status", "--porcelain") == ""
    seen = record()
    assert (seen.phase, seen.working_on, seen.tests, seen.pr) == (
        "TESTING",
        "full suite",
        TestCounts(84, total=127),
        "#7",
    )
    assert seen.material_change_at is None
    assert json.loads(path.read_text())["formatVersion"] == 1


def test_the_log_says_where_the_workspace_is(beat, tmp_path, session_id, monkeypatch):
    (nested := tmp_path / "plain" / "vendored").mkdir(parents=True)
    git(nested, "init")
    SessionWriter(AGENT.store.default_root(), session_id=session_id, workspace=nested.parent)
    monkeypatch.chdir(nested)
    beat("--phase", "READING")
    assert read_record(session_id, nested.parent).phase == "READING"


def test_a_workspace_inside_a_larger_repository_gets_its_record(beat, workspace, session_id, monkeypatch):
    (package := workspace / "package").mkdir()
    monkeypatch.chdir(package)
    beat("--phase", "READING")
    assert read_record(session_id, package).phase == "READING"


def test_a_bare_beat_renews_the_heartbeat_and_nothing_else():
    first = Beat(at=100, phase="TESTING", tests=TestCounts(1), blockers=("no key",), material_change=True)
    record = Beat(at=200, tests=TestCounts(1)).apply(first.apply(ProgressRecord(0)))
    times = (record.phase_at, record.tests_at, record.blocked_since, record.material_change_at, record.heartbeat_at)
    assert times == (100, 100, 100, 100, 200)
    assert (record.phase, record.blockers, record.blockers_at) == ("TESTING", ("no key",), 100)


def test_a_blocker_that_is_declared_again_keeps_its_age_and_a_new_one_does_not():
    record = ProgressRecord(0)
    for at, blocker, since in [(100, "no key", 100), (200, "no key", 100), (300, "no disk", 300)]:
        record = Beat(at=at, blockers=(blocker,)).apply(record)
        assert (record.blocked_since, record.blockers_at) == (since, at)


def test_an_empty_value_clears(beat, record):
    beat("--phase", "READING", "--tests", "1/2", "--next-checkpoint", "soon", "--remaining", "a", "--pr", "#1")
    beat("--phase", "", "--tests", "", "--next-checkpoint", "", "--remaining", "")
    assert record() == ProgressRecord(record().heartbeat_at, state=State.RUNNING, pr="#1")


def test_blockers_block_until_they_are_cleared(beat, record):
    beat("--blocker", "About to: drop the table\nWhy: it is unused", "--blocker", "no key")
    beat()
    assert (record().state, record().blockers) == (
        State.BLOCKED,
        ("About to: drop the table\nWhy: it is unused", "no key"),
    )
    beat("--state", "running", "--blocker", "no key")
    assert (record().state, record().blockers) == (State.RUNNING, ("no key",))
    beat("--clear-blockers")
    assert (record().state, record().blockers, record().blocked_since) == (State.RUNNING, (), None)


def test_a_milestone_moves_from_remaining_to_completed(beat, record):
    beat("--completed", "a", "--remaining", "b", "--remaining", "c")
    beat("--completed", "b")
    assert (record().completed_milestones, record().remaining_milestones) == (("a", "b"), ("c",))


def test_what_is_stored_is_redacted(beat, path):
    flags = ["--phase", "--working-on", "--blocker", "--completed", "--remaining", "--next-checkpoint", "--pr"]
    beat(*(word for flag in flags for word in (flag, "password=hunter2hunter2")))
    assert "hunter2" not in path.read_text().lower()


def test_what_was_written_by_hand_is_kept(beat, record, path):
    path.parent.mkdir()
    path.with_suffix(".md").write_text("Branch: feat/x\nRemaining:\n- review\n")
    beat("--phase", "READING")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"owner": "ops"}))
    beat()
    assert (record().branch, record().remaining_milestones, record().phase) == ("feat/x", ("review",), "READING")
    assert json.loads(path.read_text())["owner"] == "ops"


def test_a_malformed_record_is_set_aside(beat, record, path):
    path.parent.mkdir()
    path.write_text('{"phase": ')
    assert "is not valid JSON" in beat("--phase", "READING")
    assert (record().phase, path.with_suffix(".json.bad").read_text()) == ("READING", '{"phase": ')


def test_a_record_in_a_newer_format_is_left_alone(beat, record, path):
    path.parent.mkdir()
    path.write_text('{"formatVersion": 2}')
    assert "format version 2" in beat("--phase", "READING")
    assert (record().phase, path.read_text()) == ("READING", '{"formatVersion": 2}')


def test_an_unwritable_workspace_falls_back_to_the_temp_folder(beat, record, path, tmp_path, monkeypatch):
    path.parent.touch()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert f"wrote {tmp_path}" in beat("--phase", "READING")
    beat("--tests", "1/2")
    monkeypatch.delenv("TMPDIR")  # the exporter's is often not the agent's
    assert (record().phase, record().tests.done) == ("READING", 1)


def test_a_record_that_is_not_a_sessions_falls_back_too_and_stays_with_its_folder(beat, path, workspace, monkeypatch):
    path.parent.touch()
    jobs, elsewhere = workspace / "app.py" / "jobs", workspace.parent
    monkeypatch.setenv("TMPDIR", str(elsewhere))
    monkeypatch.delenv("MUSE_SESSION_ID")
    try:
        assert "instead" in beat("--phase", "READING")
        assert "instead" in beat("--progress", jobs, "--phase", "TESTING")
        assert read_record("any", workspace, takes_unnamed=True).phase == "READING"
        assert read_jobs(jobs)["progress"].phase == "TESTING"
        assert read_record("any", elsewhere, takes_unnamed=True) is None
    finally:
        for place in (*temp_places(Place(workspace)), *temp_places(Place(jobs))):
            shutil.rmtree(place.path)


def test_a_record_that_cannot_be_written_anywhere_is_only_a_warning(beat, workspace, monkeypatch):
    monkeypatch.setattr("muse_exporter.progress.writer.temp_places", lambda _: [Place(workspace / "app.py")])
    assert "progress was not recorded" in beat("--progress", workspace / "app.py")


def test_outside_a_session_the_record_is_unnamed(beat, workspace, monkeypatch):
    monkeypatch.delenv("MUSE_SESSION_ID")
    beat("--phase", "READING")
    assert read_record("any", workspace, takes_unnamed=True).phase == "READING"


def test_a_job_ends_and_runs_again(beat, tmp_path):
    def job(*flags):
        beat("--progress", tmp_path / "new/jobs", "--session", "nightly", *flags)
        return read_jobs(tmp_path / "new/jobs")["nightly"]

    running = job("--tests", "1/2")
    ended = job("--state", "failed")
    again = job()
    assert [each.state for each in (running, ended, again)] == [State.RUNNING, State.FAILED, State.RUNNING]
    assert (ended.started_at, ended.tests.done) == (running.started_at, 1)
    assert (again.started_at, again.tests) == (again.heartbeat_at, None)


def test_writers_at_once_lose_nothing(beat, record, session_id):
    def reach(number):
        RecordWriter(session_id, None, pytest.fail).update(Beat(at=time.time(), completed=(f"m{number}",)))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(reach, range(20)))
    assert len(record().completed_milestones) == 20


@pytest.mark.parametrize("flags", [("--tests", "9/3"), ("--tests", "lots"), ("--state", "x"), ("--session", "../x")])
def test_bad_usage_is_one_line_and_writes_nothing(workspace, flags):
    result = cli("beat", *flags, cwd=workspace)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert flags[0] in result.stderr
    assert sorted(os.listdir(workspace)) == [".git", "app.py"]


def test_a_fallback_record_of_an_earlier_release_is_read_and_carried_on(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    jobs = Path("/dev/null/etl")
    (older := tmp_path / f"muse-progress-{os.geteuid()}-7812590a1693006").mkdir()
    (older / "nightly.json").write_text('{"phase": "TESTING", "lastHeartbeatAt": "2026-01-01T00:00:00Z"}')
    assert read_jobs(jobs)["nightly"].phase == "TESTING"
    try:
        writer = RecordWriter("nightly", jobs, lambda _: None)
        writer.update(Beat(at=time.time(), pr="#12"))
        record = read_jobs(jobs)["nightly"]
        assert (record.phase, record.pr) == ("TESTING", "#12")
        assert "#12" not in (older / "nightly.json").read_text()
    finally:
        for place in temp_places(Place(jobs)):
            shutil.rmtree(place.path)
