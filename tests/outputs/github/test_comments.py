"""One comment for each session, whatever happens to the exporter, the reply or the comment."""

import re
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.model.vocabulary import Content
from tests.support.github import FORBIDDEN, Answer

MILESTONES = ["Change the schema in src/billing/tax.py", "Move the callers"]


@pytest.fixture
def github(github):
    github.open_pull(7, "feat")
    return github


def the_comment(github, number=7):
    (body,) = github.bodies(number)
    return body


def test_it_is_the_progress_record_with_times_of_day_and_no_free_text(rig, github, agent):
    github.add_run(agent.push(), "failure")
    agent.log.todos(MILESTONES, pending=["Review"])
    agent.log.command("pytest", "collected 127 items\n=== 4 failed, 123 passed in 9s ===", exit_code=1)
    agent.log.announce_command("git push --force origin secret-branch").request_approval()
    rig.start().wait(2 * MINUTE)
    body = the_comment(github)
    for part in ("BLOCKED", "127 / 127", "2 completed, 1 remaining", "**CI:** failing", "approval since", "`git push`"):
        assert part in body
    assert re.search(r"Last heartbeat:\*\* \d\d:\d\d UTC on \d{4}-\d\d-\d\d", body)
    assert not re.search(r"\bago\b|secret-branch|tax\.py", body)


def test_it_is_edited_at_most_once_a_minute_and_only_when_it_has_changed(rig, github, agent):
    rig.start()
    agent.log.end_run()
    rig.wait(30)
    assert "RUNNING" in the_comment(github)
    rig.wait(30)
    assert "COMPLETED" in the_comment(github)
    rig.wait(HOUR)
    assert [write.method for write in github.writes] == ["POST", "PATCH"]


@pytest.mark.parametrize("login", ["octocat", "github-actions[bot]"])
@pytest.mark.parametrize("state", ["state", "another state"])
def test_it_is_found_again_after_a_restart_behind_many_others_and_a_copy(rig, github, agent, login, state):
    github.login = login
    rig.start()
    (own,) = github.comments.values()
    github.comments.clear()
    copy = github.add_comment(7, own["body"], "mallory")
    for number in range(150):
        github.add_comment(7, f"Remark {number}", login)
    github.comments[own["id"]] = own
    agent.log.end_run()
    rig.start(state_dir=rig.folder / state)
    assert "RUNNING" in own["body"]
    rig.wait(MINUTE)
    assert (len(github.comments), "COMPLETED" in own["body"], "RUNNING" in copy["body"]) == (152, True, True)


def test_a_lost_reply_makes_no_second_comment(rig, github, agent):
    github.loses_next_write = True
    rig.start()
    agent.log.end_run()
    rig.wait(MINUTE).wait(MINUTE)
    assert "COMPLETED" in the_comment(github)


@pytest.mark.parametrize("has_changed", [True, False])
def test_a_deleted_comment_returns(rig, github, agent, has_changed):
    rig.start().wait(50)
    github.comments.clear()
    if has_changed:
        agent.log.end_run()
    rig.wait(MINUTE)
    assert agent.log.session_id in the_comment(github)


def test_a_session_from_before_the_first_start_gets_none(rig, github, agent):
    agent.log.end_run()
    rig.clock.advance(HOUR)
    rig.start().wait(MINUTE)
    assert github.writes == []


def test_without_the_switch_nothing_is_written(rig, github, agent):
    agent.push()
    rig.start(github_comment=False).wait(MINUTE)
    assert github.exchanges != [] == github.writes


def test_a_change_of_state_goes_before_heartbeats_when_the_budget_is_short(rig, github):
    agents = [rig.agent(f"feat-{number}") for number in range(5)]
    for number in range(5):
        github.open_pull(number + 10, f"feat-{number}")
    rig.start()
    for _ in range(12):
        for agent in agents:
            agent.log.model_call()
        rig.wait(MINUTE)
    assert len(github.writes) < 40
    for agent in agents:
        agent.log.end_run("failed")
    rig.wait(MINUTE)
    assert all("FAILED" in the_comment(github, number + 10) for number in range(5))


