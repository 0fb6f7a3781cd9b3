"""A pass visits what an event or a deadline has made due, and nothing else."""

import fcntl
import json
import os
import shutil
import sys
import time

import pytest

from muse_exporter.durations import DAY, HOUR, MINUTE, format_instant
from muse_exporter.model.check_in import CheckIn
from muse_exporter.progress.questions import asking
from muse_exporter.sessions import attention, live_tracker
from muse_exporter.sessions.acknowledging import AckRequest, acknowledge
from muse_exporter.sessions.followed import Followed
from muse_exporter.storage import records
from muse_exporter.storage.records import set_first_start
from muse_exporter.tail.events import FileEvents
from tests.support.sessions import begin, service

needs_events = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture(autouse=True)
def started_long_ago(store):
    set_first_start(store.parent / "state", time.time() - DAY)


@pytest.fixture
def no_sweep(monkeypatch):
    monkeypatch.setattr(attention, "SWEPT_BESIDE_EVENTS", 0)


@pytest.fixture
def visits(monkeypatch):
    """The id of each session that is read."""
    visited, read = [], Followed.read
    monkeypatch.setattr(Followed, "read", lambda self, now: visited.append(self.logs.session_id) or read(self, now))
    return visited


def finished(store, verdict="completed", **options):
    log = begin(store, 10, **options)
    log.command("ls")
    log.end_run(verdict)
    return log


def judged(running, log):
    """The report that outputs were last given, which is not judged again when it is read."""
    return running.last_given[log.session_id]


def ack(running, store, log, **request):
    subject = running.publisher.tracker.listing.subjects[log.session_id]
    acknowledge(store.parent / "state", subject, judged(running, log), AckRequest(**request), running.now())


@needs_events
def test_finished_sessions_take_one_watch_each_and_only_the_sweep_visits_them(store, visits):
    logs, live = [finished(store) for _ in range(30)], begin(store)
    with service(store) as running:
        running.settle(MINUTE)
        visits.clear()
        live.command("ls")
        running.settle(1)
        assert len(set(visits) - {live.session_id}) == attention.SWEPT_BESIDE_EVENTS
        assert len(running.publisher.tracker.events._watches) < len(logs) + 15


@needs_events
@pytest.mark.usefixtures("no_sweep")
@pytest.mark.parametrize("whose", ["main", "worker", "new worker"])
def test_a_record_shows_at_the_next_pass_with_no_deadline_due(store, whose):
    log = begin(store, 0)
    worker = log.spawn_worker()
    with service(store) as running:
        running.settle(MINUTE)
        stopped_at = running.now()
        running.publisher.tracker._clock = lambda: stopped_at
        {"main": lambda: log, "worker": lambda: worker, "new worker": log.spawn_worker}[whose]().ask("Go on?")
        assert len(running.settle(0).report(log).blockers) == 1


@needs_events
@pytest.mark.usefixtures("no_sweep")
def test_each_question_and_beat_of_a_session_at_rest_shows(store, tmp_path):
    log, check_in = finished(store, workspace=tmp_path), CheckIn("drop it", "unused", "an archive", "it stays")
    with service(store) as running:
        for _ in range(2):
            assert judged(running.settle(MINUTE).settle(MINUTE), log).state == "COMPLETED"
            with asking(log.session_id, tmp_path, check_in, []):
                assert judged(running.settle(), log).state == "BLOCKED"
        for name, text in (("notes.json", "No key."), (f"{log.session_id}.json", "No disk.")):
            running.settle(MINUTE).settle(MINUTE)
            (tmp_path / ".muse-progress" / name).write_text(json.dumps({"blockers": [text]}))
            assert [blocker.summary for blocker in judged(running.settle(), log).blockers] == [text]
            (tmp_path / ".muse-progress" / name).unlink()


def test_without_events_the_sweeps_find_a_resume_a_beat_and_a_job(store, tmp_path, monkeypatch):
    monkeypatch.setattr(FileEvents, "watch", lambda *arguments, **options: None)
    monkeypatch.setattr(FileEvents, "are_reliable", False)
    resumed, beating = finished(store), finished(store, workspace=tmp_path)
    (folder := tmp_path / ".muse-progress").mkdir()
    (jobs := tmp_path / "jobs").mkdir()
    (jobs / "nightly.json").write_text('{"state": "RUNNING"}')
    with service(store, progress=(jobs,)) as running:
        running.settle(MINUTE)
        resumed.clock.go_live()
        resumed.start_run()
        (folder / f"{beating.session_id}.json").write_text('{"blockers": ["No key."]}')
        (jobs / "nightly.json").write_text('{"state": "FAILED"}')
        reports = running.settle(2).reports()
        states = [reports[name].state for name in (resumed.session_id, beating.session_id, "nightly")]
        assert states == ["RUNNING", "BLOCKED", "FAILED"]


