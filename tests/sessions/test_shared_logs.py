"""The steps that a page takes from the tracker are those that reading the logs again would give."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from muse_exporter.model.report import SessionReport
from muse_exporter.model.steps import Call
from muse_exporter.model.vocabulary import State
from muse_exporter.sessions import packed_steps, shared_logs
from muse_exporter.sessions.followed_log import Rules
from muse_exporter.sessions.shared_logs import Borrower, SharedLogs
from muse_exporter.sessions.timeline import TimelineLogs
from muse_exporter.settings import Settings
from muse_exporter.storage.read_batch import NOTHING_IS_NEW
from muse_exporter.storage.records import Answers
from tests.support.sessions import begin
from tests.support.stories import random_session

RULES = Rules.of(Settings().commands, NOTHING_IS_NEW, {})
REPORT = SessionReport(session_id="any", state=State.RUNNING, reason="", lane="default", host="here")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(shared_logs, "_NEWS_AWAITED_FOR", 0)


def shared(log):
    logs = SharedLogs(str(log.path), RULES)
    logs.read_to_end()
    return logs


def borrowed(logs, borrower=None):
    return (borrower or Borrower()).timeline(logs, REPORT, Answers())


def by_key(timeline):
    def bare(call):
        return replace(call, arguments=replace(call.arguments, content=None, find=None, replace=None))

    return {step.key: bare(step) if isinstance(step, Call) else step for step in timeline.steps}


@pytest.mark.parametrize("block", [1, 7])
@pytest.mark.parametrize("seed", range(8))
def test_a_page_that_watched_and_one_that_comes_late_have_every_step_as_it_ended(store, monkeypatch, seed, block):
    monkeypatch.setattr(packed_steps, "_BLOCK_STEPS", block)
    path = str(random_session(store, seed, steps=40, with_workers=True).path)
    logs, again, watching = SharedLogs(path, RULES), TimelineLogs(path, RULES), Borrower()
    while not logs.is_caught_up:
        logs.poll(time.time(), 900)
        borrowed(logs, watching)
    again.read_to_end()

    expected = by_key(again.timeline(REPORT, Answers()))
    assert len(expected) > 20
    for timeline in (borrowed(logs, watching), borrowed(logs)):
        assert by_key(timeline) == expected
        assert len({step.key for step in timeline.closed}) == len(timeline.closed)


def test_the_contents_of_files_are_not_kept(store):
    log = begin(store)
    log.call("write_file", path="a.py", content="import os\n")
    log.call("edit_file", path="a.py", find="os", replace="sys")
    log.end_run()

    kept = [call.arguments for call in borrowed(shared(log)).calls]
    assert [(each.path, each.content, each.find, each.replace) for each in kept] == [("a.py", None, None, None)] * 2


@pytest.mark.parametrize(("limit", "value"), [("_MOST_STEPS", 35), ("_MOST_BYTES", 100)])
def test_past_a_limit_no_step_is_kept(store, monkeypatch, limit, value):
    monkeypatch.setattr(packed_steps, limit, value)
    log, borrower = begin(store), Borrower()
    log.command("ls")
    logs = shared(log)
    assert len(borrowed(logs, borrower).calls) == 1

    for _ in range(40):
        log.command("ls")
    logs.read_to_end()
    assert (borrowed(logs, borrower), borrower.closed) == (None, [])


def test_a_page_waits_for_the_tracker_to_read_what_was_just_written(store, monkeypatch):
    monkeypatch.setattr(shared_logs, "_NEWS_AWAITED_FOR", 60)
    logs = shared(log := begin(store))
    log.command("ls")
    with ThreadPoolExecutor() as viewer:
        timeline = viewer.submit(borrowed, logs)
        time.sleep(0.05)
        logs.read_to_end()

        assert [call.summary for call in timeline.result().calls] == ["ls"]
