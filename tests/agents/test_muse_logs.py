"""Logs as crashes, editors and newer versions of Muse leave them."""

import json
import os

import pytest

from tests.support.sessions import begin, encoded_spans, look, outcomes, overview
from tests.support.stories import random_session
from tests.support.writer import SessionWriter


def line_count(log):
    return log.path.read_bytes().count(b"\n")


def terminal(log, verdict="completed", **overrides):
    payload = {"kind": "run", "run_id": log.run_id, "event": {"kind": "terminal", "terminal": verdict}}
    return log.envelope("runtime.session", payload, **overrides)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"schema_version":1,"id":"hunter2', "cut off"),
        (b"\xff\xfe hunter2", "not valid JSON"),
        (b'["hunter2"]', "not a JSON object"),
        (b'{"password":"hunter2"}', "not a Muse record"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"\0" * 4096, "not valid JSON"),
    ],
    ids=["torn", "binary", "array", "foreign", "deep", "zeros"],
)
def test_a_bad_line_is_named_without_being_quoted_and_the_rest_is_read(store, line, cause):
    log = begin(store)
    log.raw(line + b"\n")
    number = line_count(log)
    log.command("ls")
    found = overview(store)
    ((path, problem_line, message),) = found.problems
    assert (path, problem_line, outcomes(found.reports[0])) == (str(log.path), number, {"ok": 1})
    assert cause in message
    assert "hunter2" not in message


def test_a_line_over_the_limit_is_skipped_and_one_of_32_mib_is_read(store):
    log = begin(store)
    log.call("read_file", result="x" * (32 << 20), path="big")
    log.raw(b"y" * (65 << 20) + b"\n")
    log.end_run()
    found = overview(store)
    assert (found.reports[0].state, outcomes(found.reports[0])) == ("COMPLETED", {"ok": 1})
    assert [problem.message for problem in found.problems] == ["the line is longer than 64 MiB"]


def test_problems_are_listed_up_to_a_limit_and_the_rest_counted(store):
    begin(store).raw(b"junk\n" * 250)
    problems = overview(store).problems
    assert (len(problems), problems[-1].message) == (101, "150 more unreadable lines")


def test_a_record_glued_to_a_torn_line_is_saved(store):
    log = begin(store)
    log.raw(b'{"schema_version":1,"payload":{"kind":"run","event":{"text":"half of a sent')
    log.end_run()
    found = overview(store)
    assert (found.reports[0].state, len(found.problems)) == ("COMPLETED", 1)


def test_embedded_and_mirrored_records_did_not_happen(store):
    log = begin(store)
    embedded = terminal(log, "failed", sequence=2)
    log.run_event("context_checkpoint", records=[embedded])
    log.line(terminal(log, "failed", stream={"kind": "session", "id": log.new_id()}))
    log.raw(b'{"payload":{"records":[' + json.dumps(embedded).encode() + b"\n")
    assert overview(store).reports[0].state == "RUNNING"


def test_records_in_a_frame_count(store):
    log = begin(store)
    log.frame(terminal(log))
    assert look(store).state == "COMPLETED"


def test_a_log_appended_to_itself_counts_once(store):
    log = begin(store)
    log.command("ls", seconds=1)
    log.raw(log.path.read_bytes())
    assert outcomes(look(store)) == {"ok": 1}


def test_unknown_types_and_fields_of_another_type_are_no_problem(store):
    log = begin(store)
    log.record("session.invented", {"kind": 7, "event": "text", "record": []})
    log.run_event("invented", usage="none", items=3, reason={"why": "because"})
    log.run_event("terminal", terminal="completed", usage=[1], duration_ms=-1)
    found = overview(store)
    assert (found.problems, found.reports[0].state) == ([], "COMPLETED")
    assert found.unknown_records == {"session.invented": 1, "run/invented": 1}


@pytest.mark.parametrize("broken", [b"\\ud800", b"\xff"], ids=["lone surrogate", "invalid UTF-8"])
def test_broken_unicode_does_not_cost_the_record(store, broken):
    log = begin(store)
    log.command("echo PLACE")
    log.end_run("failed", "PLACE")
    log.path.write_bytes(log.path.read_bytes().replace(b"PLACE", broken))
    report = look(store)
    assert (report.state, outcomes(report)) == ("FAILED", {"ok": 1})


def reordered(text):
    return "".join(json.dumps(json.loads(line), sort_keys=True) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: reordered(text).encode(),
    ],
    ids=["crlf", "bom", "utf-16", "utf-16-be", "blank lines", "no last newline", "key order"],
)
def test_a_copy_as_people_save_it_reads_the_same(store, tmp_path, save):
    log = random_session(store, seed=3)
    log.end_run()
    copy = tmp_path / "incident copy.txt"
    copy.write_bytes(save(log.path.read_text()))
    assert (look(copy).state, look(copy).tool_calls) == (look(store).state, look(store).tool_calls)
    assert encoded_spans(copy) == encoded_spans(log.path)


def test_a_file_that_is_no_log_is_a_problem_and_no_session(store):
    good, fifo, garbage = begin(store), begin(store), begin(store)
    fifo.path.unlink()
    os.mkfifo(fifo.path)
    garbage.path.write_text("not a log\n")
    found = overview(store)
    assert [report.session_id for report in found.reports] == [good.session_id]
    assert {problem.path for problem in found.problems} == {str(fifo.path), str(garbage.path)}


def test_an_exec_capture_never_shows_its_fake_clock(store):
    log = SessionWriter(store, at=1_780_531_400.000002, header=False)
    run = {"run_stream": {"kind": "run", "id": log.new_id()}}

    def task(kind, **fields):
        log.record(f"task.lifecycle.{kind}", {**run, "task_id": "t", "event": {"kind": kind, **fields}})

    log.record("run.lifecycle.started", run)
    task("proposed", task_kind="tool.bash")
    task("scheduled", idempotency_key="tool:call_1")
    task("started")
    task("output", chunk=json.dumps({"command": "pytest -q", "exit_code": 0, "output": "3 passed in 0.1s\n"}))
    task("completed")
    log.record("tool.result", {**run, "call_id": "call_1", "text": "{}"})
    os.utime(log.path)
    report = look(log.path)
    assert (report.state, report.started_at, outcomes(report)) == ("RUNNING", None, {"ok": 1})
    assert (report.last_heartbeat_at, report.tests.done) == (log.path.stat().st_mtime, 3)
    log.record("run.terminal.completed", {**run, "terminal": "completed"})
    assert look(log.path).state == "COMPLETED"
