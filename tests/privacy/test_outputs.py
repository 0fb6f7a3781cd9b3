"""Puts a secret in every text that a log can hold, and looks for it in everything that the exporter gives out."""

import pytest

from muse_exporter.demo.writer import SessionWriter
from tests.support.exporter import cli, wait_for
from tests.support.receiver import Receiver

TOKEN = "ghp_" + "Zq7x" * 9
DIRTY = f"{TOKEN} \x1b]0;title\x07\x1b[2J\u202e dev@mail.example.com"
NOWHERE = [
    "Zq7x",
    "hunter2",
    "dev@mail",
    "\x1b[2J",
    "\x1b]0",
    "\\u001b",
    "\u202e",
    "the-prompt",
    "the-file",
    "the-output",
]
ONLY_REDACTED = ["the-argument", "the-path", "the-todo", "the-question"]


def write_session(store):
    log = SessionWriter(store, workspace=f"/home/dev/{DIRTY}", name=DIRTY, branch=DIRTY, model=DIRTY, version=DIRTY)
    log.start_run(f"the-prompt {DIRTY}")
    call = log.begin_model_call()
    call.retry(error_kind=DIRTY)
    call.fail(DIRTY)
    log.model_call(finish_reason=DIRTY)
    log.call(DIRTY, query=DIRTY, result="the-output")
    log.call("write_file", path=f"the-path/{DIRTY}", content="the-file")
    log.announce("read_file", path="the-path").fail(DIRTY)
    log.command(
        f"./{TOKEN} the-argument --password hunter2 https://private.test/a '{DIRTY}'", "the-output", exit_code=1
    )
    log.command(f"git {TOKEN}")
    log.spawn_worker(DIRTY, "the-prompt").report("the-output", error_kind=DIRTY)
    log.end_run("failed", DIRTY)
    log.start_run("the-prompt")
    log.todos([DIRTY], f"the-todo {DIRTY}", [DIRTY])
    log.announce_command("git push https://dev:hunter2@private.test/app.git").request_approval()
    log.ask(f"the-question https://private.test/b {DIRTY}", [DIRTY], header=DIRTY)
    return log.session_id


def found(needles, output):
    return [needle for needle in needles if needle.encode() in output]


@pytest.mark.parametrize("content", ["metadata", "redacted"])
def test_what_serve_gives_out(store, serve, content):
    with Receiver() as receiver:
        exporter = serve("--otlp-endpoint", receiver.url, "--content", content)
        session = write_session(store)
        wait_for(lambda: exporter.series("muse_run_blocker_info", kind="question"))
        wait_for(lambda: receiver.named("invoke_agent muse"))
    leaving = exporter.get("/metrics").content + b"".join(receiver.bodies)
    assert found([*NOWHERE, "private.test"], leaving) == []
    assert found(ONLY_REDACTED, leaving) == (ONLY_REDACTED if content == "redacted" else [])

    for path in ("/", f"/sessions/{session}", "/api/sessions", f"/api/sessions/{session}"):
        assert found(NOWHERE, exporter.get(path).raise_for_status().content) == [], path
    exporter.stop()
    for file in (exporter.output, *exporter.state_dir.iterdir()):
        assert found(NOWHERE, file.read_bytes()) == [], file.name


@pytest.mark.parametrize("command", ["status", "status --json", "trace", "recover", "recover --json"])
def test_what_the_terminal_shows(store, command):
    result = cli(*command.split(), write_session(store), "--logs", store)
    assert result.returncode == 0, result.stderr
    assert found(NOWHERE, (result.stdout + result.stderr).encode()) == []
