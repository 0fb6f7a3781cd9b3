import json

import pytest

from tests.support.writer import SessionWriter

START = 1_790_000_000


def records(log):
    return [line for line in map(json.loads, log.path.read_text().splitlines()) if "payload" in line]


def events(log):
    return [record["payload"]["event"] for record in records(log) if "event" in record["payload"]]


@pytest.fixture
def log(store):
    log = SessionWriter(store, at=START, seed=1)
    log.start_run()
    return log


def test_records_and_the_mtime_follow_the_clock(log, store):
    log.command("make", seconds=90)

    assert log.path == store / "sessions/2026/09/21" / log.session_id / "session.jsonl"
    assert records(log)[-1]["recorded_at"] == (START + 90) * 1_000_000
    assert log.path.stat().st_mtime == START + 90


def test_a_seed_repeats_the_bytes(tmp_path):
    logs = [SessionWriter(tmp_path / name, at=START, seed=7) for name in "ab"]
    for log in logs:
        log.start_run()
        log.spawn_worker().report()

    assert logs[0].path.read_bytes() == logs[1].path.read_bytes()


def test_buffered_records_arrive_together(log):
    before = log.path.read_bytes()
    with log.buffered():
        log.call("read_file", path="a.py")
        assert log.path.read_bytes() == before

    assert events(log)[-1]["kind"] == "tool_result_batch_committed"


def test_a_background_command_ends_on_its_own_task_and_run(log):
    first_run = log.run_id
    command = log.begin_command("pytest").background().spool("...")
    log.end_run()
    log.start_run()
    command.exit(1, "cut", full_output="whole")

    last = records(log)[-1]["payload"]
    assert (last["run_id"], last["task_id"], last["event"]["kind"]) == (first_run, command.task_id, "failed")
    assert command.output_path.read_text() == "whole"
    assert not command.spool_path.exists()


def test_a_denied_call_never_starts(log):
    log.announce_command("rm -r build").request_approval().deny()

    assert [event["kind"] for event in events(log)[2:]] == [
        "proposed",
        "requested",
        "decision_applied",
        "cancelled",
        "tool_result_batch_committed",
    ]


def test_a_resume_after_a_crash_orphans_only_what_was_open(log):
    log.command("ls")
    push = log.begin_command("git push")
    log.resume(crashed=True)

    orphans = [event for event in events(log) if "orphaned" in str(event.get("reason"))]
    assert [event.get("task_id") for event in orphans] == [None, push.task_id]