@pytest.mark.parametrize(
    "text",
    [
        "Ask @octocat and @acme/everyone; closes #1, fixes acme/other#2 and GH-3",
        "`` ` `` </code><img src=x> [link](//evil.example) **bold**\n\n# Title\n- item\n```\nopen fence",
        "--> <!-- muse-exporter session other --> \r::error::x \u2028 @octocat `",
    ],
)
def test_text_from_the_log_stays_inside_code(rig, github, agent, text):
    agent.log.todos([text], in_progress=text)
    agent.log.ask(text)
    rig.start(content=Content.REDACTED)
    blocks = MarkdownIt().parse(the_comment(github))
    pieces = [piece for block in blocks for piece in block.children or [block]]
    outside = " ".join(piece.content for piece in pieces[1:] if piece.type != "code_inline")
    assert sum(text[-5:].strip() in piece.content for piece in pieces if piece.type == "code_inline") >= 3
    assert not re.search(r"@|#\d|GH-|evil|img|<!--|::error|Title|fence", outside)


@pytest.mark.parametrize(
    ("named", "number"),
    [
        ("#8", 8),
        ("PR 8", 8),
        ("https://github.com/acme/app/pull/8", 8),
        ("https://github.com/acme/other/pull/8", 7),
        ("acme/other#8", 7),
        ("#404", 7),
    ],
)
def test_a_declared_pull_request_counts_only_in_its_own_repository(rig, github, agent, named, number):
    github.open_pull(8, "elsewhere")
    record = agent.root / ".muse-progress" / f"{agent.log.session_id}.md"
    record.parent.mkdir()
    record.write_text(f"State: RUNNING\nPR: {named}\n")
    rig.start()
    assert (len(github.comments), len(github.bodies(number))) == (1, 1)


def test_a_number_from_another_repository_s_link_is_not_taken_for_one_here(rig, github, agent):
    github.open_pull(8, "elsewhere")
    agent.log.command("gh pr create -R acme/other --fill", "https://github.com/acme/other/pull/8")
    rig.start()
    assert github.bodies(8) == []


def test_a_fork_s_branch_of_the_same_name_is_not_its_own_but_its_commit_s_pull_request_is(rig, github, agent):
    github.open_pull(7, "feat", source="mallory/app")
    rig.start()
    assert github.comments == {}
    github.open_pull(9, "renamed", agent.push())
    rig.wait(1)
    assert (len(github.comments), len(github.bodies(9))) == (1, 1)


def test_the_comment_moves_with_the_session_to_its_next_pull_request(rig, github, agent):
    rig.start()
    agent.git("switch", "-c", "second")
    agent.log.command("git switch -c second")
    github.open_pull(8, "second", agent.push())
    rig.wait(1)
    assert (len(github.comments), len(github.bodies(8))) == (1, 1)


def test_a_token_that_may_not_comment_is_logged_once_and_seldom_tried(rig, github, agent, caplog):
    github.answers["/comments"] = FORBIDDEN
    rig.start()
    for _ in range(15):
        rig.wait(MINUTE)
    assert [record.message.partition(" at ")[0] for record in caplog.records] == ["Cannot comment on acme/app#7"]
    assert sum(exchange.answer is FORBIDDEN for exchange in github.exchanges) == 2


def test_flush_writes_at_once_or_says_what_is_missing(rig, github, agent, monkeypatch):
    monkeypatch.setattr("muse_exporter.outputs.github.watcher.time", SimpleNamespace(sleep=rig.clock.advance))
    rig.start()
    agent.log.end_run()
    rig.wait(0)
    github.loses_next_write = True
    assert (rig.watcher.flush(), "COMPLETED" in the_comment(github)) == ([], True)
    agent.log.start_run()
    rig.wait(0)
    github.answers[""] = Answer(503)
    (missed,) = rig.watcher.flush()
    assert "acme/app#7" in missed
    assert "HTTP 503" in missed


def test_a_token_that_cannot_read_pull_requests_comments_on_the_named_one(rig, github, agent):
    github.open_pull(7, "feat", agent.head)
    github.answers = {"/pulls": Answer(403)}
    agent.log.command("gh pr create --fill", "https://github.com/acme/app/pull/7\n")
    rig.start().wait(1)
    assert len(github.bodies(7)) == 1


def test_it_goes_to_the_pushed_branch_that_git_does_not_track(rig, github, agent):
    agent.git("branch", "other")
    github.open_pull(7, "other", agent.head)
    agent.log.command("git push origin other")
    rig.start().wait(1)
    assert len(github.bodies(7)) == 1
