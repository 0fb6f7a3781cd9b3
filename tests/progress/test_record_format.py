import json
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muse_exporter.model.progress_record import ProgressRecord
from muse_exporter.model.vocabulary import State, TestCounts
from muse_exporter.progress.record_format.codec import MalformedRecordError, NewerFormatError, dump_record, parse_record
from muse_exporter.progress.redaction import redacted_record


def utc(hour, minute, day=16):
    return datetime(2026, 9, day, hour, minute, tzinfo=UTC).timestamp()


TEXT = (Path(__file__).with_name("records") / "nightly.md").read_text("utf-8")
JSON = (Path(__file__).with_name("records") / "nightly.json").read_text("utf-8")

WRITTEN_AT = utc(14, 10)
NIGHTLY = ProgressRecord(
    heartbeat_at=utc(14, 5),
    run_id="nightly-upgrade",
    state=State.RUNNING,
    phase="TESTING",
    working_on="the integration suite",
    started_at=utc(9, 30),
    material_change_at=utc(13, 40),
    branch="feat/café",
    base_sha="8f21c7a",
    head_sha="4d2e9f1",
    pr="#123",
    completed_milestones=("migrate the schema", "update the callers"),
    remaining_milestones=("review",),
    tests=TestCounts(80, 4, total=127),
    next_checkpoint="ask for a review",
)
LABEL = re.compile(r"^([A-Z][\w ]+):", re.MULTILINE)


def parse(content):
    data = json.dumps(content) if isinstance(content, dict) else content
    return parse_record(data if isinstance(data, bytes) else data.encode(), is_json=False, written_at=WRITTEN_AT)


@pytest.mark.parametrize("text", [TEXT, JSON], ids=["text", "json"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "  \n\n"], ids=["lf", "crlf", "cr", "spaced"])
def test_a_record_reads_the_same_however_it_was_saved(text, encoding, newline):
    assert parse(text.rstrip().replace("\n", newline).encode(encoding)) == (NIGHTLY, {}, {})


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(f"# Progress\n\n{TEXT}\nNotes:\n- not a checkpoint\n", id="title and notes"),
        pytest.param(f"```\n{TEXT}```\n", id="fenced"),
        pytest.param(f"```json\n{JSON}```\n", id="fenced JSON"),
        pytest.param(re.sub(r"(?m)^.+$", "\x1b[32m\\g<0>\x1b[0m", TEXT), id="coloured"),
        pytest.param(re.sub(r"(?m)^", "> ", TEXT), id="quoted"),
        pytest.param(LABEL.sub(r"**\1:**", TEXT), id="bold"),
        pytest.param(LABEL.sub(r"**\1**:", TEXT), id="bold before the colon"),
        pytest.param(re.sub(r"(?m)^(.*):$", r"## \1", TEXT), id="headings"),
        pytest.param(LABEL.sub(r"- \1:", TEXT.replace("\n- ", "\n  - ")), id="nested list"),
        pytest.param(LABEL.sub(lambda label: label[0].upper(), TEXT), id="capitals"),
        pytest.param(TEXT.replace("\n- ", "\n* [x] "), id="check boxes"),
        pytest.param(TEXT.replace("\n- ", "\n1. "), id="numbered"),
        pytest.param(TEXT.replace("\n- ", "\n"), id="no bullets"),
        pytest.param(TEXT.replace("\n- ", "\n\t"), id="indented"),
        pytest.param(TEXT.replace("\n\n", "\n"), id="no blank lines"),
        pytest.param(TEXT.replace("the callers", "the\n  callers"), id="wrapped"),
        pytest.param(TEXT.replace("RUNNING", "**running** (fine)").replace("4d2e9f1", "`4d2e9f1`"), id="decorated"),
        pytest.param(re.sub(r'"\w+":', lambda key: re.sub("([A-Z])", r"_\1", key[0]).lower(), JSON), id="snake_case"),
    ],
)
def test_a_record_reads_the_same_however_it_was_typed(text):
    assert parse(text) == (NIGHTLY, {}, {})


def test_an_item_that_looks_like_a_field_stays_an_item():
    record = parse("State: RUNNING\nCompleted:\n- Phase: one\n- State: failed over to the replica\n").record
    assert (record.state, record.phase, len(record.completed_milestones)) == (State.RUNNING, None, 2)


