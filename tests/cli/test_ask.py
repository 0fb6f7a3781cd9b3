"""`ask` and `answer` as processes of their own."""

import os
import subprocess

import pytest

from tests.support.exporter import EXECUTABLE, cli, cli_json
from tests.support.sessions import begin, look

ASK = ["ask", "--about-to", "drop the table", "--why", "unused", "--considered", "an archive", "--if-no", "it stays"]


@pytest.fixture
def log(store, tmp_path, monkeypatch):
    (tmp_path / "app").mkdir()
    session = begin(store, workspace=tmp_path / "app")
    monkeypatch.chdir(tmp_path / "app")
    monkeypatch.setenv("MUSE_SESSION_ID", session.session_id)
    return session


@pytest.fixture
def waiting(log):
    with subprocess.Popen([EXECUTABLE, *ASK], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert "Waiting up to 1h00m" in process.stderr.readline()
        yield process
        process.kill()


@pytest.mark.parametrize(("reply", "code"), [("yes", 0), ("no", 1)])
def test_it_prints_the_answer_whatever_state_folder_that_was_given_with(store, tmp_path, log, waiting, reply, code):
    flags = "--logs", store, "--state-dir", tmp_path / "state"
    answered = cli("answer", log.session_id, reply, "--by", "ann", "--note", "after \x1b[31m18:00", *flags)

    assert answered.stdout == f"Answered {reply} to: drop the table\n"
    assert waiting.communicate(timeout=30)[0] == f"Answer: {reply}\nBy: ann\nNote: after 18:00\n"
    assert waiting.returncode == code
    (decision,) = cli_json("status", *flags)["sessions"][0]["decisions"]
    assert decision.items() >= {"choice": reply, "by": "ann", "way": "command", "subject": "drop the table"}.items()


def test_a_killed_ask_leaves_no_blocker(store, waiting):
    assert look(store).state == "BLOCKED"
    waiting.kill()
    waiting.wait()
    assert look(store).blockers == ()


def test_no_answer_within_twice_the_lanes_deadline_is_not_a_yes(tmp_path, log):
    config = tmp_path / "config.toml"
    config.write_text('[lanes.quick]\nworkspaces = ["*/app"]\napproval_deadline = "50ms"\n')
    result = cli(*ASK, "--config", config)
    assert (result.returncode, "not a yes" in result.stdout) == (3, True)
    assert not list(tmp_path.rglob("*.ask/*"))


def test_a_failure_to_ask_is_neither_yes_nor_no():
    result = cli(*ASK, env={**os.environ, "MUSE_SESSION_ID": ""})
    assert (result.returncode, "nobody was asked" in result.stderr) == (2, True)
