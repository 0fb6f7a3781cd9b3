"""Files that version 0.1.0 wrote are still read whole.

`state-1.db.gz` is from a `serve` on the stored logs whose backend was down, after `ack failed` and an
`ack crashed --call` for `npm publish`. The other `state-1.*` files are what that `serve` then reported.
"""

import gzip
import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
from opentelemetry.proto.trace.v1.trace_pb2 import Span
from prometheus_client.parser import text_string_to_metric_families

from tests.golden.harness import DATA, NOW, as_text, expected, read, run, serving, unpack_store
from tests.support.exporter import wait_for
from tests.support.receiver import Receiver

RECORD = DATA / "record-1.json"
SENT = "muse_exporter_spans_sent_total"


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def restore_state(root):
    """Returns the queued spans. One total is raised, so that counting anew cannot pass for keeping the totals."""
    path = root / "state" / "state.db"
    path.parent.mkdir()
    path.write_bytes(gzip.decompress((DATA / "state-1.db.gz").read_bytes()))
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
        for (log,) in database.execute("SELECT path FROM sessions").fetchall():
            database.execute(
                "UPDATE sessions SET path = ? WHERE path = ?", (log.replace(b"/home/dev", bytes(root)), log)
            )
        database.execute("UPDATE totals SET value = value + 1000 WHERE series LIKE '%muse_exporter_records%'")
        return [Span.FromString(span) for (span,) in database.execute("SELECT span FROM outbox")]


def samples(metrics):
    families = text_string_to_metric_families(metrics)
    return {(each.name, *sorted(each.labels.items())): each.value for family in families for each in family.samples}


def span_id(span):
    return span.span_id


def test_serve_carries_on_from_a_state_file_of_format_1(root):
    unpack_store(root)
    queued = restore_state(root)
    totals = samples((DATA / "state-1.metrics.prom").read_text())
    totals[("muse_exporter_records_total",)] += 1000
    totals[(SENT,)] = len(queued)
    with Receiver() as receiver, serving(root, "--otlp-endpoint", receiver.url, now=NOW + 60, ticks=True) as exporter:
        wait_for(lambda: exporter.value(SENT) >= len(queued))
        time.sleep(0.5)  # long enough for a commit, which would queue anything that was read as new
        assert exporter.value("muse_exporter_spans_pending") == 0
        present = samples(exporter.get("/metrics").text)
        sessions = {each["session_name"]: each for each in exporter.get("/api/sessions").json()["sessions"]}
    assert len(queued) == 54
    assert sorted(receiver.spans, key=span_id) == sorted(queued, key=span_id)
    assert {series: present.get(series) for series in totals} == totals
    before = json.loads((DATA / "state-1.sessions.json").read_text())
    assert {name: {key: sessions[name][key] for key in facts} for name, facts in before.items()} == before
    assert sessions["failed"]["acknowledged"]
    assert not any("npm" in effect for effect in sessions["crashed"]["unconfirmed_effects"])


def place_record(folder):
    folder.mkdir(parents=True)
    path = folder / "nightly.json"
    path.write_bytes(RECORD.read_bytes())
    os.utime(path, (NOW - 60, NOW - 60))
    return path


def test_status_reads_a_record_of_format_1(root):
    (root / "muse" / "sessions").mkdir(parents=True)
    place_record(root / "jobs")
    actual = as_text(json.loads(read(root, "status", "--all", "--json", "--progress", root / "jobs")))
    assert "Loading the orders" in actual
    assert actual == expected("record-1-status.json", actual)


def test_beat_changes_only_what_it_is_told_in_a_record_of_format_1(root):
    path = place_record(root / "jobs")
    run(root, "beat", "--progress", root / "jobs", "--session", "nightly", "--completed", "Load")
    assert json.loads(path.read_text()) == json.loads(RECORD.read_text()) | {
        "lastHeartbeatAt": "2026-06-01T13:00:00.000Z",
        "completedMilestones": ["Extract", "Load"],
        "remainingMilestones": ["Verify"],
    }


def test_a_record_in_the_temporary_folder_is_found_by_the_hash_of_its_workspace(root):
    """The name is the one that `beat` chose when it could not write in /dev/null/etl."""
    unpack_store(root, workspaces="/dev/null")
    place_record(root / "tmp" / f"muse-progress-{os.geteuid()}-7812590a1693006")
    (session,) = json.loads(read(root, "status", "silent", "--json"))["sessions"]
    assert (session["workspace"], session["next_checkpoint"]) == ("/dev/null/etl", "Orders loaded")
