"""Which sessions `run` takes for its child's."""

import os
import subprocess
import time

from muse_exporter.agents.watched import AGENT
from muse_exporter.durations import DAY
from muse_exporter.probes.processes.descendants import Descendants
from muse_exporter.sessions.child_sessions import ChildSessions
from muse_exporter.settings import Settings
from tests.support.exporter import wait_for
from tests.support.receiver import Receiver
from tests.support.writer import SessionWriter


def test_two_runs_at_once_in_one_workspace_each_find_their_own_behind_a_script(run, muse, hook):
    scripts = (f"opened(is_locked=False).end_run({verdict!r})" for verdict in ("failed", "completed"))
    commands = (["sh", "-c", '"$@"; true', "sh", *muse(script)] for script in scripts)
    failing, passing = [run(command, "--notify", hook.url) for command in commands]
    assert (failing.wait(), passing.wait()) == (1, 0)
    assert [notice["session_id"] for notice in hook.notices] == [failing.stdout.read().strip()]


def test_another_session_in_the_same_workspace_is_not_taken(run, tmp_path):
    process = run(["sh", "-c", "echo; read line"])
    process.stdout.readline()
    log = SessionWriter(AGENT.store.default_root(), workspace=tmp_path, pid=os.getpid())
    log.start_run()
    log.end_run()
    assert "wrote no session" in process.communicate("\n")[1]


def test_of_a_resumed_session_only_the_new_run_counts(run, muse, hook, summary):
    old = SessionWriter(AGENT.store.default_root(), at=time.time() - 90 * DAY)
    old.start_run()
    old.command("git push")
    old.end_run("failed")
    old.end()
    script = f"""
log = SessionWriter(STORE, at={old.clock.now}, session_id={old.session_id!r}, header=False)
log.sequence = {old.sequence}
log.clock.set(time.time())
log.resume(pid=os.getpid())
time.sleep(1.5)
log.clock.set(time.time())
log.start_run()
log.call("read_file", path="a.py")
log.end_run()
"""
    with Receiver() as receiver:
        process = run(muse(script), "--notify", hook.url, "--notify-after", "0.1s", "--otlp-endpoint", receiver.url)
        assert "FAILED" not in process.communicate()[1]
    assert (process.returncode, hook.notices) == (0, [])
    assert sorted(span.name for span in receiver.spans) == ["execute_tool read_file", "invoke_agent muse"]
    assert "git push" not in summary.read_text()


def test_a_script_that_tries_again_ends_as_its_last_session(run, muse):
    scripts = "opened().end_run('failed')", "opened().end_run()"
    process = run(["sh", "-c", '"$1" "$2" "$4"; "$1" "$2" "$5"', "sh", *muse(scripts[0]), scripts[1]])
    errors = process.communicate()[1]
    assert (process.returncode, " FAILED: " in errors, " COMPLETED: " in errors) == (0, True, True)


def test_a_process_too_brief_to_be_seen_counts_only_if_its_id_fits_and_it_is_alone(store):
    def found_among(*pids):
        sessions = ChildSessions(Settings(logs=(store,)))
        for pid in pids:
            SessionWriter(store, pid=pid).start_run()
        assert sessions.search(family) == []
        return sessions.search(family, is_last=True)

    script = subprocess.Popen(["sh", "-c", "sh -c 'echo $$'; sh -c 'echo $$'; true"], stdout=subprocess.PIPE)
    first, second = map(int, script.communicate()[0].split())
    family = Descendants(script.pid, "a mark")
    assert len(found_among(first, os.getpid())) == 1
    assert found_among(first, second) == found_among(999_999_998, 999_999_999) == []


def test_of_sessions_with_a_pid_from_elsewhere_the_one_in_the_working_folder_is_taken(run, muse):
    script = """
for workspace, verdict in (os.getcwd(), "failed"), ("/srv/other", "completed"):
    log = SessionWriter(STORE, pid=999_999_999, workspace=workspace)
    log.start_run()
    log.end_run(verdict)
"""
    process = run(muse(script))
    assert "its process was not seen" in process.communicate()[1]
    assert process.returncode == 1


def test_a_session_with_a_pid_from_elsewhere_is_followed_while_it_waits(run, muse):
    script = "log = SessionWriter(STORE, pid=999_999_999); log.start_run(); log.ask('Which one?'); wait()"
    process = run(muse(script), "--fail-when-blocked", "0.1s")
    assert "Which one?" in process.communicate()[1]
    assert process.returncode == 3


def test_beside_serve_nothing_counts_twice_and_serve_knows_it_is_headless(run, muse, serve, store, hook, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(store.parent))
    server = serve("--notify", hook.url, "--notify-after", "0.1s")
    script = "log = opened(); log.command('ls'); call = log.ask('Why?'); input(); call.answer(); log.end_run()"
    process = run(muse(script), "--state-dir", server.state_dir)
    assert "Nobody can answer a headless run" in wait_for(lambda: hook.notices)[0]["text"]
    session_id = process.communicate("\n")[0].strip()
    wait_for(lambda: server.state_of(session_id) == "COMPLETED")
    assert (process.returncode, server.value("muse_tool_calls_total", tool="bash")) == (0, 1)
