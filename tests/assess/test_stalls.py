"""Agents that get nowhere, and agents that only look as if they did."""

import re

import pytest

from muse_exporter.model.vocabulary import State
from muse_exporter.settings import Lane
from muse_exporter.views.session_json import session_json
from tests.support.exporter import cli
from tests.support.sessions import begin, look, service

MINUTE = 60
WORDS = [first + second for first in "abcdefghij" for second in "klmnopqrst"]


def rounds(log, minutes, every=3):
    """Counts the turns of a loop that fills that many minutes."""
    for number in range(minutes // every):
        log.advance(every * MINUTE)
        yield number


def run_pytest(log, failing, number=0, tests=20, command="pytest -q"):
    lines = [f"FAILED t.py::test_{name} - assert {number} == 1\n" for name in failing]
    summary = f"{len(failing)} failed, {tests - len(failing)} passed in 1.{number}s\n"
    log.command(command, "".join(lines) + summary, exit_code=int(bool(failing)))


def edit(log, number):
    log.call("edit_file", path="tax.py", find=str(number), replace=str(number + 1))


def flips_one_line(log):
    for number in rounds(log, 60):
        edit(log, number % 2)
        run_pytest(log, "abcdefgh", number)


def tries_new_fixes_and_reads_a_little(log):
    for number in rounds(log, 60):
        log.call("search", pattern=WORDS[number], result=f"tax.py:{number}")
        edit(log, number)
        log.call("read_file", path="tax.py", result=f"rate = {number}")
        run_pytest(log, "ab", number)


def fixes_one_and_breaks_the_other(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, "ab"[number % 2], number)


def circles_beside_flaky_tests(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, ["a", "b", WORDS[number]] if number % 3 else "ab", number)


def circles_with_a_green_file_between(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, "", tests=4, command="pytest tests/test_other.py")
        run_pytest(log, "ab", number)


def circles_on_a_runner_without_counts(log):
    for number in rounds(log, 60):
        edit(log, number)
        log.command("make test", f"check.c:{40 + number}: wrong rate (pid {900 + number})\n", exit_code=2)


def circles_behind_a_pipe(log):
    for number in rounds(log, 60):
        log.command(
            f"sed -i s/{number}/{number + 1}/ a.go && go test ./... | tail -2", f"FAIL\tx/a\t0.{number}s\nFAIL\n"
        )


def circles_in_a_runner_that_is_not_counted(log):
    for number in rounds(log, 60):
        edit(log, number)
        log.command("bun run test | tail", f" 40 pass\n 2 fail\nRan 42 tests across 3 files. [{number}.00ms]\n")


def passes_while_logging_failures(log):
    for number in rounds(log, 60):
        edit(log, number)
        log.command("bun run test | tail", "[queue] job 3 failed, as the test meant it to\n 42 pass\n 0 fail\n")


def circles_in_a_worker(log):
    flips_one_line(log.spawn_worker())


def retries_a_failing_command(log):
    for number in rounds(log, 60):
        text = f"2026-09-16T10:{number:02}:07Z ETIMEDOUT after {number}.5s, see /tmp/npm-{number}Xk3fQ/debug.log\n"
        log.command("npm install", text, exit_code=1)


def reruns_failing_tests_unchanged(log):
    for number in rounds(log, 60):
        run_pytest(log, "ab", number)


def alternates_two_calls(log):
    for _ in rounds(log, 60):
        log.call("read_file", path="a.py", result="a = 1")
        log.command("git status", "clean\n")


def repeats_and_reports_progress(log):
    for number in rounds(log, 60):
        log.call("report_progress", current_work=f"Try {number}")
        log.command(f"muse-exporter beat --working-on {WORDS[number]}")
        log.call("mcp__db__query", sql="select 1", result="no such table")


def polls_ci_that_never_starts(log):
    for number in rounds(log, 60):
        command = log.begin_command(f"sleep {60 + number}; gh run view 7").background()
        command.poll()
        command.exit(0, f"* main CI\nTriggered via push about {number + 2} minutes ago\n* build in {number}m3s\n")


def polls_a_silent_command(log):
    command = log.begin_command("./import.sh").background()
    for _ in rounds(log, 60):
        command.poll()


def watches_the_process_list(log):
    log.begin_command("./import.sh").background()
    for number in rounds(log, 60):
        log.command("sleep 170; ps aux | grep import", f"dev 41 0.0 import.sh\ndev {500 + number} 0.{number} grep\n")


def polls_at_each_wake_up(log):
    log.begin_command("./import.sh").background()
    log.end_run()
    for _ in rounds(log, 60, every=30):
        log.begin_wake_up()
        poll = log.begin_command("tail import.log")
        log.marker()
        poll.exit(0, "connecting\n")
        log.end_run()


def waits_for_a_silent_worker(log):
    log.spawn_worker()
    for number in rounds(log, 60):
        log.call("subagent_wait", timeout_ms=1000 * number, result="still running")


def fixes_tests_one_by_one(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, WORDS[: 12 - number // 2], number)


def adds_tests_beside_an_old_failure(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, "a", number, tests=20 + number)


def finishes_todos_beside_an_old_failure(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, "a", number)
        log.todos(completed=WORDS[: number // 4], pending=["more"])


def breaks_and_mends_the_same_test(log):
    for number in rounds(log, 60):
        edit(log, number)
        run_pytest(log, "a" * (number % 2), number)


def investigates_a_failure(log):
    for number in rounds(log, 60):
        log.call("read_file", path=f"{WORDS[number]}.py")
        run_pytest(log, "a", number)


def reads_one_file_page_by_page(log):
    for number in rounds(log, 60):
        log.call("read_file", path="big.py", offset=number)


def sends_many_things_to_one_tool(log):
    for number in rounds(log, 60):
        log.call("mcp__tracker__label", issue=number)


def fixes_one_compile_error_after_another(log):
    for number in rounds(log, 60):
        edit(log, number)
        log.command("make test", f"error: unknown name {WORDS[number]}\n", exit_code=2)


def polls_ci_that_moves(log):
    for number in rounds(log, 60):
        log.command("sleep 170; gh run view 7", f"{number // 2} of 12 jobs done\n")


def polls_a_command_that_prints(log):
    command = log.begin_command("./import.sh").background()
    for number in rounds(log, 60):
        command.poll(f"imported {number}000 rows\n")


def polls_a_build_that_prints_to_its_spool(log):
    command = log.begin_command("make").background()
    for number in rounds(log, 60):
        command.spool(f"cc {WORDS[number]}.c\n").poll()


def polls_a_build_whose_spool_is_not_flushed(log):
    command = log.begin_command("make").background().spool("cc a.c\n")
    for _ in rounds(log, 60):
        log.marker()
        command.poll()


def sees_progress_at_each_wake_up(log):
    log.begin_command("./import.sh").background()
    log.end_run()
    for number in rounds(log, 60, every=30):
        log.begin_wake_up()
        log.command("tail import.log", f"{number}000 rows\n")
        log.end_run()


def waits_for_a_busy_worker(log):
    worker = log.spawn_worker()
    for number in rounds(log, 60):
        worker.call("read_file", path=f"{WORDS[number]}.py")
        log.call("subagent_wait", result="still running")


def waits_for_a_worker_that_waits_for_a_person(log):
    log.spawn_worker().announce_command("make clean").request_approval()
    for _ in rounds(log, 60):
        log.call("subagent_wait", result="still running")


def retries_around_a_long_wait_for_a_person(log):
    for _ in rounds(log, 6, every=1):
        log.command("npm install", "ETIMEDOUT", exit_code=1)
    command = log.announce_command("npm install")
    approval = command.request_approval()
    log.advance(54 * MINUTE)
    approval.approve()
    command.begin().exit(1, "ETIMEDOUT")


def is_told_to_try_again(log):
    for number in rounds(log, 60):
        if number == 17:
            log.user_types("Try once more, I have changed the fixture.")
        edit(log, number % 2)
        run_pytest(log, "ab", number)


def breaks_out_of_a_loop(log):
    retries_a_failing_command(log)
    log.begin_command("npm config get proxy")


STALLED = {
    flips_one_line: ("circling", "the same 8 tests have failed in 20 runs since HH:MM"),
    tries_new_fixes_and_reads_a_little: ("circling", "the same 2 tests have failed in 20 runs since HH:MM"),
    fixes_one_and_breaks_the_other: ("circling", "the same test has failed in 10 runs since HH:MM"),
    circles_beside_flaky_tests: ("circling", "the same 2 tests have failed in 20 runs since HH:MM"),
    circles_with_a_green_file_between: ("circling", "the same 2 tests have failed in 20 runs since HH:MM"),
    circles_on_a_runner_without_counts: ("circling", "`make test` has failed in the same way in 20 runs since HH:MM"),
    circles_behind_a_pipe: ("circling", "the same package has failed in 20 runs since HH:MM"),
    circles_in_a_runner_that_is_not_counted: (
        "circling",
        "`bun run test` has failed in the same way in 20 runs since HH:MM",
    ),
    circles_in_a_worker: ("circling", "in a subagent, the same 8 tests have failed in 20 runs since HH:MM"),
    retries_a_failing_command: ("repeating", "`npm install` has failed in the same way 20 times since HH:MM"),
    reruns_failing_tests_unchanged: ("repeating", "`pytest` has failed in the same way 20 times since HH:MM"),
    alternates_two_calls: (
        "repeating",
        "the same 2 calls, among them `git status`, have given the same results 20 times since HH:MM",
    ),
    repeats_and_reports_progress: ("repeating", "`mcp__db__query` has given the same result 20 times since HH:MM"),
    polls_ci_that_never_starts: (
        "repeating",
        "the same 2 calls, among them `gh run view`, have given the same results 20 times since HH:MM",
    ),
    polls_a_silent_command: ("waiting", "only polling `import.sh`, which has given no sign since HH:MM"),
    watches_the_process_list: ("waiting", "only polling `import.sh`, which has given no sign since HH:MM"),
    polls_at_each_wake_up: ("waiting", "only polling `import.sh`, which has given no sign since HH:MM"),
    waits_for_a_silent_worker: ("waiting", "only polling a subagent, which has given no sign since HH:MM"),
}
MOVING = [
    fixes_tests_one_by_one,
    adds_tests_beside_an_old_failure,
    finishes_todos_beside_an_old_failure,
    breaks_and_mends_the_same_test,
    investigates_a_failure,
    reads_one_file_page_by_page,
    sends_many_things_to_one_tool,
    fixes_one_compile_error_after_another,
    polls_ci_that_moves,
    polls_a_command_that_prints,
    polls_a_build_that_prints_to_its_spool,
    polls_a_build_whose_spool_is_not_flushed,
    sees_progress_at_each_wake_up,
    waits_for_a_busy_worker,
    waits_for_a_worker_that_waits_for_a_person,
    retries_around_a_long_wait_for_a_person,
    is_told_to_try_again,
    breaks_out_of_a_loop,
    passes_while_logging_failures,
]


def after_an_hour(store, story, **settings):
    story(begin(store, minutes_ago=61))
    report = look(store, **settings)
    assert report.state is State.RUNNING
    return report


@pytest.mark.parametrize("story", STALLED)
def test_an_agent_that_gets_nowhere_needs_a_person(store, story):
    report = after_an_hour(store, story)
    stall = session_json(report).stall
    assert (stall.kind, re.sub(r"\d\d:\d\d", "HH:MM", stall.summary)) == STALLED[story]
    assert report.needs_person


@pytest.mark.parametrize("story", MOVING)
def test_an_agent_that_moves_is_left_alone(store, story):
    assert after_an_hour(store, story).stall is None


@pytest.mark.parametrize(
    ("story", "stalls_under"), [(tries_new_fixes_and_reads_a_little, 28), (retries_a_failing_command, 57)]
)
def test_the_times_are_the_lanes(store, story, stalls_under):
    assert after_an_hour(store, story, default_lane=Lane(stale_after=stalls_under * MINUTE)).stall is not None
    assert look(store, default_lane=Lane(stale_after=(stalls_under + 2) * MINUTE)).stall is None


def test_only_so_many_failed_suites_are_remembered(store):
    log = begin(store, minutes_ago=61)
    with log.buffered():
        for number in range(100):
            log.advance(1)
            run_pytest(log, [f"case_{number}"], command=f"pytest test_{number}.py")
    tests = look(store).tests
    assert (tests.failed, tests.failed_earlier) == (1, 31)


def test_four_times_is_no_pattern(store):
    log = begin(store, minutes_ago=61)
    for number in rounds(log, 60, every=15):
        edit(log, number % 2)
        run_pytest(log, "a")
    assert look(store).stall is None


@pytest.mark.parametrize("route", ["spool", "delta"])
@pytest.mark.parametrize(
    ("line", "kind"), [("12:{0:02}:00 no database, attempt {0}\n", "overrun"), ("cc {1}.c\n", None)]
)
def test_only_new_output_excuses_a_command_past_its_deadline(store, route, line, kind):
    log = begin(store, minutes_ago=151)
    command = (log if route == "spool" else log.spawn_worker()).begin_command("make")
    for number in rounds(log, 150):
        getattr(command, route)(line.format(number, WORDS[number]))
    report = look(store)
    assert (report.state, report.stall and report.stall.kind) == (State.RUNNING, kind)


def test_a_command_deadline_shorter_than_stale_after_is_kept(store):
    begin(store, minutes_ago=6).begin_command("make")
    assert look(store, default_lane=Lane(command_deadline=5 * 60)).stall.kind == "overrun"


@pytest.mark.parametrize(("minutes", "kind"), [(90, None), (150, "overrun")])
def test_output_that_cannot_be_read_is_an_advance_up_to_the_deadline(store, minutes, kind):
    log = begin(store, minutes_ago=minutes + 1)
    log.begin_command("make")
    for _ in rounds(log, minutes):
        log.marker()
    report = look(store)
    assert (report.stall and report.stall.kind) == kind
    assert report.last_advance_at == pytest.approx(log.clock.now, abs=1)


def test_a_stall_keeps_its_start_while_it_lasts_and_ends_with_the_run(store):
    log = begin(store, minutes_ago=65)
    flips_one_line(log)
    with service(store) as running:
        before = running.report(log).stall
        edit(log, 0)
        run_pytest(log, "abcdefgh")
        after = running.settle().report(log).stall
        assert (after.since, after.gist) == (before.since, "the same 8 tests keep failing")
        log.end_run()
        assert running.settle().report(log).stall is None


def test_status_the_pages_and_the_gauges_show_a_stall_and_outdated_tests(store, serve):
    log = begin(store, minutes_ago=62)
    flips_one_line(log)
    log.advance(1)
    edit(log, 0)
    exporter = serve()
    for text in (
        exporter.get("/").text,
        exporter.get(f"/sessions/{log.session_id}").text,
        cli("status", "--logs", store).stdout,
    ):
        assert "the same 8 tests have failed in 20 runs" in text
        assert "outdated" in text
    assert [each.labels["kind"] for each in exporter.series("muse_run_stalled") if each.value] == ["circling"]
    assert [each.value for each in exporter.series("muse_run_tests_outdated")] == [1]
    assert "t.py::" not in exporter.get("/metrics").text
