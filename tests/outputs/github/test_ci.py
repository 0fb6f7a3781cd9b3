"""CI for the commit that a session pushed."""

import shutil

import pytest

from muse_exporter.durations import MINUTE
from tests.support.github import FORBIDDEN, NOT_FOUND, Answer


@pytest.mark.parametrize(
    ("runs", "statuses", "state"),
    [
        ([], [], "none"),
        (["success", "skipped", "neutral"], [], "passing"),
        ([], ["success"], "passing"),
        (["success", None], ["success"], "pending"),
        (["success"], ["pending"], "pending"),
        ([None, "failure"], [], "failing"),
        (["timed_out"], ["success"], "failing"),
        (["success"], ["error"], "failing"),
        (["success", "cancelled"], [], "unknown"),
        (["action_required"], [], "unknown"),
        (["success"] * 230 + ["failure"], [], "failing"),
        ([], ["success"] * 120 + ["failure"], "failing"),
    ],
)
def test_the_worst_result_counts(rig, github, agent, runs, statuses, state):
    sha = agent.push()
    for number, conclusion in enumerate(runs):
        github.add_run(sha, conclusion, f"job-{number}")
    for status in statuses:
        github.add_status(sha, status)
    assert rig.start().report(agent).ci[:2] == (state, sha)


def test_a_cancelled_run_that_another_replaced_is_left_out(rig, github, agent):
    sha = agent.push()
    github.add_run(sha, "cancelled")
    github.add_run(sha, "success")
    assert rig.start().report(agent).ci.state == "passing"


def test_the_link_leads_to_the_failure_and_only_to_a_web_page(rig, github, agent):
    sha = agent.push()
    github.add_run(sha, "success", "lint")
    github.add_status(sha, "failure", "javascript:alert(1)")
    assert rig.start().report(agent).ci.url is None
    github.add_run(sha, "failure", "unit")
    assert rig.wait(MINUTE).report(agent).ci.url.endswith("/runs/unit")


def test_workflow_runs_stand_in_for_forbidden_check_runs(rig, github, agent):
    sha, github.answers["/check-runs"] = agent.push(), FORBIDDEN
    github.add_run(sha, "failure", is_workflow=True)
    assert rig.start().report(agent).ci.state == "failing"
    github.add_run(sha, "success", is_workflow=True)
    assert rig.wait(MINUTE).report(agent).ci.state == "passing"


@pytest.mark.parametrize(("refusal", "state"), [(FORBIDDEN, "unknown"), (NOT_FOUND, "passing")])
def test_statuses_alone_pass_only_where_there_are_no_runs_to_hide(rig, github, agent, refusal, state):
    github.add_status(agent.push(), "success")
    github.answers = {"/check-runs": refusal, "/actions/runs": refusal}
    assert rig.start().report(agent).ci.state == state


@pytest.mark.parametrize("answer", [NOT_FOUND, FORBIDDEN, Answer(502), Answer(200, "a login page")])
def test_what_cannot_be_read_is_unknown(rig, github, agent, answer):
    agent.push()
    github.answers[""] = answer
    assert rig.start().report(agent).ci.state == "unknown"


@pytest.mark.parametrize(("conclusion", "state"), [("failure", "failing"), (None, "unknown")])
def test_only_a_verdict_stands_through_an_outage(rig, github, agent, conclusion, state):
    github.add_run(agent.push(), conclusion)
    rig.start()
    github.answers[""] = Answer(503)
    assert rig.wait(MINUTE).report(agent).ci.state == state


def test_configured_ci_gets_a_moment_to_appear(rig, agent):
    (agent.root / ".github/workflows").mkdir(parents=True)
    (agent.root / ".github/workflows/test.yml").write_text("on: pull_request\n")
    agent.push()
    assert rig.start().report(agent).ci.state == "pending"
    assert rig.wait(3 * MINUTE).report(agent).ci.state == "none"


def test_it_follows_pushes_and_not_local_commits(rig, github, agent):
    assert rig.start().report(agent).ci is None
    first = agent.push()
    github.add_run(first, "failure")
    agent.commit()
    assert rig.wait(1).report(agent).ci[:2] == ("failing", first)
    second = agent.push()
    agent.log.end_run()
    assert rig.report(agent).alerts == ()
    assert rig.wait(1).report(agent).ci[:2] == ("none", second)


def test_a_person_s_push_is_not_the_session_s(rig, github, agent):
    agent.git("commit", "--allow-empty", "-m", "By hand")
    agent.git("push", "origin", "HEAD")
    assert rig.start().report(agent).ci is None


def test_a_script_s_push_of_the_session_s_commit_is(rig, agent):
    sha = agent.commit()
    agent.git("push", "origin", "HEAD")
    assert rig.start().report(agent).ci.sha == sha


def test_a_refused_push_has_no_ci(rig, github, agent):
    agent.git("push", "origin", "HEAD")
    rig.clock.advance(MINUTE)
    agent.log = type(agent.log)(rig.folder / "muse", clock=rig.clock, workspace=agent.root, branch="feat")
    agent.log.start_run()
    agent.log.command("git push", " ! [rejected] feat -> feat (fetch first)", exit_code=1)
    assert rig.start().report(agent).ci is None


def test_the_pull_request_names_the_head_where_git_keeps_no_trace(rig, github, agent):
    github.open_pull(7, "feat", "a" * 40)
    agent.log.command("git push origin HEAD")
    assert rig.start(github_comment=False).report(agent).ci.sha == "a" * 40


@pytest.mark.parametrize("commits_again", [False, True])
def test_with_no_trace_and_no_pull_request_it_is_the_branch_unless_that_has_moved(rig, agent, commits_again):
    sha = agent.commit()
    agent.log.command("git push origin HEAD")
    rig.clock.advance(MINUTE)
    if commits_again:
        agent.commit()
    ci = rig.start().report(agent).ci
    assert (ci and ci.sha) == (None if commits_again else sha)


def test_a_failure_after_the_end_raises_the_alert_even_if_the_workspace_is_gone(rig, github, agent):
    sha = agent.push()
    github.add_run(sha, None)
    agent.log.end_run()
    assert rig.start().report(agent).alerts == ()
    shutil.rmtree(agent.root)
    github.add_run(sha, "failure")
    report = rig.wait(MINUTE).report(agent)
    assert ([alert.name for alert in report.alerts], report.needs_person) == (["MuseRunCiFailed"], True)


@pytest.mark.parametrize("command", ["gh run watch 12", "timeout 1h gh pr checks --watch | tail", "make deploy"])
def test_pending_ci_explains_only_a_command_that_waits_for_it(rig, github, agent, command):
    def severities():
        return {alert.severity for alert in rig.report(agent).alerts if alert.name == "MuseRunStaleUnknown"}

    sha = agent.push()
    github.add_run(sha, None)
    agent.log.begin_command(command)
    rig.start().wait(25 * MINUTE)
    assert severities() == ({"warning", "critical"} if command == "make deploy" else {"warning"})
    github.check_runs.clear()
    github.add_run(sha, "success")
    rig.wait(MINUTE)
    assert severities() == {"warning", "critical"}
