"""What a session does while its main log stays as it is."""

import fcntl
import os
import socket

import pytest

from muse_exporter.durations import HOUR
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.settings import Settings
from tests.support.sessions import begin, look, service
from tests.support.writer import SessionWriter


def ask_in_a_stray_log(store, worker):
    stray = SessionWriter(store, session_id=worker.session_id, header=False)
    stray.run_id = worker.run_id
    return stray.announce_command("git push").request_approval()


def test_a_workers_approval_in_its_own_folder_blocks_the_parent_and_is_no_session(store):
    with service(store) as running:
        log = begin(store, 30)
        worker = log.spawn_worker()
        assert running.settle().report(log).blockers == ()
        approval = ask_in_a_stray_log(store, worker)
        (served,) = running.settle().reports().values()
        for report in (served, look(store), load_timeline(Settings(logs=(store,)), log.session_id).report):
            assert (report.session_id, report.state) == (log.session_id, "BLOCKED")
            assert [blocker.summary for blocker in report.blockers] == ["git push"]
        approval.approve()
        assert [report.blockers for report in running.settle().reports().values()] == [()]


def test_a_stray_approval_ends_with_its_process_and_leaves_with_its_parent(store):
    with service(store, retain=HOUR) as running:
        log = begin(store, 0)
        worker = log.spawn_worker()
        ask_in_a_stray_log(store, worker)
        log.end()
        log.resume()
        log.start_run()
        log.end_run()
        assert [(each.state, each.blockers) for each in running.settle().reports().values()] == [("COMPLETED", ())]
        assert running.settle(2 * HOUR).settle().settle().reports() == {}


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("sign", ["worker", "beat"])
def test_a_sign_of_life_brings_back_a_session_that_had_left(store, tmp_path, sign, restarts):
    folder = tmp_path / "app/.muse-progress"
    folder.mkdir(parents=True)
    log = begin(store, 120, workspace=str(folder.parent))
    worker = log.spawn_worker()
    slow = worker.begin_command("pytest")
    with service(store, retain=3 * HOUR) as running:
        assert running.report(log).acknowledged
    if restarts:
        with service(store, retain=HOUR) as running:
            running.settle()
    with service(store, retain=HOUR) as running:
        (folder / f"{log.new_id()}.json").write_text('{"phase": "TESTING"}')
        assert running.settle().settle().reports() == {}
        if sign == "worker":
            worker.clock.go_live()
            slow.exit(0)
        else:
            (folder / f"{log.session_id}.json").write_text('{"phase": "TESTING"}')
        assert running.settle().settle().report(log).state == "RUNNING"


def test_a_session_is_on_the_host_that_the_user_named_unless_its_lock_names_another(store):
    log = begin(store, pid=os.getpid())
    with log.write_lock_file(socket.gethostname()).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        report = look(store, host="build-1")
        assert (report.host, report.process.liveness) == ("build-1", "alive")
    log.write_lock_file("build-2")
    assert look(store, host="build-1").host == "build-2"
