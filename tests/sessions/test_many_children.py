"""A session with more finished children than a snapshot goes through."""

import math
import time
from dataclasses import replace

import pytest

from muse_exporter.sessions import children
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.session_logs import SessionLogs
from muse_exporter.settings import CommandPatterns
from muse_exporter.storage.read_batch import ALL_IS_NEW
from tests.support.writer import SessionWriter

WORKERS = 140


@pytest.fixture
def family(store):
    """Its first workers do what a snapshot must not forget. Gives the main log and all the children's."""
    log = SessionWriter(store, at=time.time() - 86_400)
    log.start_run()
    log.command("pytest", "==== 1 failed, 2 passed in 1.0s ====", exit_code=1)
    deeds = {
        0: lambda worker: worker.command("git push origin main"),
        1: lambda worker: worker.command("pytest", "==== 3 passed in 1.0s ===="),
        2: lambda worker: worker.command("cargo test", "test result: FAILED. 1 passed; 1 failed;", exit_code=101),
        3: lambda worker: worker.call("edit_file", path="a.py"),
    }
    written = []
    for number in range(WORKERS):
        worker, reminder = log.spawn_worker(), log.spawn_reminder()
        deeds.get(number, lambda worker: worker.command("cat a.py"))(worker)
        worker.report()
        reminder.model_call()
        written += worker, reminder
    return log, written


def read(log):
    logs = SessionLogs(str(log.path), Rules.of(CommandPatterns(), ALL_IS_NEW, {}))
    logs.read_to_end()
    return logs


def summary(logs):
    return replace(logs.snapshot({}), paces=())


def summary_of_all(log, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(children, "_QUIET_AFTER", math.inf)
        return summary(read(log))


def test_leaving_finished_workers_out_changes_no_snapshot(family, monkeypatch):
    log, _ = family
    logs = read(log)
    logs.poll(time.time() + 60)

    assert len(logs.family.relevant) < WORKERS * 0.6
    assert summary(logs) == summary_of_all(log, monkeypatch)


def test_quiet_children_that_go_on_are_noticed(family, monkeypatch):
    log, written = family
    logs, now = read(log), time.time()
    logs.poll(now + 60)
    summary(logs)
    worker, reminder = written[20], written[-1]
    worker.advance(10)
    worker.start_run("One more thing.")
    worker.begin_command("make")
    reminder.model_call()

    for seconds in range(61, 65):
        logs.poll(now + seconds)

    assert logs.snapshot({}).worker_ids == (worker.session_id,)
    assert summary(logs) == summary_of_all(log, monkeypatch)


def test_a_quiet_childs_problem_stays_listed(family):
    log, written = family
    with written[1].path.open("a") as file:
        file.write("not JSON\n")
    logs = read(log)
    logs.poll(time.time() + 60)

    assert [problem.path for problem in logs.problems] == [str(written[1].path)]


def test_an_old_child_that_took_several_slices_is_quiet_once_read(family):
    log, _ = family
    logs = SessionLogs(str(log.path), Rules.of(CommandPatterns(), ALL_IS_NEW, {}))
    while not logs.is_caught_up:
        logs.poll(time.time(), 4096)
    logs.poll(time.time())
    assert logs.live_paths == read(log).live_paths
