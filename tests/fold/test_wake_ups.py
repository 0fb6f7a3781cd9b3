"""Runs that Muse starts by itself."""

import pytest

from muse_exporter.durations import MINUTE
from tests.support.sessions import CHECK_IN, begin, look, spans_of

HAND_OVERS = {
    "check-in": lambda log: log.say(CHECK_IN),
    "plain words": lambda log: log.say("I can't continue until you choose a licence."),
    "goal": lambda log: log.update_goal("blocked"),
}


def hung(store):
    log = begin(store, 62)
    command = log.begin_command("pytest").background()
    log.end_run()
    log.advance(60 * MINUTE)
    return log, command


def works(log, terminal="completed"):
    log.begin_wake_up()
    log.call("read_file", path="build.log")
    log.end_run(terminal)


def fails(log):
    log.begin_wake_up()
    log.end_run("failed", "API error 500")


@pytest.mark.parametrize(
    "wake",
    [
        lambda log: log.wake_up(),
        lambda log: (log.begin_wake_up(), log.begin_model_call().retry()),
        lambda log: (log.start_run(""), log.model_call(), log.end_run()),
    ],
    ids=["whole", "still open", "known by its empty prompt"],
)
def test_it_hides_no_hang(store, wake):
    log, _ = hung(store)
    before = look(store)
    wake(log)
    after = look(store)
    assert (after.state, after.phase) == ("STALE_UNKNOWN", "TESTING")
    assert (after.run_id, after.last_heartbeat_at) == (before.run_id, before.last_heartbeat_at)


def test_its_origin_outranks_its_prompt(store):
    log, _ = hung(store)
    log.fact("runtime.retained_fact", "retained_runtime_fact", payload_type="inbox_delivery.run_origin")
    log.start_run("The command has printed nothing for 30 minutes.")
    assert look(store).state == "STALE_UNKNOWN"


def test_a_tool_call_is_a_heartbeat_but_starts_no_new_deadline(store):
    log, command = hung(store)
    before = look(store)
    run_id = log.begin_wake_up()
    command.poll()
    after = look(store)
    assert (after.state, after.run_id, after.started_at) == ("RUNNING", run_id, before.started_at)


@pytest.mark.parametrize("hand_over", HAND_OVERS.values(), ids=HAND_OVERS)
@pytest.mark.parametrize("wake", [lambda log: log.wake_up(), lambda log: log.begin_wake_up(), works, fails])
def test_only_a_person_answers(store, hand_over, wake):
    log = begin(store, 40)
    hand_over(log)
    log.end_run()
    (before,) = look(store).blockers
    log.advance(35 * MINUTE)
    wake(log)
    report = look(store)
    assert (report.state, report.blockers) == ("BLOCKED", (before,))
    log.user_types("Go ahead.")
    if not log.run_is_open:
        log.start_run("Go ahead.")
    report = look(store)
    assert (report.state, report.blockers) == ("RUNNING", ())


def test_it_can_hand_over_itself(store):
    log, command = hung(store)
    command.exit()
    log.wake_up(CHECK_IN)
    assert look(store).state == "BLOCKED"


@pytest.mark.parametrize(("terminal", "state"), [("failed", "FAILED"), ("cancelled", "CANCELLED")])
def test_an_earlier_ending_stands_until_it_calls_a_tool(store, terminal, state):
    log = begin(store)
    log.end_run(terminal)
    log.wake_up()
    assert look(store).state == state
    works(log)
    assert look(store).state == "COMPLETED"


def test_its_failure_stands_until_another_completes(store):
    log = begin(store)
    log.end_run()
    fails(log)
    first = look(store)
    fails(log)
    again = look(store)
    assert (first.state, again.state, again.run_id) == ("FAILED", "FAILED", first.run_id)
    log.wake_up()
    assert look(store).state == "COMPLETED"


def test_a_goal_that_the_person_sets_is_their_message(store):
    log = begin(store, 30)
    log.say(CHECK_IN)
    log.end_run()
    log.advance(29 * MINUTE)
    log.run_event("inbox_item_queued", source={"source": "goal_control", "action": "set"})
    log.begin_wake_up()
    report = look(store)
    assert (report.state, report.started_at) == ("RUNNING", pytest.approx(log.clock.now))


def test_it_has_its_own_trace(store):
    log = begin(store)
    log.end_run()
    log.wake_up()
    assert len({span.trace_id for span in spans_of(store)}) == 2


@pytest.mark.parametrize(
    ("rest", "silence", "state"),
    [(0, 2, "RUNNING"), (60, 2, "COMPLETED"), (60, 15, "RUNNING"), (60, 25, "STALE_UNKNOWN")],
)
def test_alone_it_is_work_unless_it_briefly_breaks_a_rest(store, rest, silence, state):
    log = begin(store, rest + silence)
    log.end_run()
    log.advance(rest * MINUTE)
    log.begin_wake_up()
    assert look(store).state == state