@pytest.mark.usefixtures("no_sweep")
@pytest.mark.parametrize("is_at_work", [True, False])
def test_a_death_shows_within_two_seconds_however_long_the_quiet(store, is_at_work):
    log = begin(store, pid=os.getpid()) if is_at_work else finished(store, pid=os.getpid())
    with log.write_lock_file().open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with service(store) as running:
            assert judged(running.settle(5 * MINUTE), log).process.liveness == "alive"
            fcntl.flock(lock, fcntl.LOCK_UN)
            assert judged(running.settle(2), log).process.liveness == "gone"


@pytest.mark.usefixtures("no_sweep")
def test_an_acknowledgement_and_its_running_out_reach_a_session_at_rest(store):
    log = finished(store, "failed")
    with service(store) as running:
        ack(running.settle(MINUTE), store, log, lasts=HOUR)
        assert judged(running.settle(), log).acknowledged
        assert judged(running.settle(HOUR - MINUTE), log).acknowledged
        assert not judged(running.settle(MINUTE + 1), log).acknowledged


def test_a_job_goes_stale_and_leaves_by_the_clock_alone(store, tmp_path):
    (jobs := tmp_path / "jobs").mkdir()
    (jobs / "nightly.json").write_text('{"state": "RUNNING"}')
    (jobs / "old.json").write_text(json.dumps({"lastHeartbeatAt": format_instant(time.time() - 30 * DAY)}))
    with service(store, progress=(jobs,)) as running:
        listed = running.settle(HOUR).publisher.tracker.ledger.standings
        assert {name: standing.state for name, standing in listed.items()} == {"nightly": "STALE_UNKNOWN"}
        assert (running.settle(8 * DAY).reports(), set(running.published.jobs)) == ({}, {"nightly", "old"})


@pytest.mark.usefixtures("no_sweep")
def test_a_session_at_rest_learns_that_its_push_repeats_a_neighbours(store):
    first = begin(store, 15)
    first.begin_command("git push origin main")
    second = begin(store, 5)
    second.command("git push origin main")
    second.end_run()
    with service(store) as running:
        assert judged(running.settle(MINUTE), second).repeated_effects == ()
        assert len(judged(running.settle(10 * MINUTE), second).repeated_effects) == 1


def test_retiring_is_spread_over_passes(store, monkeypatch):
    for _ in range(9):
        finished(store)
    with service(store) as running:
        monkeypatch.setattr(live_tracker, "_while_there_is_time", lambda: range(4))
        running.offset += 2 * DAY
        assert not running.publisher.poll()
        assert (len(running.reports()), running.settle().reports()) == (5, {})


def test_a_clock_that_steps_back_does_not_put_off_the_next_look(store, visits):
    log = begin(store)
    with service(store) as running:
        running.settle(10 * MINUTE)
        visits.clear()
        running.settle(-9 * MINUTE)
        assert visits == [log.session_id]


def rows_of(running, log):
    query = "SELECT count(*) FROM {} WHERE session_id = ?"
    tables = ("sessions", "marks", "acknowledgements", "decisions")
    return [running.connection.execute(query.format(table), (log.session_id,)).fetchone()[0] for table in tables]


def test_the_rows_of_a_log_are_dropped_a_week_after_it_was_deleted_but_not_if_it_moved(store):
    deleted, moved = finished(store, "failed"), finished(store)
    with service(store) as running:
        ack(running, store, deleted)
        shutil.rmtree(deleted.folder)
        moved.folder.rename(store / "sessions" / moved.session_id)
        assert rows_of(running.settle().settle(2 * HOUR).settle(6 * DAY), deleted) == [1, 1, 1, 1]
    with service(store) as running:
        running.settle(8 * DAY)
        assert (rows_of(running, deleted), rows_of(running, moved)) == ([0, 0, 0, 1], [1, 1, 0, 0])
        assert running.total("muse_tool_calls_total") == 2


@pytest.mark.parametrize("leaves_a_mount_point", [True, False])
def test_the_rows_of_an_unmounted_store_stay(store, leaves_a_mount_point):
    log = finished(store)
    with service(store) as running:
        store.rename(store.with_name("away"))
        if leaves_a_mount_point:
            store.mkdir()
        assert rows_of(running.settle().settle(2 * HOUR).settle(30 * DAY).settle(30 * DAY), log) == [1, 1, 0, 0]


def test_only_the_newest_decisions_are_kept(store, monkeypatch):
    monkeypatch.setattr(records, "MAX_DECISIONS", 2)
    log = finished(store, "failed")
    with service(store) as running:
        for note in "abc":
            ack(running, store, log, note=note)
        assert [decision.note for decision in judged(running.settle(), log).decisions] == ["b", "c"]
