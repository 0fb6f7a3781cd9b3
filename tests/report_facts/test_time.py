"""Where a session's time went."""

import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from muse_exporter.durations import DAY, MINUTE
from muse_exporter.storage.records import set_first_start
from tests.support.accounts import account, period
from tests.support.sessions import CHECK_IN, begin, service

M = MINUTE


def minutes(store, *since):
    spent = account(store, *since).seconds
    return {part.value: round(seconds / M) for part, seconds in spent.items() if round(seconds / M)}


def approval(log, wait, *, judge=False):
    call = log.announce_command("git push")
    asked = call.request_approval(judge=judge)
    log.advance(wait)
    asked.approve()
    call.exit(0)


def test_each_kind_of_step_has_its_part(store):
    log = begin(store, 300)
    log.model_call(5 * M)
    log.command("make", seconds=30 * M)
    approval(log, 180 * M)
    approval(log, 2 * M, judge=True)
    log.end_run()
    log.advance(40 * M)
    log.start_run()
    log.end_run()
    assert minutes(store) == {"model": 7, "tools": 30, "waiting_for_person": 180, "idle": 40}


def test_parallel_workers_share_the_clock(store):
    log = begin(store, 60)
    workers = [log.spawn_worker() for _ in range(3)]
    builds = [worker.begin_command("make") for worker in workers]
    log.advance(10 * M)
    for build, worker in zip(builds, workers, strict=True):
        build.exit(0)
        worker.report()
    log.end_run()
    assert minutes(store) == {"tools": 10}


def test_a_parent_that_waits_for_a_person_has_the_time_while_a_worker_works(store):
    log = begin(store, 60)
    worker = log.spawn_worker()
    question = log.ask("Which database?")
    worker.command("make", seconds=15 * M)
    worker.report()
    question.answer()
    log.end_run()
    assert minutes(store) == {"waiting_for_person": 15}


def test_a_worker_that_waits_has_only_the_time_in_which_nothing_works(store):
    log = begin(store, 120)
    worker = log.spawn_worker()
    asked = worker.announce_command("git push").request_approval()
    log.command("make", seconds=10 * M)
    waiting = log.announce("subagent_wait").begin()
    log.advance(50 * M)
    asked.deny()
    worker.report()
    waiting.finish()
    log.end_run()
    assert minutes(store) == {"tools": 10, "waiting_for_person": 50}


@pytest.mark.parametrize(("command", "part"), [("pytest", "tools"), ("npm run dev", "idle")])
def test_a_background_command_counts_after_its_turn_unless_it_serves(store, command, part):
    log = begin(store, 60)
    running = log.begin_command(command).background()
    log.end_run()
    log.advance(30 * M)
    running.exit(0)
    log.start_run()
    log.end_run()
    assert minutes(store) == {part: 30}


@pytest.mark.parametrize("message", [CHECK_IN, "I cannot continue without your API key."])
def test_a_hand_over_waits_until_the_next_message_or_now(store, message):
    log = begin(store, 200)
    log.say(message)
    log.end_run()
    assert minutes(store) == {"waiting_for_person": 200}
    log.advance(90 * M)
    log.start_run("Go on.")
    log.end_run()
    assert minutes(store) == {"waiting_for_person": 90}


def test_our_own_ask_is_a_wait_and_no_slow_command(store):
    log = begin(store, 60)
    log.command("muse-exporter ask --about-to x --why y --considered z --if-no w", seconds=40 * M)
    log.end_run()
    assert (minutes(store), account(store).slowest) == ({"waiting_for_person": 40}, ())


def test_a_crash_is_silent_until_the_resume(store):
    log = begin(store, 200)
    log.command("make", seconds=5 * M)
    log.begin_command("make deploy")
    log.advance(150 * M)
    log.resume(crashed=True)
    log.advance(10 * M)
    log.start_run()
    log.end_run()
    assert minutes(store) == {"tools": 5, "silent": 150, "idle": 10}
    assert account(store).stalls == ()


@pytest.mark.parametrize(("gap", "part"), [(15, "model"), (25, "silent")])
def test_a_gap_is_silent_past_the_threshold_whether_it_has_ended_or_not(store, gap, part):
    log = begin(store, gap)
    request = log.begin_model_call()
    assert minutes(store) == {part: gap}
    log.advance(gap * M - 1)
    request.complete()
    log.end_run()
    assert minutes(store) == {part: gap}


def test_only_the_part_inside_the_range_counts(store):
    log = begin(store, 100)
    log.model_call(input_tokens=1000, output_tokens=100)
    log.call("write_file", path="old.py", content="")
    log.command("make", seconds=70 * M)
    log.call("write_file", path="new.py", content="")
    log.model_call(input_tokens=10, output_tokens=1)
    reminder = log.spawn_reminder()
    reminder.model_call(input_tokens=5, output_tokens=1)
    log.end_run()
    inside = account(store, 50)
    assert minutes(store, 50) == {"tools": 20}
    assert (inside.files_changed, inside.spending.tokens.input) == (("new.py",), 15)
    assert period(store, 20).accounts == []


def _act(log, actions):
    """Plays steps that overlap freely, and leaves open whatever is open at the end."""
    agents, endings = [log], []
    for action, pick, pause in actions:
        agent = agents[pick % len(agents)]
        match action:
            case "think":
                agent.model_call(pause / 9, input_tokens=1000 * pick + 7, output_tokens=pick, cache_read_tokens=5)
            case "run":
                endings.append(agent.begin_command("make").exit)
            case "background":
                endings.append(agent.begin_command(("pytest", "npm run dev")[pick % 2]).background().exit)
            case "approve":
                endings.append(agent.announce_command("git push").request_approval(judge=pick % 2).approve)
            case "spawn":
                agents.append(log.spawn_worker())
                endings.append(agents[-1].report)
            case "remind":
                log.spawn_reminder().model_call(input_tokens=300, output_tokens=3)
            case "end" if endings:
                endings.pop(pick % len(endings))()
            case "turn":
                log.say((CHECK_IN, "Done.")[pick % 2])
                log.end_run()
                log.advance(pause)
                log.start_run()
            case "crash":
                log.resume(crashed=True)
                log.start_run()
                agents, endings = [log], []
        log.advance(pause)


_KINDS = ("think", "run", "background", "approve", "spawn", "remind", "end", "turn", "crash")
_ACTIONS = st.lists(st.tuples(st.sampled_from(_KINDS), st.integers(0, 9), st.floats(0, 30 * M)), max_size=14)


@settings(max_examples=30, deadline=None)
@given(_ACTIONS, st.integers(1, 1000))
def test_the_times_add_up_and_the_cost_is_the_counters(actions, since):
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder) / "muse"
        _act(begin(store, 1000), actions)
        whole, inside = account(store, 1001), period(store, since).accounts
        for each, longest in ((whole, 1000), *((each, since) for each in inside)):
            start, end = each.span
            assert min(each.seconds.values()) >= 0
            assert sum(each.seconds.values()) == pytest.approx(end - start, abs=1e-3)
            assert end - start <= (longest + 1) * M
            assert all(seconds <= whole.seconds[part] + M for part, seconds in each.seconds.items())
        set_first_start(Path(folder) / "state", time.time() - DAY)
        with service(store) as served:
            tokens, cost = whole.spending
            assert tokens.input + tokens.output == served.total("muse_tokens_total")
            assert (cost.usd or 0) == pytest.approx(served.total("muse_cost_usd_total"))
