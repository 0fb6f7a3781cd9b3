"""A suite's output reaches the log by several routes, and is counted once."""

import pytest

from muse_exporter.model.vocabulary import TestCounts
from tests.support.sessions import begin, look

HEAD = "==== test session starts ====\ncollected 127 items\n\ntests/test_a.py " + "." * 50 + " [ 39%]\n"
MIDDLE = "tests/test_b.py " + "." * 30 + "FFFF"
TAIL = "." * 43 + " [100%]\n\n==== 4 failed, 123 passed in 9.10s ====\n"
AT_84 = TestCounts(80, 4, 0, 127, False)
AT_THE_END = TestCounts(123, 4, 0, 127, True)


@pytest.mark.parametrize("chunks", [(HEAD, MIDDLE, TAIL), (HEAD, HEAD + MIDDLE, HEAD + MIDDLE + TAIL)])
def test_chunks_and_polls_add_up_whether_or_not_they_repeat(store, chunks):
    call = begin(store).begin_command("cd api && uv run pytest").background(chunks[0])
    call.poll(chunks[1])
    assert look(store).tests == AT_84
    call.exit(1, chunks[2])
    assert look(store).tests == AT_THE_END


def test_a_last_chunk_that_a_poll_already_returned_is_not_a_second_suite(store):
    call = begin(store).begin_command("pytest").background(HEAD)
    call.poll(MIDDLE + TAIL, exit_code=1)
    call.exit(1, MIDDLE + TAIL)
    assert look(store).tests == AT_THE_END


def test_a_last_chunk_may_repeat_several_polls(store):
    call = begin(store).begin_command("pytest").background(HEAD)
    call.poll(MIDDLE)
    call.poll(TAIL)
    call.exit(1, MIDDLE + TAIL)
    assert look(store).tests == AT_THE_END


def test_a_cut_results_file_is_found_without_the_record_that_names_it(store):
    log = begin(store)
    log.begin_command("pytest").exit(1, HEAD, full_output=HEAD + MIDDLE + TAIL)
    lines = log.path.read_text().splitlines(keepends=True)
    log.path.write_text("".join(line for line in lines if "tool_output_ref" not in line))
    assert look(store).tests == AT_THE_END


def test_a_workers_deltas_and_its_result_are_one_suite(store):
    call = begin(store).spawn_worker().begin_command("pytest").delta(HEAD).delta(MIDDLE)
    assert look(store).tests == AT_84
    call.delta(TAIL).exit(1, HEAD + MIDDLE + TAIL)
    assert look(store).tests == AT_THE_END


def test_the_spool_file_is_ahead_of_the_log(store):
    begin(store).begin_command("pytest").background(HEAD).spool(HEAD + MIDDLE)
    assert look(store).tests == AT_84


def test_a_cut_result_is_counted_from_its_file_or_not_at_all(store):
    call = begin(store).begin_command("pytest").exit(1, HEAD, full_output=HEAD + MIDDLE + TAIL)
    assert look(store).tests == AT_THE_END
    call.output_path.unlink()
    assert look(store).tests is None


def test_a_killed_suite_is_not_finished(store):
    begin(store).command("pytest", HEAD + MIDDLE, exit_code=137)
    report = look(store)
    assert (report.tests, report.last_material_change_at) == (AT_84, None)


def test_a_suite_that_a_signal_kills_before_any_count_is_no_new_result(store):
    begin(store).command("pytest", "", exit_code=-9)
    assert look(store).last_material_change_at is None


def test_only_a_test_command_replaces_the_counts(store):
    log = begin(store)
    log.command("pytest", HEAD + MIDDLE + TAIL, exit_code=1)
    log.command("cat old.log", "==== 9 passed in 1.00s ====\n")
    assert look(store).tests == AT_THE_END
    log.begin_command("pytest -k one")
    assert look(store).tests is None
