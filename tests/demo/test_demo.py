import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import httpx
import pytest

from muse_exporter.demo.playback import write_sessions
from muse_exporter.demo.scratch_store import ScratchStore
from muse_exporter.recovery.advice import advise
from muse_exporter.sessions.reading import load_timeline, read_overview
from muse_exporter.settings.model import Settings
from tests.support.exporter import EXECUTABLE, cli, unused_port, wait_for
from tests.support.programs import program
from tests.support.receiver import Receiver

STATES = {
    "clover-daphnis": "RUNNING",
    "amber-kestrel": "RUNNING",
    "quiet-heron": "BLOCKED",
    "russet-plover": "BLOCKED",
    "slate-marten": "STALE_UNKNOWN",
    "copper-wren": "FAILED",
    "linden-otter": "COMPLETED",
    "willow-finch": "INTERRUPTED",
}


@pytest.fixture
def write(tmp_path):
    """Writes the sessions, and returns the settings that read them and the stories that go on."""
    with ExitStack() as cleanup:
        stage = ScratchStore(tmp_path, time.time(), cleanup)
        settings = Settings(logs=(stage.store,), state_dir=stage.state_dir)
        yield lambda: (settings, [story for _, story in write_sessions(stage)])


def reports(settings):
    overview = read_overview(settings, everything=True)
    assert not overview.problems
    assert not overview.unknown_records
    return {report.session_name: report for report in overview.reports}


@pytest.mark.parametrize("has_git", [True, False])
def test_the_sessions_in_their_states(write, monkeypatch, has_git):
    if not has_git:
        monkeypatch.setenv("PATH", "")
    sessions = reports(write()[0])

    assert {name: report.state for name, report in sessions.items()} == STATES
    assert str(sessions["clover-daphnis"].tests) == "84 / 127, 2 failed"
    assert sessions["quiet-heron"].blockers[0].check_in.about_to.startswith("drop the column")
    assert sessions["willow-finch"].unconfirmed_effects == ("git push",)


def test_no_history_reaches_into_the_future(write):
    settings, _ = write()

    for name in STATES:
        steps = load_timeline(settings, name).steps
        assert all(step.started_at <= (step.ended_at or step.started_at) <= time.time() for step in steps), name


def test_the_suite_advances_and_then_starts_again(write):
    settings, (testing, subagents, _) = write()
    next(testing)
    assert reports(settings)["clover-daphnis"].tests.done == 85

    for _ in range(50):
        next(testing), next(subagents)

    sessions = reports(settings)
    assert sessions["clover-daphnis"].tests.done < 84
    assert {name: report.state for name, report in sessions.items()} == STATES


@pytest.mark.parametrize(("reply", "then"), [("yes", "aws s3 rm"), ("no", "echo")])
def test_a_session_waits_for_the_visitor_and_goes_on_accordingly(write, reply, then):
    settings, (*_, asker) = write()
    next(asker)
    assert reports(settings)["russet-plover"].state == "BLOCKED"

    answered = cli("answer", "russet-plover", reply, "--logs", settings.logs[0], "--state-dir", settings.state_dir)
    assert answered.returncode == 0, answered.stderr
    next(asker)

    assert reports(settings)["russet-plover"].open_calls[0].summary.startswith(then)
    next(asker)
    assert reports(settings)["russet-plover"].state == "COMPLETED"


def test_the_recovery_verdicts_come_from_real_workspaces(write):
    program("git")
    settings, _ = write()

    advice = {name: advise(load_timeline(settings, name), settings) for name in STATES}

    verdicts = [advice[name].decision for name in ("slate-marten", "willow-finch", "copper-wren")]
    assert verdicts == ["WAIT", "STOP", "CONTINUE"]
    assert advice["copper-wren"].workspace.matches == ("package.json",)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda ending: ending.name)
def test_the_command_serves_counts_and_traces_them_and_leaves_nothing_behind(tmp_path, ending):
    address = f"127.0.0.1:{unused_port()}"
    environment = {**os.environ, "TMPDIR": str(tmp_path), "MUSE_EXPORTER_NOTIFY": "http://127.0.0.1:9/on-call"}
    with Receiver() as receiver, httpx.Client(base_url=f"http://{address}", trust_env=False) as client:
        command = [EXECUTABLE, "demo", "--listen", address, "--otlp-endpoint", receiver.url]
        with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as demo:
            try:
                wait_for(lambda: client.get("/readyz").status_code == 200)
                sessions = client.get("/api/sessions").json()["sessions"]
                wait_for(lambda: receiver.named("invoke_agent docs-writer"))
            finally:
                demo.send_signal(ending)
            said = demo.stderr.read()
            assert "Traceback" not in said
            assert "Notifications go to nobody" in said

    assert {session["session_name"]: session["state"] for session in sessions} == STATES
    assert not any(session["acknowledged"] for session in sessions)
    assert not list(tmp_path.iterdir())
    assert not os.path.exists(os.environ["XDG_STATE_HOME"])


def test_a_busy_port_is_one_clear_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        address = f"127.0.0.1:{busy.getsockname()[1]}"
        result = cli("demo", "--listen", address, env={**os.environ, "TMPDIR": str(tmp_path)})

    [line] = result.stderr.splitlines()
    assert result.returncode != 0
    assert address in line
    assert not list(tmp_path.iterdir())
