"""Muse's rarer records."""

from datetime import UTC, datetime

import pytest

from muse_exporter.model.cost import Usage
from tests.support.sessions import begin, look, overview, service, spans_of

QUOTA = "API error 429 [request_id=7]: Subscription quota exhausted. Your usage window resets at {}. (rate_limit_error)"


def state_usage(log, number, **tokens):
    payload = {"kind": "run_usage", "run_stream": {"id": log.run_id}, "models": [{"model": "spark", **tokens}]}
    log.record("run.usage", payload, stream={"kind": "exec.usage", "id": log.session_id}, sequence=number)


def test_bookkeeping_is_known_and_is_no_heartbeat(store):
    log = begin(store, 30)
    log.advance(29 * 60)
    for payload_type in (
        "session.started",
        "runtime.session_start.intake_v3",
        "session.resource_pressure.observed",
        "session.login.completed",
        "runtime.mcp_tool_identity_catalog",
        "user_shell.command",
        "user_shell.result",
    ):
        log.fact(payload_type, "any")
    for kind in (
        "skill_read_observed",
        "tool_results_cleared",
        "tool_result_model_visible_content",
        "user_prompt_display",
        "model_user_messages",
        "hook_decision_applied",
        "inbox_delivery_anomaly",
        "run_fatal_error_classified",
        "model_failure_terminal_intent",
        "workflow_script_fact",
        "workflow_launch_reconciled",
    ):
        log.run_event(kind)
    assert (overview(store).unknown_records, look(store).state) == ({}, "STALE_UNKNOWN")


@pytest.mark.parametrize("kind", ["reasoning_summary_delta", "reasoning_summary_committed"])
def test_reasoning_is_a_heartbeat_and_no_message(store, kind):
    log = begin(store, 30)
    log.advance(29 * 60)
    log.run_event(kind, text="I can't continue until you choose.")
    assert look(store).state == "RUNNING"
    log.end_run()
    assert look(store).state == "COMPLETED"


@pytest.mark.parametrize("has_terminal", [True, False])
def test_a_retracted_run_is_cancelled(store, has_terminal):
    log = begin(store)
    if has_terminal:
        log.end_run("cancelled", "cancelled during model step")
    log.run_event("run_retracted", reason="no_output_interrupt_restore")
    assert (look(store).state, len(spans_of(store))) == ("CANCELLED", 1)


def test_a_change_of_model_is_followed(store):
    begin(store).fact("runtime.model_reconfigure.completed", "model_reconfigure", effective={"model_id": "muse-lite"})
    assert look(store).model == "muse-lite"


def test_a_runs_total_counts_once_however_often_it_is_stated(store):
    with service(store) as running:
        log = begin(store, 0)
        state_usage(log, 1, input_tokens=500, output_tokens=10)
        running.settle()
        for number in (2, 3):
            state_usage(log, number, input_tokens=2000, output_tokens=100, cached_tokens=800)
        log.end_run()
        log.start_run()
        state_usage(log, 4, input_tokens=7)
        assert running.settle().report(log).tokens == Usage(2007, 100, 800)
        assert running.total("muse_tokens_total", model="spark") == 2107


def test_a_runs_total_adds_nothing_to_its_model_calls(store):
    log = begin(store)
    log.model_call(input_tokens=500, output_tokens=10)
    counted = look(store).tokens
    state_usage(log, 1, input_tokens=500, output_tokens=10)
    assert look(store).tokens == counted


@pytest.mark.parametrize("stated", ["2099-03-01T18:00:00Z", "2099-03-01T19:00:00.000+01:00", "2099-03-01 18:00:00"])
def test_a_spent_quota_gives_its_reset_time_until_the_next_run(store, stated):
    log = begin(store)
    log.end_run("failed", QUOTA.format(stated))
    report = look(store)
    assert (report.state, report.quota_resets_at) == ("FAILED", datetime(2099, 3, 1, 18, tzinfo=UTC).timestamp())
    assert "quota is spent; it resets at 2099-03-01 18:00 UTC" in report.reason
    log.start_run()
    assert look(store).quota_resets_at is None


@pytest.mark.parametrize("reason", [QUOTA.format("soon"), QUOTA.format("2099-13-45T00:00:00Z"), "429: Rate limited"])
def test_no_reset_time_is_made_up(store, reason):
    begin(store).end_run("failed", reason)
    report = look(store)
    assert (report.quota_resets_at, reason in report.reason) == (None, True)


@pytest.mark.parametrize(("status", "limit"), [("usage_limited", "usage limit"), ("budget_limited", "budget")])
def test_a_goal_that_ran_out_needs_a_person(store, status, limit):
    log = begin(store)
    log.update_goal(status)
    log.end_run()
    report = look(store)
    assert (report.state, limit in report.blockers[0].summary) == ("BLOCKED", True)


@pytest.mark.parametrize(("outcome", "decision"), [("clarified", "answered"), ("timedOut", "unanswered")])
def test_a_question_settles_in_other_ways(store, outcome, decision):
    begin(store).ask("Which queue?").answer(outcome=outcome)
    (wait,) = (span for span in spans_of(store) if span.name == "wait question")
    attributes = {each.key: each.value.string_value for each in wait.attributes}
    assert (look(store).blockers, attributes["muse.wait.decision"]) == ((), decision)
