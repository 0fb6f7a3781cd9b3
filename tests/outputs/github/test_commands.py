"""CI and the comment through the installed command."""

import json
import os
import time

import pytest

from muse_exporter.demo.writer import Clock
from tests.outputs.github.rig import Agent
from tests.support.exporter import cli, wait_for
from tests.support.github import Answer, GitHub
from tests.support.repositories import git

LISTED = ("--github-repo", "acme/app")


@pytest.fixture
def github(monkeypatch):
    with GitHub() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def agent(tmp_path, store):
    return Agent(tmp_path, Clock(time.time() - 600))


def test_status_and_the_report_ask_for_themselves(github, agent, store):
    sha = agent.push()
    github.add_run(sha, "failure")
    agent.log.end_run()
    (session,) = json.loads(cli("status", "--json", "--logs", store, *LISTED).stdout)["sessions"]
    assert session["ci"] == {"state": "failing", "sha": sha, "url": "https://github.example/runs/test"}
    assert "failing" in cli("status", "--logs", store, *LISTED).stdout
    for command in ("status", "report"):
        assert f"failing at {sha[:7]}" in cli(command, agent.log.session_id, "--logs", store, *LISTED).stdout


def test_without_the_flag_nothing_is_asked(github, agent, store):
    agent.push()
    (session,) = json.loads(cli("status", "--json", "--logs", store).stdout)["sessions"]
    assert (session["ci"], github.exchanges) == (None, [])


def test_serve_comments_and_shows_ci(github, agent, serve):
    sha = agent.push()
    github.add_run(sha, "failure")
    github.open_pull(7, "feat", sha)
    exporter = serve(*LISTED, "--github-comment")
    wait_for(lambda: github.bodies(7) and exporter.value("muse_run_ci_state", state="failing"))
    page = exporter.get(f"/sessions/{agent.log.session_id}").text
    assert f'href="https://github.example/runs/test" rel="noreferrer">failing at {sha[:7]}' in page


def test_a_github_that_hangs_delays_nothing(github, agent, serve):
    agent.push()
    with github.lock:
        exporter = serve(*LISTED, "--github-comment")
        agent.log.end_run()
        wait_for(lambda: exporter.state_of(agent.log.session_id) == "COMPLETED")
        assert exporter.get("/healthz").status_code == 200


def test_a_comment_needs_a_listed_repository(store):
    result = cli("serve", "--logs", store, "--listen", "127.0.0.1:0", "--github-comment")
    assert (result.returncode, "--github-comment needs --github-repo" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("token", "repository", "words"),
    [
        (None, "acme/app", "accepts the token"),
        ("", "acme/app", "there is no token"),
        ("wrong-one", "acme/*", "the token from GITHUB_TOKEN was refused"),
        (None, "acme/typo", "HTTP 404"),
    ],
)
def test_doctor_names_the_trouble(github, store, token, repository, words):
    environ = os.environ | ({} if token is None else {"GITHUB_TOKEN": token})
    result = cli("doctor", "--logs", store, "--github-repo", repository, env=environ)
    assert words in " ".join(result.stdout.split())


def recovered(agent, store):
    """What confirms the last call."""
    advice = json.loads(cli("recover", agent.log.session_id, "--json", "--logs", store, *LISTED).stdout)
    return advice["calls"][-1]["confirmed_by"]


def test_recover_sees_a_cut_off_push_on_github(github, agent, store):
    github.branches["feat"] = agent.push()
    agent.clock.advance(10)
    sha = agent.commit()
    agent.log.begin_command("git push origin feat")
    assert recovered(agent, store) is None
    github.branches["feat"] = sha
    assert recovered(agent, store) == f"branch feat on GitHub is at {sha[:12]}"
    github.answers[""] = Answer(503)
    assert recovered(agent, store) is None


def test_recover_takes_no_older_commit_for_the_one_that_was_never_made(github, agent, store):
    github.branches["feat"] = git(agent.root, "rev-parse", "HEAD")
    agent.clock.advance(10)
    agent.log.begin_command("git commit -am More && git push")
    assert recovered(agent, store) is None


def test_recover_sees_a_cut_off_pull_request_but_not_an_older_one(github, agent, store):
    github.open_pull(6, "feat", state="closed", at=agent.clock.now - 3600)
    agent.log.begin_command("gh pr create --fill")
    assert recovered(agent, store) is None
    github.open_pull(7, "feat", at=agent.clock.now + 2)
    assert recovered(agent, store) == "pull request #7 on GitHub was opened at that time"
