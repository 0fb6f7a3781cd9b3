import pytest

from tests.support.sessions import CHECK_IN, begin, look, outcomes


def kinds(report):
    return [blocker.kind for blocker in report.blockers]


def test_an_approval_blocks_for_ever_and_carries_the_check_in(store):
    log = begin(store, 5000)
    log.say(CHECK_IN)
    log.announce_command("psql -c 'drop table old'").request_approval().resolve_stage()
    report = look(store)
    (blocker,) = report.blockers
    assert (report.state, blocker.program, blocker.summary) == ("BLOCKED", "psql", "psql -c 'drop table old'")
    assert blocker.check_in.why == "nothing reads it."


def test_a_check_in_is_not_reused_for_a_later_approval(store):
    log = begin(store)
    log.say(CHECK_IN)
    log.command("psql -c 'drop table old'")
    log.announce_command("git push").request_approval()
    assert look(store).blockers[0].check_in is None


@pytest.mark.parametrize(("review", "blocked"), [("approved", False), ("escalated", True), ("timed_out", True)])
def test_the_judge_needs_a_person_only_if_it_does_not_approve(store, review, blocked):
    log = begin(store)
    approval = log.announce_command("curl example.com").request_approval(judge=True)
    assert look(store).blockers == ()
    log.advance(20)
    approval.review(review)
    assert [blocker.since for blocker in look(store).blockers] == [pytest.approx(log.clock.now)] * blocked


def test_a_denial_unblocks_and_counts_as_denied(store):
    begin(store).announce_command("rm -r data").request_approval().deny()
    report = look(store)
    assert (report.state, outcomes(report)) == ("RUNNING", {"denied": 1})


def test_a_command_that_is_refused_the_network_keeps_its_own_outcome(store):
    call = begin(store).begin_command("npm install")
    approval = call.request_approval(host="example.com")
    assert "network access" in look(store).blockers[0].summary
    approval.event("decision_applied", decision="abort", decision_source={"kind": "human_approval"})
    call.exit(1)
    assert outcomes(look(store)) == {"error": 1}


def test_a_question_blocks_until_it_is_answered(store):
    question = begin(store).ask("Which database?", ["Postgres", "SQLite"])
    assert look(store).blockers[0].summary == "Which database?\n\n(Postgres / SQLite)"
    question.answer()
    assert look(store).state == "RUNNING"


def test_a_runs_end_closes_its_waits(store):
    log = begin(store)
    log.announce_command("git push").request_approval()
    log.end_run("cancelled")
    report = look(store)
    assert (report.state, report.blockers, outcomes(report)) == ("CANCELLED", (), {"cancelled": 1})


@pytest.mark.parametrize(("minutes", "state"), [(1, "RUNNING"), (11, "BLOCKED"), (500, "BLOCKED")])
def test_a_workers_wait_blocks_only_once_nothing_else_moves(store, minutes, state):
    begin(store, minutes).spawn_worker().announce_command("git push").request_approval()
    report = look(store)
    assert (report.state, kinds(report)) == (state, ["approval"])


@pytest.mark.parametrize(
    ("hand_over", "kind"),
    [(lambda log: log.say(CHECK_IN), "question"), (lambda log: log.update_goal("blocked"), "declared")],
)
def test_a_run_that_hands_over_is_blocked_until_the_next(store, hand_over, kind):
    log = begin(store, 300)
    hand_over(log)
    log.end_run()
    log.end()
    report = look(store)
    assert (report.state, kinds(report), report.heartbeat) == ("BLOCKED", [kind], None)
    log.start_run("Go ahead.")
    log.end_run()
    assert look(store).state == "COMPLETED"


def test_a_check_in_that_was_answered_is_no_hand_over(store):
    log = begin(store)
    log.say(CHECK_IN)
    call = log.announce_command("psql -c 'drop table old'")
    call.request_approval().approve()
    call.begin().exit(0)
    log.end_run()
    assert look(store).state == "COMPLETED"
