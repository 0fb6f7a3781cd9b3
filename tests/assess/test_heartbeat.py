import os
import time

import pytest

from muse_exporter.assess.state import heartbeat_of
from muse_exporter.model.evidence import WakeGrace
from muse_exporter.settings import Lane
from tests.support.sessions import begin, look


@pytest.mark.parametrize(
    "bookkeeping",
    [
        lambda log: log.user_types("Still there?"),
        lambda log: log.spawn_reminder().model_call(),
        lambda log: log.run_event("hook_run_terminal"),
        lambda log: log.run_event("resource_usage_sampled", usage={"fds_open": 3}),
        lambda log: log.record("session.invented_next_year", {}),
        lambda log: log.rename("new-name"),
    ],
)
def test_bookkeeping_is_no_heartbeat(store, bookkeeping):
    log = begin(store, 30)
    log.begin_command("./sync.sh")
    log.clock.go_live()
    bookkeeping(log)
    assert look(store).state == "STALE_UNKNOWN"


def test_a_workers_record_is_a_heartbeat(store):
    log = begin(store, 30)
    worker = log.spawn_worker().spawn_worker()
    log.clock.go_live()
    worker.call("read_file", path="a.py")
    assert look(store).heartbeat == "CURRENT"


@pytest.mark.parametrize(
    ("command", "background", "heartbeat"),
    [("./sync.sh", False, "CURRENT"), ("make all", True, "CURRENT"), ("npm run dev", True, "STALE_UNKNOWN")],
)
@pytest.mark.parametrize("route", ["marker", "spool", "delta"])
def test_output_is_a_heartbeat_unless_it_is_a_dev_servers(store, command, background, heartbeat, route):
    log = begin(store, 30)
    call = log.begin_command(command)
    if background:
        call.background()
    log.clock.go_live()
    {"marker": log.marker, "spool": lambda: call.spool("."), "delta": lambda: call.delta(".")}[route]()
    assert look(store).heartbeat == heartbeat


def test_a_timestamp_in_the_future_counts_as_the_files_mtime(store):
    log = begin(store, minutes_ago=-600)
    os.utime(log.path, (time.time() - 1500,) * 2)
    report = look(store)
    assert report.state == "STALE_UNKNOWN"
    assert report.started_at == report.last_heartbeat_at == pytest.approx(log.path.stat().st_mtime)


def test_a_wait_logged_just_ahead_of_the_files_clock_stays_the_same_incident(store):
    log = begin(store, minutes_ago=-0.02)
    log.ask("Which database?")
    os.utime(log.path)
    (before,) = look(store).alerts
    os.utime(log.path, (time.time() - 0.5,) * 2)
    assert [alert.incident for alert in look(store).alerts] == [before.incident]


def test_a_clock_that_steps_back_in_the_log_keeps_the_newest_heartbeat(store):
    log = begin(store, 1)
    log.advance(-3600)
    log.command("ls")
    assert look(store).heartbeat == "CURRENT"


@pytest.mark.parametrize(
    ("last_at", "now", "heartbeat"),
    [(990, 10_100, "CURRENT"), (990, 10_301, "STALE_UNKNOWN"), (-500, 10_100, "STALE_UNKNOWN")],
    ids=["within the grace", "after it", "stale before the sleep"],
)
def test_sleep_excuses_only_a_run_that_was_live_and_only_for_a_while(last_at, now, heartbeat):
    grace = WakeGrace(slept_at=1000, woke_at=10_000, until=10_300)
    assert heartbeat_of(last_at, Lane(), grace, now) == heartbeat


@pytest.mark.parametrize(("sampled_before", "heartbeat"), [(True, "CURRENT"), (False, "STALE_UNKNOWN")])
def test_a_marker_before_bookkeeping_is_as_old_as_the_record_before_it(store, sampled_before, heartbeat):
    log = begin(store, 30)
    log.begin_command("./sync.sh")
    log.clock.go_live()
    if sampled_before:
        log.run_event("resource_usage_sampled")
    log.marker()
    log.run_event("resource_usage_sampled")
    assert look(store).heartbeat == heartbeat


@pytest.mark.parametrize("task_kind", ["session_name.allocate", "reminder.agent.skill-reminder"])
@pytest.mark.parametrize("phase", ["retry_scheduled", "stream_succeeded"])
def test_muses_own_use_of_the_model_is_no_heartbeat(store, task_kind, phase):
    log = begin(store, 30)
    log.clock.go_live()
    log.task_event("chore", "proposed", task_kind=task_kind)
    log.task_event("chore", "status", details={"phase": phase, "facets": [{"attempt": 1}]})
    assert look(store).state == "STALE_UNKNOWN"


def test_a_mirrored_record_does_not_renew_the_marker_before_it(store):
    log = begin(store, 30)
    log.begin_command("./sync.sh")
    log.marker()
    log.clock.go_live()
    log.record("runtime.session", {}, stream={"kind": "session", "id": "a-reminder"})
    assert look(store).state == "STALE_UNKNOWN"