def test_what_is_written_reads_back():
    assert parse(dump_record(NIGHTLY, {"owner": "ops"})) == (NIGHTLY, {}, {"owner": "ops"})


@pytest.mark.parametrize(
    ("declared", "counts"),
    [
        ("84 / 127", TestCounts(84, total=127)),
        ("84/127 passed so far\nnone failing", TestCounts(84, total=127)),
        ("84 of 127", TestCounts(84, total=127)),
        ("84 / 127, 4 failed", TestCounts(80, 4, total=127)),
        ("84 / 127 passed, 4 failing, 2 skipped", TestCounts(84, 4, 2, total=127)),
        ("4/127 failed, 80 passed", TestCounts(80, 4, total=127)),
        ("1,084 / 12,700", TestCounts(1084, total=12700)),
        ("0 / 127", TestCounts(total=127)),
        ("127 / 127", TestCounts(127, total=127)),
        ("80 passed, 3 failed, 1 error", TestCounts(80, 4)),
        ("80 passed,4 failed", TestCounts(80, 4)),
        ("passed: 80 failed: 4 total: 127", TestCounts(80, 4, total=127)),
        ("passed 80 failed 4", TestCounts(80, 4)),
        ("84/127 failed: 4", TestCounts(80, 4, total=127)),
        ("4 failed 84/127", TestCounts(80, 4, total=127)),
        ("84/127 failed 4", TestCounts(80, 4, total=127)),
        ("84 / 127 passing (4 still failing)", TestCounts(84, 4, total=127)),
        ("80 passed, 4 failed out of 127", TestCounts(80, 4, total=127)),
        ("80 passed, 2 xfailed, 1 xpassed", TestCounts(81, 0, 2)),
        ({"done": 84, "failed": ["test_a"]}, TestCounts(83, 1)),
        ("84 / ?", TestCounts(84)),
        (84, TestCounts(84)),
        ("not run yet", None),
        ({"done": 84, "total": 127}, TestCounts(84, total=127)),
        ({"done": "84", "failed": 4.0, "total": None, "finished": True}, TestCounts(80, 4, finished=True)),
        ({}, None),
    ],
)
def test_counts(declared, counts):
    record, complaints, _ = parse({"tests": declared})
    assert (record.tests, complaints) == (counts, {})


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("tests", "about 66%"),
        ("tests", "128 / 127"),
        ("tests", "-4 / 127"),
        ("tests", "8.5 / 10"),
        ("tests", "last run on 16/09/2026"),
        ("tests", "unit 84/127, browser 3/9"),
        ("tests", "999999999 failed, 9 errors"),
        ("tests", {"passed": -1}),
        ("tests", {"passed": 1e99}),
        ("tests", {"passed": 3, "done": 9}),
        ("state", "NAPPING"),
        ("headSha", "the latest"),
        ("startedAt", "01/02/2026"),
        ("startedAt", "25:61"),
        ("startedAt", "2026-09-16 09:30 XYZT"),
        ("lastHeartbeatAt", 7),
    ],
)
def test_a_value_that_makes_no_sense_is_left_out_and_named(key, value):
    record, complaints, _ = parse({"phase": "READING", key: value})
    assert record == ProgressRecord(WRITTEN_AT, phase="READING")
    assert complaints[key].startswith(f"`{key}` ")


@pytest.mark.parametrize(
    ("declared", "heartbeat_at"),
    [
        (None, WRITTEN_AT),
        ("14:05", WRITTEN_AT),
        ("2099-01-01T00:00:00Z", WRITTEN_AT),
        ("2026-09-16T16:05:00+02:00", utc(14, 5)),
        ("2026-09-16 14:05 UTC", utc(14, 5)),
        ("2026/09/16 14:05 UTC (just now)", utc(14, 5)),
        ("Wed Sep 16 14:05:00 UTC 2026", utc(14, 5)),
        ("Wed Sep  9 02:05:00 PM UTC 2026", utc(14, 5, day=9)),
        ("Wed, 16 Sep 2026 16:05:00 +0200", utc(14, 5)),
        ("16:05+02:00", WRITTEN_AT),
        (utc(14, 5), utc(14, 5)),
        (int(utc(14, 5) * 1000), utc(14, 5)),
    ],
)
def test_the_heartbeat_is_the_declared_time_or_else_the_files(declared, heartbeat_at):
    assert parse({"lastHeartbeatAt": declared}).record.heartbeat_at == heartbeat_at


