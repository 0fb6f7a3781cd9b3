"""A session that is asked for by itself is judged as it is in the list."""

import re
from contextlib import contextmanager

import pytest

from muse_exporter.service.sidecar import running_sidecar
from muse_exporter.sessions import store as store_module
from muse_exporter.sessions.reading import read_session
from muse_exporter.sessions.roster import Roster
from muse_exporter.settings import Settings
from muse_exporter.tail.catalog import Catalog
from tests.support.exporter import cli, cli_json, wait_for
from tests.support.sessions import begin
from tests.support.writer import SessionWriter

MONTH = 30 * 24 * 60


@pytest.fixture
def again(store):
    """A session that repeats another's cut-off push, in a workspace where a third is writing too."""
    crashed = begin(store, 5)
    crashed.begin_command("git push origin main")
    crashed.resume(crashed=True)
    other, again = begin(store, 2), begin(store, 1)
    for log in (other, again):
        log.call("write_file", path="a.py", content="x")
    again.command("git push origin main")
    return again, (["git push"], [other.session_id])


def between_sessions(session):
    return session["repeated_effects"], session["shares_workspace_with"]


def test_status_of_one_session_shows_what_the_list_does(store, again):
    log, expected = again
    listed = {each["session_id"]: each for each in cli_json("status", "--logs", store)["sessions"]}
    (alone,) = cli_json("status", log.session_id, "--logs", store)["sessions"]
    assert between_sessions(alone) == between_sessions(listed[log.session_id]) == expected
    text = cli("status", log.session_id, "--logs", store).stdout
    assert re.search(rf"Repeated effects +git push.*Shared with +{expected[1][0]}", text, re.DOTALL)


@pytest.mark.parametrize("moved_to", ["api", "web", ""])
def test_status_of_one_session_reads_only_those_that_bear_on_it(store, workspace, tmp_path, monkeypatch, moved_to):
    (workspace / "api").mkdir()
    (workspace / "web").mkdir()
    (link := tmp_path / "link").symlink_to(workspace)
    log = begin(store, workspace=workspace / "api")
    sibling, linked = begin(store, workspace=workspace / "web"), begin(store, workspace=link)
    moved, elsewhere = begin(store, workspace=tmp_path / "other"), begin(store, workspace=tmp_path / "other")
    moved.command("cat notes.txt", "a long line\n" * 10_000)
    moved.fact("runtime.session.metadata", "metadata", workspace_root=str(workspace / moved_to))
    for each in (log, sibling, linked, moved, elsewhere):
        each.call("write_file", path="a.py", content="x")
    worker = log.spawn_worker()
    stray = SessionWriter(store, session_id=worker.session_id, header=False)
    stray.run_id = worker.run_id
    stray.announce_command("make clean").request_approval()
    followed, follow = [], Roster.follow
    monkeypatch.setattr(Roster, "follow", lambda self, path: followed.append(path) or follow(self, path))

    report = read_session(Settings(logs=(store,), state_dir=tmp_path / "state"), log.session_id).timeline.report

    assert set(report.shares_workspace_with) == {sibling.session_id, linked.session_id, moved.session_id}
    assert [blocker.program for blocker in report.blockers] == ["make clean"]
    assert str(elsewhere.path) not in followed


def test_the_api_and_the_page_of_one_session_show_what_the_list_does(serve, again):
    (log, expected), exporter = again, serve()
    for wanted in (log.session_id, log.session_id[-12:]):
        assert between_sessions(exporter.get(f"/api/sessions/{wanted}").json()) == expected
        assert expected[1][0][-8:] in exporter.get(f"/sessions/{wanted}").text


@contextmanager
def ready_sidecar(store):
    with running_sidecar(Settings(logs=(store,), state_dir=store.parent / "state"), None) as sidecar:
        wait_for(lambda: sidecar.ready)
        yield sidecar


def old_session(store, name):
    log = begin(store, MONTH, name=name)
    log.command("ls")
    log.end_run()
    return log


@pytest.mark.parametrize("by", ["id", "part", "name"])
def test_an_old_session_is_found_once_and_refreshed_without_a_search(store, monkeypatch, by):
    log, _ = old_session(store, "clover"), old_session(store, "thistle")
    wanted = {"id": log.session_id, "part": log.session_id[-12:], "name": "clover"}[by]
    with ready_sidecar(store) as sidecar:
        running, discover = sidecar._publisher.tracker.roster.store.catalog, Catalog.discover
        monkeypatch.setattr(Catalog, "discover", lambda self, now: discover(self, now) if self is running else 1 / 0)
        assert (sidecar.reports(), sidecar.timeline(wanted).report.session_id) == ([], log.session_id)
        begin(store)
        wait_for(sidecar.reports)
        monkeypatch.setattr(store_module, "name_of", lambda path: 1 / 0)
        timeline = sidecar.timeline(wanted)
        assert (timeline.report.state, timeline.report.acknowledged, len(timeline.calls)) == ("COMPLETED", True, 1)


def test_an_old_session_is_found_after_it_is_copied_in_and_not_after_it_is_deleted(store):
    with ready_sidecar(store) as sidecar:
        assert sidecar.timeline("clover") is None
        log = old_session(store, "clover")
        assert wait_for(lambda: sidecar.timeline("clover")).report.session_id == log.session_id
        log.path.unlink()
        assert wait_for(lambda: sidecar.timeline("clover") is None)


def test_a_name_that_two_old_sessions_share_opens_neither(store):
    old_session(store, "clover"), old_session(store, "clover")
    with ready_sidecar(store) as sidecar:
        assert sidecar.timeline("clover") is None


def test_an_old_session_leaves_an_unnamed_progress_record_to_the_newer_one(store, tmp_path):
    old, new = begin(store, MONTH, workspace=tmp_path), begin(store, 1, workspace=tmp_path)
    assert cli("beat", "--next-checkpoint", "Tests pass", cwd=tmp_path).returncode == 0
    with ready_sidecar(store) as sidecar:
        shown = [sidecar.timeline(log.session_id).report.next_checkpoint for log in (old, new)]
    assert shown == [None, "Tests pass"]


def test_a_command_writes_nothing_to_the_state_file(store, serve):
    exporter = serve()
    exporter.stop()
    log = begin(store)
    cli("status", "--logs", store, "--state-dir", exporter.state_dir)  # which replays the journal of the killed one
    before = (exporter.state_dir / "state.db").read_bytes()
    log.end_run("failed")
    for command in ("status", "trace", "recover"):
        assert cli(command, log.session_id, "--logs", store, "--state-dir", exporter.state_dir).returncode == 0
    assert (exporter.state_dir / "state.db").read_bytes() == before
