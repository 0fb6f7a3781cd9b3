"""Which sessions are exported, and which raise alerts."""

import fcntl
import os
import time

from muse_exporter.durations import DAY, HOUR
from tests.support.exporter import cli
from tests.support.sessions import begin, look, overview, service
from tests.support.writer import SessionWriter


def test_what_was_over_before_the_first_start_is_acknowledged(store):
    failed, silent, waiting, working = begin(store, 2), begin(store, 60), begin(store, 2), begin(store, 15)
    failed.end_run("failed")
    waiting.ask("Go on?")
    logs = (failed, silent, waiting, working)
    with service(store) as running:
        assert [running.report(log).acknowledged for log in logs] == [True, True, False, False]
    with service(store) as running:
        running.settle(after=HOUR)
        assert [running.report(log).acknowledged for log in logs] == [True, True, False, False]
        assert [span.trace_id.hex() for span in running.spans()] == [working.run_id.replace("-", "")]


def test_an_old_wait_whose_process_is_alive_is_exported_and_not_acknowledged(store):
    log = begin(store, 30 * 24 * 60, pid=os.getpid())
    log.ask("Go on?")
    with log.write_lock_file().open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with service(store) as running:
            assert (running.report(log).state, running.report(log).acknowledged) == ("BLOCKED", False)


def test_a_session_that_needs_a_person_stays_for_seven_days_even_across_a_restart(store):
    with service(store) as running:
        done, failed = SessionWriter(store), SessionWriter(store)
        for log, verdict in ((done, "completed"), (failed, "failed")):
            log.start_run()
            log.end_run(verdict)
        assert set(running.settle().settle(after=2 * DAY).reports()) == {failed.session_id}
    with service(store, retain=0.001) as running:
        assert set(running.settle().reports()) == {failed.session_id}
        assert running.settle(after=8 * DAY).reports() == {}


def test_an_acknowledgement_holds_until_its_incident_ends(store):
    with service(store) as running:
        log = SessionWriter(store)
        log.start_run()
        question = log.ask("Go on?")
        assert cli("ack", log.session_id[:8], "--logs", store, "--state-dir", store.parent / "state").returncode == 0
        log.user_types("Hm.")
        report = running.settle().report(log)
        assert (report.state, report.acknowledged) == ("BLOCKED", True)
        question.answer()
        assert not running.settle().report(log).acknowledged


def test_a_session_resumed_in_an_old_folder_comes_back(store):
    log = begin(store, 90 * 24 * 60)
    log.command("ls")
    log.end_run()
    log.end()
    with service(store) as running:
        assert running.reports() == {}
        log.clock.go_live()
        log.resume()
        log.start_run()
        log.command("ls")
        assert (running.settle().report(log).state, running.total("muse_tool_calls_total")) == ("RUNNING", 1)


def test_past_the_limit_those_that_need_a_person_are_kept(store):
    waiting = begin(store, 5)
    waiting.ask("Go on?")
    for _ in range(4):
        begin(store, 1)
    with service(store, max_sessions=2) as running:
        assert waiting.session_id in running.reports()
        assert running.published.health.sessions == {"exported": 2, "omitted": 3, "dormant": 0}


def test_a_large_log_shows_no_state_from_its_middle_and_keeps_nobody_waiting(store):
    small = begin(store)
    with service(store) as running:
        large = SessionWriter(store, at=time.time())
        with large.buffered():
            large.start_run()
            large.end_run("failed")
            for _ in range(30):
                large.run_event("context_block_updated", text="x" * 100_000)
            large.start_run()
        small.end_run()
        running.offset += 2
        assert not running.publisher.poll()
        assert (running.report(small).state, running.report(large)) == ("COMPLETED", None)
        assert running.published.health.lag_bytes > 2_000_000
        assert running.settle().report(large).state == "RUNNING"


def test_an_unmounted_store_does_not_resolve_its_sessions(store):
    log = begin(store)
    with service(store) as running:
        store.rename(store.with_name("away"))
        assert running.settle().settle(after=1300).report(log).state == "STALE_UNKNOWN"
        assert running.published.health.visible_evidence["store"] is False


def test_status_knows_history_that_serve_never_read(store):
    begin(store, 3 * 24 * 60)
    with service(store) as running:
        assert running.reports() == {}
    assert look(store, state_dir=store.parent / "state").acknowledged


def test_acknowledging_history_sends_none_of_its_spans(store):
    log = begin(store, 60)
    with service(store) as running:
        assert cli("ack", log.session_id, "--logs", store, "--state-dir", store.parent / "state").returncode == 0
        assert running.settle().settle().spans() == []


def test_a_blocker_declared_after_the_run_needs_its_own_acknowledgement(store, tmp_path):
    log = begin(store, workspace=tmp_path)
    log.end_run()
    with service(store) as running:
        time.sleep(0.02)  # file times are coarser than the clock
        (tmp_path / ".muse-progress").mkdir()
        (tmp_path / ".muse-progress" / f"{log.session_id}.json").write_text('{"blockers": ["No key."]}')
        assert running.settle(after=6).report(log).needs_person
        assert cli("ack", log.session_id, "--logs", store, "--state-dir", store.parent / "state").returncode == 0
        assert not running.settle(after=6).settle(after=6).report(log).needs_person


def test_a_copy_is_a_problem_only_if_it_goes_further(store):
    log = begin(store)
    early = log.path.read_bytes()
    copy = store / "sessions" / "zz" / "session.jsonl"
    copy.parent.mkdir()
    copy.write_bytes(early)
    log.advance(10)
    log.end_run()
    assert look(store).state == "COMPLETED"
    copy.write_bytes(log.path.read_bytes())
    log.path.write_bytes(early)
    assert [problem.path for problem in overview(store).problems] == [str(copy)]


def test_a_nested_worker_keeps_a_quiet_session_within_retention(store):
    log = begin(store, 2 * 24 * 60)
    worker = log.spawn_worker().spawn_worker()
    log.child_path("0-no-log-yet").parent.mkdir()
    worker.clock.go_live()
    worker.command("ls")
    with service(store) as running:
        assert running.report(log).state == "RUNNING"
