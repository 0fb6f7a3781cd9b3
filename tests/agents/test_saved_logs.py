"""A log as people save, convert and export it reads like the original, or is a named problem."""

import json
import os
import time

import pytest

from muse_exporter.doctor.local_checks import check_logs
from muse_exporter.service.backfill import Backfill
from muse_exporter.sessions.reading import load_timeline
from muse_exporter.settings import Settings
from tests.support.sessions import begin, encoded_spans, look, outcomes, overview, service


@pytest.fixture
def log(store):
    log = begin(store, 5)
    log.model_call(input_tokens=900, output_tokens=40)
    log.command("pytest", "=== 1 failed, 3 passed in 0.1s ===\n", exit_code=1, seconds=2)
    log.say("One test fails:\n}\n{\n")
    log.end_run()
    return log


def records_of(log):
    return [record for record in map(json.loads, log.path.read_text().splitlines()) if "payload_type" in record]


def as_lines(records, end="\n", **options):
    return "".join(json.dumps(record, **options) + end for record in records)


def as_export(records, **options):
    events = [{"kind": "record", "envelope": record} for record in records]
    events.insert(3, {"kind": "gap", "marker": "omitted_live_only", "omitted_record": {}})
    return json.dumps({"events": events, "export_schema_version": 1, "sessions": [{}]}, **options)


def with_quoted_numbers(records):
    return json.loads(json.dumps(records), parse_int=str)


def without(field, records):
    return [{name: value for name, value in record.items() if name != field} for record in records]


READABLE = {
    "CR line ends": lambda records: as_lines(records, "\r").encode(),
    "numbers as strings": lambda records: as_lines(with_quoted_numbers(records)).encode(),
    "each record pretty-printed": lambda records: as_lines(records, indent=2).encode(),
    "an export": lambda records: as_export(records, indent=2).encode(),
    "an export on one line": lambda records: as_export(records).encode(),
    "an export saved on Windows": lambda records: (
        as_export(records, indent="\t").replace("\n", "\r\n").encode("utf-16")
    ),
}
FLAWED = {
    "stream.id": lambda records: as_lines(without("stream", records)),
    "recorded_at": lambda records: as_lines(without("recorded_at", records)),
    "microseconds": lambda records: as_lines({**each, "recorded_at": each["recorded_at"] // 1000} for each in records),
    "cut off before its closing brace": lambda records: as_export(records, indent=2)[:-200],
    "no record names its session": lambda records: as_export([], indent=2),
    "no whole record": lambda records: "Exported 1 session",
}


@pytest.mark.parametrize("form", READABLE)
def test_a_copy_reads_like_the_original(log, tmp_path, form):
    copy = tmp_path / "copy.json"
    copy.write_bytes(READABLE[form](records_of(log)))
    report, original = look(copy), look(log.path)
    assert (report.session_id, report.state, outcomes(report)) == (log.session_id, "COMPLETED", {"error": 1})
    assert (report.started_at, report.tokens, report.tests) == (original.started_at, original.tokens, original.tests)
    assert encoded_spans(copy) == encoded_spans(log.path)
    assert len(load_timeline(Settings(logs=(copy,)), log.session_id[:8]).calls) == 1


@pytest.mark.parametrize("cause", FLAWED)
def test_a_log_without_a_session_or_a_time_is_named_by_every_reader(log, store, cause):
    log.path.write_text(FLAWED[cause](records_of(log)))
    found = overview(store)
    (problem,) = found.problems
    assert (problem.path, cause in problem.message) == (str(log.path), True)
    assert any(cause in finding.detail for finding in check_logs(found))
    backfill = Backfill(Settings(logs=(store,)), since=0, processes=1)
    list(backfill.spans(backfill.start(), lambda size: None))
    assert backfill.problems == [problem]
    with service(store) as running:
        assert list(running.published.problems) == [problem]


def test_a_log_without_times_makes_up_no_start(log):
    log.path.write_text(as_lines(without("recorded_at", records_of(log))))
    (report,) = overview(log.path).reports
    assert (report.state, report.started_at) == ("COMPLETED", None)


@pytest.mark.parametrize("text", ["", "\n\n", '{"schema_version":1,"id":'])
def test_a_log_gets_a_minute_for_its_first_record(log, text):
    log.path.write_text(text)
    assert overview(log.path).problems == []
    os.utime(log.path, (time.time() - 90,) * 2)
    assert [problem.message for problem in overview(log.path).problems] == ["the file holds no whole record"]


def test_a_record_torn_after_its_brace_costs_no_other(log):
    records = records_of(log)
    log.path.write_text(as_lines(records[:4]) + "{\n" + as_lines(records[4:]))
    found = overview(log.path)
    assert [problem.message for problem in found.problems] == ["the JSON before this line was cut off"]
    assert outcomes(found.reports[0]) == {"error": 1}
