"""Where requests go, with what token, and when they do not."""

import pytest

from muse_exporter.durations import HOUR, MINUTE
from muse_exporter.errors import UsageError
from muse_exporter.outputs.github.server import Server
from tests.support.github import LIMIT, TOKEN, Answer, GitHub


@pytest.mark.parametrize(
    ("api", "remote", "repository"),
    [
        ("", "https://github.com/acme/app.git", "acme/app"),
        ("", "https://x-access-token:secret@github.com/Acme/my.app/", "Acme/my.app"),
        ("", "git@github.com:acme/app.git", "acme/app"),
        ("", "ssh://git@ssh.github.com:443/acme/app", "acme/app"),
        ("", "https://github.com/other/app.git", None),
        ("", "https://gitlab.example/acme/app.git", None),
        ("", "https://github.com.evil.example/acme/app", None),
        ("", "https://github.com@evil.example/acme/app", None),
        ("", "https://evil.example/github.com/acme/app", None),
        ("", "https://github.com/acme/../other/app", None),
        ("", "https://github.com/acme/..", None),
        ("", "https://github.com/acme/app?x=1", None),
        ("", "/srv/acme/app", None),
        ("https://ghe.example/api/v3", "git@ghe.example:acme/app.git", "acme/app"),
        ("https://ghe.example/api/v3", "git@github.com:acme/app.git", None),
        ("https://api.acme.ghe.example", "https://acme.ghe.example/acme/app", "acme/app"),
    ],
)
def test_a_remote_matches_only_on_the_api_s_host_and_the_list(api, remote, repository):
    assert Server(["acme/*"], {"GITHUB_API_URL": api}).repository_of(remote) == repository


@pytest.mark.parametrize("url", ["api.github.example", "https://me:secret@ghe.example"])
def test_a_bad_address_is_named_but_not_quoted(url):
    with pytest.raises(UsageError, match="GITHUB_API_URL") as raised:
        Server(["*"], {"GITHUB_API_URL": url})
    assert "secret" not in str(raised.value)


def test_the_token_comes_from_the_variables_or_from_gh_for_this_host(tmp_path):
    (tmp_path / "gh").write_text('#!/bin/sh\necho "for-$4"\n')
    (tmp_path / "gh").chmod(0o755)
    environ = {"PATH": str(tmp_path), "GITHUB_API_URL": "https://ghe.example/api/v3"}
    for more, token in [({}, "for-ghe.example"), ({"GH_TOKEN": "b"}, "b"), ({"GITHUB_TOKEN": "a"}, "a")]:
        environ |= more
        assert Server(["*"], environ).find_token().value == token


@pytest.mark.parametrize("origin", ["git@github.com:other/app.git", "https://evil.example/acme/app.git"])
def test_nothing_is_sent_for_a_repository_that_is_not_listed(rig, github, origin):
    agent = rig.agent(origin=origin)
    agent.push()
    assert rig.start().wait(HOUR).report(agent).ci is None
    assert (rig.watcher.flush(), github.exchanges) == ([], [])


def test_a_redirect_is_not_followed(rig, github, agent):
    agent.push()
    with GitHub() as elsewhere:
        github.answers[""] = Answer(301, None, {"Location": f"{elsewhere.url}/user"})
        assert (rig.start().report(agent).ci.state, elsewhere.exchanges) == ("unknown", [])


@pytest.mark.parametrize(
    ("token", "words"), [("", "there is no token"), ("wrong-one", "was refused"), ("two words", "holds a space")]
)
def test_a_bad_token_is_one_line_in_the_log(rig, github, agent, caplog, token, words):
    agent.push()
    rig.environ["GITHUB_TOKEN"] = token
    rig.start()
    for _ in range(10):
        rig.wait(30)
    (record,) = caplog.records
    assert words in record.message
    assert not token or token not in record.message
    assert len(github.exchanges) <= 6


def test_a_server_that_quotes_the_token_does_not_get_it_logged(rig, github, agent, caplog):
    github.answers[""] = Answer(401, {"message": f"{TOKEN} has expired"})
    rig.start()
    assert ("has expired" in caplog.text, TOKEN in caplog.text) == (True, False)


def test_an_unchanged_answer_is_free(rig, github, agent):
    github.add_run(agent.push(), None)
    rig.start(github_comment=False)
    for _ in range(5):
        rig.wait(20)
    assert (len(github.exchanges), LIMIT - github.remaining) == (12, 2)
    assert rig.report(agent).ci.state == "pending"


@pytest.mark.parametrize("remaining", [0, 1])
def test_a_spent_limit_is_waited_out(rig, github, agent, remaining):
    github.add_run(agent.push(), "success")
    github.remaining = remaining
    rig.start().wait(50 * MINUTE)
    assert len(github.exchanges) == 1
    assert rig.wait(11 * MINUTE).report(agent).ci.state == "passing"


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [
        (Answer(429, None, {"Retry-After": 900}), 900),
        (Answer(403, {"message": "Slow down"}, {"Retry-After": 120}), 120),
        (Answer(403, {"message": "You have exceeded a secondary rate limit"}), 60),
    ],
)
def test_a_secondary_limit_is_obeyed(rig, github, agent, answer, seconds):
    github.add_run(agent.push(), "success")
    github.answers[""] = answer
    rig.start()
    github.answers.clear()
    rig.wait(seconds - 5)
    assert len(github.exchanges) == 1
    assert rig.wait(MINUTE).report(agent).ci.state == "passing"
