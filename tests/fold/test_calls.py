import pytest

from muse_exporter.model.cost import Usage
from tests.support.sessions import begin, look, outcomes


@pytest.mark.parametrize(
    ("end", "outcome"),
    [
        (lambda call: call.begin().exit(0), "ok"),
        (lambda call: call.begin().exit(3), "error"),
        (lambda call: call.begin().background().exit(3), "error"),
        (lambda call: call.begin().fail(), "error"),
        (lambda call: call.begin().time_out(), "error"),
        (lambda call: call.begin().cancel(), "cancelled"),
        (lambda call: call.reject(), "denied"),
        (lambda call: call.begin().background(), "open"),
        (lambda call: call.commit_result("tool failed: no sandbox"), "error"),
        (lambda call: call.commit_result("tool denied: policy"), "denied"),
    ],
)
def test_each_ending_counts_once(store, end, outcome):
    end(begin(store).announce_command("./job.sh"))
    assert outcomes(look(store)) == {outcome: 1}


def test_parallel_calls_end_in_any_order(store):
    first, second, _ = begin(store).announce_batch(*[("read_file", {"path": name}) for name in "abc"])
    first.begin()
    second.begin().fail()
    first.finish()
    report = look(store)
    assert outcomes(report) == {"ok": 1, "error": 1, "open": 1}
    assert report.working_on == "read_file \N{INVISIBLE SEPARATOR}c"


def test_workers_calls_count_and_reminders_do_not_but_all_tokens_do(store):
    log = begin(store)
    log.model_call(input_tokens=1000, output_tokens=100, cache_read_tokens=600, reasoning_tokens=40)
    for child in (log.spawn_worker(), log.spawn_reminder()):
        child.model_call(input_tokens=200, output_tokens=20)
        child.call("read_file", path="a.py")
    log.compaction(30, 3)
    log.announce_command("curl example.com").request_approval(judge=True).review("approved", input_tokens=4)
    report = look(store)
    assert outcomes(report) == {"ok": 2, "open": 1}
    assert report.tokens == Usage(input=1434, output=143, cache_read=600, reasoning=40)


def test_a_retry_is_shown_until_the_model_answers(store):
    call = begin(store).begin_model_call()
    call.retry("rate_limited")
    call.retry("rate_limited")
    assert "being retried after attempt 2 of 10 (rate_limited)" in look(store).reason
    call.complete()
    assert look(store).retry is None


def test_the_phase_follows_the_latest_call_that_has_one(store):
    log = begin(store)
    for act, phase in [
        (lambda: log.call("read_file", path="a.py"), "READING"),
        (lambda: log.call("edit_file", path="a.py", find="a", replace="b"), "IMPLEMENTING"),
        (lambda: log.todos(pending=["review"]), "IMPLEMENTING"),
        (lambda: log.command("ruff check ."), "VERIFYING"),
        (lambda: log.command("git commit -m x"), "INTEGRATING"),
        (lambda: log.begin_command("pytest").background(), "TESTING"),
        (lambda: log.call("read_file", path="a.py"), "TESTING"),
    ]:
        log.advance(1)
        act()
        assert look(store).phase == phase


def test_milestones_and_working_on_come_from_the_todos_never_the_prompt(store):
    log = begin(store)
    assert look(store).working_on is None
    log.todos(completed=["schema"], in_progress="backfill", pending=["review"])
    report = look(store)
    assert (report.completed_milestones, report.remaining_milestones) == (("schema",), ("backfill", "review"))
    assert report.working_on == "backfill"
    log.call("report_progress", current_work="copying rows", next_work="verify", percent_complete=80)
    report = look(store)
    assert (report.working_on, report.next_checkpoint) == ("copying rows", "verify")


def test_material_change_is_an_edit_a_commit_or_a_new_test_result(store):
    log = begin(store)
    changed_at = None
    for act, is_material in [
        (lambda: log.call("read_file", path="a.py"), False),
        (lambda: log.announce("edit_file", path="a.py").begin().fail(), False),
        (lambda: log.call("write_file", path="a.py", content="x"), True),
        (lambda: log.command("pytest -q", "1 failed, 2 passed in 0.1s\n", exit_code=1), True),
        (lambda: log.command("pytest -q", "1 failed, 2 passed in 0.3s\n", exit_code=1), False),
        (lambda: log.command("pytest -q", "3 passed in 0.1s\n"), True),
        (lambda: log.command("git commit -m x", "nothing to commit", exit_code=1), False),
        (lambda: log.command("git commit -m x", "[main 4d2e9f1] x\n"), True),
    ]:
        log.advance(1)
        act()
        changed_at = pytest.approx(log.clock.now, abs=0.01) if is_material else changed_at
        assert look(store).last_material_change_at == changed_at
    assert look(store).head_sha == "4d2e9f1"


def test_the_pull_request_is_taken_from_the_command_that_made_it(store):
    begin(store).command("gh pr create --fill", "https://github.com/acme/app/pull/123\n")
    assert look(store).pr == "#123"


def test_a_call_that_the_harness_refuses_after_its_start_is_denied(store):
    log = begin(store)
    log.call("read_file", path="notes.txt", result="tool denied: is what this file says")
    call = log.announce("write_file", path="/etc/hosts").begin()
    call.event("output", chunk="tool denied: outside the workspace")
    call.fail("outside the workspace")
    assert outcomes(look(store)) == {"ok": 1, "denied": 1}


def test_a_command_is_no_work_once_a_poll_has_seen_it_exit(store):
    log = begin(store)
    log.begin_command("pytest").background().poll(exit_code=1)
    log.end_run()
    log.end()
    assert (look(store).state, outcomes(look(store))) == ("COMPLETED", {"ok": 1, "error": 1})
