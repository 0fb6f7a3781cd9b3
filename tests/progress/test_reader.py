import json
import os
import time
import uuid

import pytest

from muse_exporter.progress import folder as record_folder
from muse_exporter.progress.jobs import JobRecords
from muse_exporter.progress.reader import ProgressReader
from muse_exporter.progress.record_format.codec import MAX_RECORD_BYTES
from muse_exporter.tail.events import FileEvents
from tests.support.progress import read_record

EARLIER = int(time.time()) - 3600


@pytest.fixture
def records(tmp_path):
    (tmp_path / ".muse-progress").mkdir()
    return tmp_path / ".muse-progress"


@pytest.fixture
def reader():
    return ProgressReader()


def write(path, content, at=EARLIER):
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    os.utime(path, (at, at))
    return path


def test_no_record_is_no_problem(tmp_path, reader):
    assert [read_record("s", workspace, reader) for workspace in (None, tmp_path, tmp_path / "missing")] == [None] * 3
    assert reader.problems == []


def test_the_newest_form_and_place_wins(tmp_path, records, reader, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (fallback := tmp_path / f"muse-progress-{os.geteuid()}").mkdir()
    for age, path in enumerate([records / "s.json", records / "s.md", fallback / "s.json", records / "s.txt"]):
        write(path, {"workingOn": f"step {age}"}, EARLIER + age)
        assert read_record("s", tmp_path, reader).working_on == f"step {age}"


def test_json_wins_where_only_its_rounding_makes_it_older(tmp_path, records):
    write(records / "s.md", "Phase: READING", EARLIER + 0.0009)
    write(records / "s.json", {"phase": "TESTING", "lastHeartbeatAt": EARLIER}, EARLIER + 0.0009)
    assert read_record("s", tmp_path).phase == "TESTING"


def test_a_record_under_another_name_goes_to_the_session_that_takes_them(tmp_path, records, reader):
    write(records / "progress.md", "Working on: unnamed")
    for name in ("known.json", f"{uuid.uuid4()}.json", ".draft.json", "README.md", "notes.json.bad"):
        write(records / name, {"workingOn": "not ours"}, EARLIER + 1)
    assert read_record("s", tmp_path, reader, takes_unnamed=True, others={"known"}).working_on == "unnamed"
    assert read_record("s", tmp_path, reader) is None


@pytest.mark.parametrize("damage", ["", '{"phase": "TEST', "[]", "x" * (MAX_RECORD_BYTES + 1)], ids=len)
def test_a_bad_record_keeps_the_last_good_one_until_it_is_mended(tmp_path, records, reader, damage):
    path = write(records / "s.json", {"phase": "READING"})
    good = read_record("s", tmp_path, reader)
    write(path, damage, EARLIER + 60)
    assert read_record("s", tmp_path, reader) == good
    assert [problem.path for problem in reader.problems] == [str(path)]
    write(path, {"phase": "TESTING"})
    assert (read_record("s", tmp_path, reader).phase, reader.problems) == ("TESTING", [])


def test_a_bad_value_keeps_its_last_good_one_and_the_rest_is_read(tmp_path, records, reader):
    write(records / "s.md", "Phase: READING\nState: BLOCKED")
    read_record("s", tmp_path, reader)
    write(records / "s.md", "Phase: TESTING\nState: BLO", EARLIER + 60)
    record = read_record("s", tmp_path, reader)
    assert (record.phase, record.state, record.heartbeat_at) == ("TESTING", "BLOCKED", EARLIER + 60)
    assert len(reader.problems) == 1


def test_a_problem_gives_the_line_and_goes_with_its_file_or_session(tmp_path, records, reader):
    path = write(records / "s.json", '{\n"phase": "READING",\n"private words"\n}')
    read_record("s", tmp_path, reader)
    assert list(map(str, reader.problems)) == [f"{path}:4: progress record: is not valid JSON: Expecting ':' delimiter"]
    reader.forget("s")
    assert reader.problems == []
    read_record("s", tmp_path, reader)
    path.unlink()
    assert (read_record("s", tmp_path, reader), reader.problems) == (None, [])


def test_links_and_fifos_are_problems_and_are_not_read(tmp_path, records, reader):
    (records / "s.json").symlink_to(write(tmp_path / "outside.json", {"phase": "READING"}))
    os.mkfifo(records / "s.md")
    assert read_record("s", tmp_path, reader) is None
    assert [problem.message for problem in reader.problems] == [
        "progress record: is a symbolic link, which is not followed",
        "progress record: is not a regular file",
    ]


def test_a_linked_folder_is_not_followed(tmp_path, reader):
    write(tmp_path / "s.json", {"phase": "READING"})
    (tmp_path / ".muse-progress").symlink_to(tmp_path)
    assert read_record("s", tmp_path, reader) is None
    assert "symbolic link" in reader.problems[0].message


def test_another_users_temp_folder_is_not_trusted(tmp_path, reader, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    (tmp_path / "muse-progress-54321").mkdir()
    write(tmp_path / "muse-progress-54321/s.json", {"phase": "READING"})
    assert read_record("s", None, reader) is None
    assert "belongs to another user" in reader.problems[0].message


def test_rewriting_a_record_does_not_renew_what_stayed_the_same(tmp_path, records, reader):
    for minute, tests in enumerate(["1/9", "2/9", "2/9"]):
        write(records / "s.json", {"tests": tests, "blockers": ["no key"]}, EARLIER + 60 * minute)
        record = read_record("s", tmp_path, reader)
    assert (record.blocked_since, record.tests_at, record.heartbeat_at) == (EARLIER, EARLIER + 60, EARLIER + 120)


def test_an_unchanged_record_is_not_read_again(tmp_path, records, reader, monkeypatch):
    write(records / "s.json", {"phase": "READING"})
    options = {"takes_unnamed": True, "other_sessions": (), "now": time.time() + 60}
    first = reader.for_session("s", tmp_path, **options)
    monkeypatch.delattr(record_folder, "read_regular")
    assert reader.for_session("s", tmp_path, **options) is first


def test_jobs_are_named_by_run_id_or_file(tmp_path, records):
    write(records / "a.json", {"runId": "nightly", "phase": "READING"})
    write(records / "b.md", "Run ID: nightly\nPhase: TESTING", EARLIER + 1)
    write(records / "backup.v2.txt", "Phase: copying")
    (link := tmp_path / "link").symlink_to(records)
    jobs = JobRecords([link, tmp_path / "missing"], FileEvents())
    phases = {name: jobs.record(name).phase for name in jobs.changed(time.time())}
    assert phases == {"nightly": "TESTING", "backup.v2": "COPYING"}
    (records / "b.md").unlink()
    assert (jobs.changed(time.time()), jobs.record("nightly").phase) == ({"nightly"}, "READING")


def test_a_folder_past_the_limit_is_read_in_part_and_named(records, monkeypatch):
    monkeypatch.setattr(record_folder, "MAX_FILES", 3)
    for number in range(5):
        write(records / f"{number}.md", "State: RUNNING")
    jobs = JobRecords([records], FileEvents())
    assert len(jobs.changed(time.time())) == 3
    assert "over 3 files" in jobs.problems[0].message
