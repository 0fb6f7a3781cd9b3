"""Each change of a session's standing is committed once, with the ledger."""

import shutil
import sqlite3
import time

from muse_exporter.durations import DAY
from muse_exporter.storage import records
from muse_exporter.storage.outbox import Outbox
from muse_exporter.storage.records import Records
from tests.support.exporter import cli
from tests.support.sessions import begin, service
from tests.support.writer import SessionWriter


def transitions(running, session_id):
    return Records(running.connection).transitions(session_id)


def states(running, log):
    """The state after each transition, which must start where the one before it ended."""
    found = transitions(running, log.session_id)
    assert [each.before for each in found] == [None, *(each.after for each in found)][:-1]
    return [each.after and each.after.state for each in found]


def live(store, **options):
    log = SessionWriter(store, **options)
    log.start_run()
    return log


def test_a_session_is_told_from_its_first_sight_until_it_leaves_the_list(store):
    with service(store) as running:
        log = live(store)
        running.settle()
        log.command("ls")
        running.settle()
        question = log.ask("Go on?")
        running.settle()
        question.answer()
        running.settle().settle(after=1300)
        log.end_run()
        running.settle().settle(after=2 * DAY).settle()
        assert states(running, log) == ["RUNNING", "BLOCKED", "RUNNING", "STALE_UNKNOWN", "COMPLETED", None]
        blocked = transitions(running, log.session_id)[1].after
        assert (blocked.run_id, blocked.blocker_kinds) == (log.run_id, {"question"})
        assert Records(running.connection).standings() == {}


def test_a_new_run_and_an_acknowledgement_are_transitions_though_the_state_stands(store):
    with service(store) as running:
        log = live(store)
        log.end_run("failed")
        running.settle()
        log.start_run()
        log.end_run("failed")
        running.settle()
        assert cli("ack", log.session_id, "--logs", store, "--state-dir", store.parent / "state").returncode == 0
        first, second, third = (each.after for each in transitions(running.settle(), log.session_id))
        assert (first.run_id != second.run_id, second.acknowledged, third.acknowledged) == (True, False, True)


def test_a_restart_repeats_none_and_finds_those_that_it_missed(store):
    with service(store) as running:
        waiting, failing, deleted = live(store), live(store), live(store)
        waiting.ask("Go on?")
        running.settle()
    failing.end_run("failed")
    shutil.rmtree(deleted.folder)
    with service(store) as running:
        found = [states(running.settle(), log) for log in (waiting, failing, deleted)]
        assert found == [["BLOCKED"], ["RUNNING", "FAILED"], ["RUNNING", None]]


def test_a_transaction_that_fails_takes_its_transition_with_it(store, monkeypatch):
    def full_disk(*arguments):
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, service(store) as running:
        log = live(store)
        running.settle()
        patch.setattr(Outbox, "add", full_disk)
        log.end_run("failed")
        assert (running.settle().report(log).state, states(running, log)) == ("FAILED", ["RUNNING"])
    with service(store) as running:
        assert (states(running, log), len(running.spans())) == (["RUNNING", "FAILED"], 1)


def test_a_store_that_is_not_mounted_at_a_start_ends_nothing(store):
    log = begin(store)
    with service(store):
        store.rename(store.with_name("away"))
    with service(store) as running:
        running.settle()
        store.with_name("away").rename(store)
        assert states(running.settle().settle(), log) == ["RUNNING"]


def test_the_middle_of_a_large_log_makes_no_transition(store):
    with service(store) as running:
        log = SessionWriter(store, at=time.time())
        with log.buffered():
            log.start_run()
            log.end_run("failed")
            for _ in range(20):
                log.run_event("context_block_updated", text="x" * 100_000)
            log.start_run()
        for _ in range(8):
            running.offset += 2
            running.publisher.poll()
        assert states(running.settle(), log) == ["RUNNING"]


def test_a_session_past_the_limit_on_exports_still_has_its_transitions(store):
    with service(store, max_sessions=1) as running:
        logs = live(store), live(store)
        assert [states(running.settle(), log) for log in logs] == [["RUNNING"], ["RUNNING"]]


def test_only_the_latest_are_kept_and_a_standing_outlives_them(store, monkeypatch):
    monkeypatch.setattr(records, "MAX_TRANSITIONS", 3)
    with service(store) as running:
        quiet, busy = live(store), live(store)
        for _ in range(5):
            running.settle()
            busy.end_run()
            busy.start_run()
        running.settle()
    with service(store) as running:
        assert [len(transitions(running, log.session_id)) for log in (quiet, busy)] == [0, 3]
