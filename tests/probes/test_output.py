import os
import time

import pytest

from muse_exporter.model.evidence import LiveOutput
from muse_exporter.model.stall import Printing
from muse_exporter.model.vocabulary import TestCounts
from muse_exporter.probes import output
from muse_exporter.probes.output import OutputReader, RunningCommand, full_output_counts
from tests.support.progress import output_of_pytest

NOW = time.time() + 100
WHOLE = output_of_pytest("..F", 3) + " [100%]\n\n===== 1 failed, 2 passed in 0.1s =====\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "session-1" / "tool-outputs" / ".spool").mkdir(parents=True)
    return tmp_path / "session-1"


def spool(folder, call_id, text, at=1000, mode="a"):
    path = folder / "tool-outputs" / ".spool" / f"{call_id}-bash.txt.tmp"
    with path.open(mode) as file:
        file.write(text)
    os.utime(path, (at, at))
    return path


def suite(folder, call_id="a"):
    return RunningCommand(folder, call_id, counts_tests=True, runner="pytest")


def test_the_count_follows_the_file_and_counts_nothing_twice(folder):
    reader = OutputReader()
    assert reader.live([suite(folder)], NOW) == LiveOutput()
    spool(folder, "a", output_of_pytest("..", 9))
    assert reader.live([suite(folder)], NOW) == LiveOutput(1000, TestCounts(2, total=9), 1000, Printing(1000))
    spool(folder, "a", "F.", at=1010)
    for _ in range(2):
        assert reader.live([suite(folder)], NOW) == LiveOutput(1010, TestCounts(3, 1, total=9), 1010, Printing(1010))


def test_output_that_finishes_no_test_is_a_heartbeat_but_no_advance(folder):
    reader = OutputReader()
    spool(folder, "a", output_of_pytest("..", 9) + " [ 22%]\n")
    reader.live([suite(folder)], NOW)
    spool(folder, "a", "waiting for the database\n", at=1010)
    assert reader.live([suite(folder)], NOW) == LiveOutput(1010, TestCounts(2, total=9), 1000, Printing(1010))


def test_only_the_latest_test_command_is_counted(folder):
    spool(folder, "a", output_of_pytest("..", 9))
    spool(folder, "b", output_of_pytest(".", 5), at=1005)
    spool(folder, "cat", WHOLE, at=1010)
    calls = [suite(folder), suite(folder, "b"), RunningCommand(folder, "cat")]
    assert OutputReader().live(calls, NOW) == LiveOutput(1010, TestCounts(1, total=5), 1005, Printing(1010))


@pytest.mark.parametrize("failures", [1, 6], ids=["shorter", "longer"])
def test_a_file_that_starts_again_is_counted_again(folder, failures):
    reader = OutputReader()
    spool(folder, "a", output_of_pytest("....", 9))
    reader.live([suite(folder)], NOW)
    spool(folder, "a", output_of_pytest("F" * failures, 9), mode="w")
    assert reader.live([suite(folder)], NOW).tests == TestCounts(0, failures, total=9)


def test_a_large_file_is_read_in_steps_and_gives_no_count_from_its_middle(folder, monkeypatch):
    text = output_of_pytest("." * 60, 99)
    monkeypatch.setattr(output, "MAX_BYTES_PER_LOOK", len(text) - 10)
    spool(folder, "a", text)
    reader = OutputReader()
    assert [reader.live([suite(folder)], NOW).tests for _ in range(2)] == [None, TestCounts(60, total=99)]


def test_a_call_id_cannot_lead_out_of_the_spool_folder(folder):
    (folder / "x-bash.txt.tmp").write_text(WHOLE)
    calls = [suite(folder, call_id) for call_id in ("nul\0", "\ud800", "x" * 5000, "../../x")]
    assert OutputReader().live(calls, NOW) == LiveOutput()


def test_links_and_fifos_are_no_evidence(folder):
    real = spool(folder, "real", WHOLE)
    real.with_name("link-bash.txt.tmp").symlink_to(real)
    os.mkfifo(real.with_name("fifo-bash.txt.tmp"))
    assert OutputReader().live([suite(folder, "fifo"), suite(folder, "link")], NOW) == LiveOutput()


@pytest.mark.parametrize(
    "logged",
    [
        "{folder}/tool-outputs/task/a-bash.txt",
        "/home/dev/.local/share/muse/sessions/2026/09/16/session-1/tool-outputs/task/a-bash.txt",
        "/before/the/copy/was/renamed/tool-outputs/task/a-bash.txt",
        "C:\\Users\\dev\\muse\\session-1\\tool-outputs\\task\\a-bash.txt",
    ],
)
def test_full_output_is_found_wherever_the_store_is_now(folder, logged):
    (folder / "tool-outputs/task").mkdir()
    (folder / "tool-outputs/task/a-bash.txt").write_text(WHOLE)
    assert full_output_counts(folder, logged.format(folder=folder), "pytest").at_exit == TestCounts(2, 1, 0, 3, True)


@pytest.mark.parametrize(
    "logged", ["{outside}", "{folder}/../outside.txt", "{folder}/tool-outputs/link", "{folder}/missing", "", "\0"]
)
def test_full_output_is_never_read_from_outside_the_session(folder, logged):
    outside = folder.parent / "outside.txt"
    outside.write_text(WHOLE)
    (folder / "tool-outputs/link").symlink_to(outside)
    assert full_output_counts(folder, logged.format(folder=folder, outside=outside), "pytest") == (None, None)


def test_full_output_past_the_limit_gives_its_closing_summary_or_no_count(folder):
    path = folder / "tool-outputs/big.txt"
    path.write_text("\ncollected 127 items\n\ntests/test_a.py ...\n")
    os.truncate(path, output.MAX_FULL_OUTPUT_BYTES + 1)
    assert full_output_counts(folder, str(path), "pytest") == (None, None)
    with path.open("a") as file:
        file.write("\n==== 4 failed, 123 passed in 9.10s ====\n")
    assert full_output_counts(folder, str(path), "pytest").at_exit == TestCounts(123, 4, 0, 127, True)