@pytest.mark.parametrize(
    ("declared", "started_at"), [("09:30 UTC", utc(9, 30)), ("11:15 pm UTC", utc(23, 15, day=15)), ("0:00Z", utc(0, 0))]
)
def test_a_time_of_day_is_its_latest_occurrence(declared, started_at):
    assert parse(f"Started: {declared}").record.started_at == started_at


@pytest.mark.parametrize(
    "nothing",
    [
        *("none", "None.", "(none)", "N/A", "-", "none so far", "No blockers", "", "no", "0", "_none_"),
        *("None at this time", "No known blockers", "none (all clear)", "none, carrying on"),
    ],
)
def test_words_for_no_blocker(nothing):
    assert parse(f"Blockers:\n- {nothing}").record.blockers == ()


def test_a_blocker_that_starts_like_one_of_those_words_stays():
    texts = ("none of the keys work", "none, except for the review", "unknown, the build hangs")
    assert parse({"blockers": [*texts, {"summary": "no disk"}]}).record.blockers == (*texts, "no disk")


@pytest.mark.parametrize(
    "content",
    [
        {"state": "COMPLETED", "status": "active", "completed": True, "run": {"number": 3}},
        {"status": "done", "heartbeat": "CURRENT"},
        "State: COMPLETED\nStatus: all good\nBase: main\n",
        "State: COMPLETED\nNotes:\n- State: FAILED at first\n",
        "State: RUNNING\nState: COMPLETED\n",
        "| Field | Value |\n|---|---|\n| **State** | COMPLETED |\n",
    ],
)
def test_a_writers_own_words_displace_no_field(content):
    assert parse(content)[:2] == (ProgressRecord(WRITTEN_AT, state=State.COMPLETED), {})


def test_a_pull_request_may_be_an_object():
    assert parse({"pr": {"title": "Upgrade", "number": 12}}).record.pr == "12"


def test_text_is_redacted_cleaned_and_cut_to_be_stored():
    text = "\x1b[31mpassword=hunter2hunter2 " + "word " * 1000
    keys = ("runId", "phase", "workingOn", "branch", "pr", "blockers", "completedMilestones", "nextCheckpoint")
    raw = parse(dict.fromkeys(keys, text) | {"remainingMilestones": list(map(str, range(999)))}).record
    record = redacted_record(raw)
    assert "hunter2" not in repr(record)
    assert "x1b" not in repr(record)
    assert (len(record.working_on), len(record.blockers[0]), len(record.remaining_milestones)) == (200, 2000, 200)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "is empty"),
        (JSON[:60], "is not valid JSON"),
        ("State: RUNN", "`state` is not one of"),
        ("Dear diary", "has none of a progress record's fields"),
        ({"tests": [[84]]}, "`tests` is not text or a number"),
        ({"blockers": True}, "`blockers` is not a list of texts"),
        ({"formatVersion": "one", "state": "RUNNING"}, "`formatVersion` is not a whole number"),
        pytest.param('{"a":' * 40_000, "nested too deeply", id="deep"),
        pytest.param('{"state": "RUNNING", "own": ' + "[" * 32 + "]" * 32 + "}", "limit is 32", id="deep extra"),
        pytest.param('{"pr":' + "9" * 9000 + "}", "too long a number", id="long number"),
        (TEXT.encode("utf-16")[:-1], "middle of a character"),
    ],
)
def test_a_malformed_record_names_its_cause(content, cause):
    with pytest.raises(MalformedRecordError, match=cause):
        parse(content)


def test_a_newer_format_is_refused_whatever_else_it_holds():
    with pytest.raises(NewerFormatError, match="format version 2"):
        parse({"formatVersion": 2, "state": {"name": "RUNNING"}})


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["passed", "done", "total", "text"]), inner),
    max_leaves=5,
)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(sorted(json.loads(JSON))), VALUES, max_size=3))
def test_any_values_give_a_record_that_can_be_written_or_a_named_refusal(fields):
    try:
        record = parse(fields).record
    except MalformedRecordError:
        return
    assert record.heartbeat_at <= WRITTEN_AT
    assert parse(dump_record(record, {})).complaints == {}
