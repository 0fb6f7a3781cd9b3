"""What a session did, with its evidence."""

import pytest

from muse_exporter.demo.pytest_output import Suite
from muse_exporter.durations import MINUTE
from muse_exporter.model.account import Approvals
from tests.support.accounts import account
from tests.support.sessions import begin

RED = Suite(5, frozenset({2}))


def test_commits_and_effects_have_their_ids(store):
    log = begin(store, 30)
    log.command("git commit -m a && git commit -am b", "[main 1111111] Add tax\n[main 2222222] Round it\n")
    log.command("git commit -qm c")
    log.command("git commit -m d", "nothing to commit\n", exit_code=1)
    log.command("git push", "   0000000..2222222  main -> main\n", seconds=1)
    log.command("gh pr create --fill", "https://example.com/a/b/pull/7\n", seconds=1)
    log.begin_command("npm publish")
    log.resume(crashed=True)
    found = account(store)
    assert [each[1:] for each in found.commits] == [("1111111", "Add tax"), ("2222222", "Round it"), (None, None)]
    assert [(each.program, each.evidence, each.result_id) for each in found.effects] == [
        ("git push", "effect_confirmed", "2222222"),
        ("gh pr create", "effect_confirmed", "#7"),
        ("npm publish", "effect_unknown", None),
    ]


def test_test_results_come_in_order_with_the_code_that_they_ran_on(store):
    log = begin(store, 30, branch="main", commit="a" * 40)
    for _ in range(2):
        log.call("write_file", path="tax.py", content="", seconds=1)
        log.command("pytest -v", RED.whole(1), exit_code=1, seconds=1)
    log.command("git commit -am fix", "[main bbbbbbb] fix\n", seconds=1)
    log.command("pytest -v", Suite(5).whole(1), seconds=1)
    red, green = account(store).test_results
    assert (red.passed, red.times, red.head_sha, red.edited) == (False, 2, "a" * 12, True)
    assert red.counts.failing == ("tests/test_suite.py::test_002",)
    assert (green.passed, green.head_sha, green.edited) == (True, "bbbbbbb", False)


def _circle(agent, number):
    agent.call("write_file", path="tax.py", content=str(number))
    agent.command("pytest -v", RED.whole(1), exit_code=1, seconds=5 * MINUTE)


def _repeat(agent, number):
    agent.command("npm install", "npm error 403\n", exit_code=1, seconds=5 * MINUTE)


def _advance(agent, number):
    agent.command(f"make part-{'abcdefghijkl'[number]}", seconds=5 * MINUTE)


@pytest.mark.parametrize("in_worker", [False, True])
@pytest.mark.parametrize(("step", "kinds"), [(_circle, ["circling"]), (_repeat, ["repeating"]), (_advance, [])])
def test_a_stall_that_has_ended_is_reported_once(store, step, kinds, in_worker):
    log = begin(store, 300)
    agent = log.spawn_worker() if in_worker else log
    for number in range(12):
        step(agent, number)
    agent.command("pytest -v", Suite(5).whole(1), seconds=MINUTE)
    if in_worker:
        agent.report()
    log.end_run()
    log.advance(200 * MINUTE)
    log.start_run()
    log.end_run()
    stalls = account(store).stalls
    assert [each.stall.kind for each in stalls] == kinds
    assert all(50 <= (until - stall.since) / MINUTE <= 60 for stall, until in stalls)
    assert account(store, 200).stalls == ()


def test_a_stall_that_lasts_has_no_end(store):
    log = begin(store, 61)
    for number in range(12):
        _repeat(log, number)
    assert [(stall.kind, until) for stall, until in account(store).stalls] == [("repeating", None)]


def test_decisions_and_what_approvals_cost(store):
    log = begin(store, 100)
    for minutes, judge in ((10, False), (20, False), (1, True)):
        call = log.announce_command("git push")
        asked = call.request_approval(judge=judge)
        log.advance(minutes * MINUTE)
        asked.approve()
        call.exit(0)
    log.end_run()
    found = account(store)
    assert [(each.choice, each.way, each.subject) for each in found.decisions] == [
        ("approved", "agent", "git push")
    ] * 2
    assert found.judged == {"approved": 1}
    assert found.approvals == (Approvals("git push", pytest.approx(30 * MINUTE, abs=1), 2, 2, 0),)
