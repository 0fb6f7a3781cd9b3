"""Background commands, monitors and workflows, and how they are stopped."""

import os
import sys

import pytest

from muse_exporter.demo.writer.session import STOPPED
from muse_exporter.durations import MINUTE
from tests.support.sessions import begin, look, outcomes, service

BANNER = "Serving HTTP on 0.0.0.0 port 8000\n"


@pytest.mark.parametrize(
    ("command", "state"),
    [("./run", "COMPLETED"), ("make && ./run", "COMPLETED"), ("pytest -s", "RUNNING"), ("mvn package", "RUNNING")],
)
def test_output_makes_no_server_of_what_is_known_to_end(store, command, state):
    log = begin(store)
    log.begin_command(command).background(BANNER)
    log.end_run()
    assert look(store).state == state


def test_the_spool_file_is_judged_as_it_grows(store):
    log = begin(store)
    command = log.begin_command("./run").background()
    log.end_run()
    with service(store) as running:
        states = [running.report(log).state]
        for text in (BANNER, "page 1\n"):
            command.spool(text)
            states.append(running.settle(6).report(log).state)
    assert states == ["RUNNING", "COMPLETED", "RUNNING"]


@pytest.mark.parametrize(
    ("command", "then", "state"),
    [
        ("./run", "pass", "COMPLETED"),
        ("./run", "listener.close()", "RUNNING"),
        ("./run", "subprocess.Popen(['sleep', '60'])", "RUNNING"),
        ("pytest", "pass", "RUNNING"),
    ],
)
def test_a_listening_socket_shows_a_server(store, spawn, command, then, state):
    log = begin(store)
    call = log.begin_command(command).background()
    log.end_run()
    script = f"import socket, subprocess; listener = socket.create_server(('127.0.0.1', 0)); {then}; print(); input()"
    ids = {"MUSE_SESSION_ID": log.session_id, "MUSE_TOOL_USE_ID": call.call_id}
    spawn(sys.executable, "-uc", script, env=os.environ | ids).stdout.readline()
    assert look(store).state == state


@pytest.mark.parametrize(("printed", "state"), [([BANNER], "COMPLETED"), ([BANNER, "page 1\n"], "INTERRUPTED")])
def test_a_restart_remembers_what_a_spool_file_showed(store, printed, state):
    log = begin(store)
    command = log.begin_command("./run").background("Downloading the toolchain\n")
    log.end_run()
    with service(store) as running:
        for text in printed:
            command.spool(text)
            running.settle(6)
        command.cancel(STOPPED)
        log.end()
        assert running.settle(6).report(log).state == state
    with service(store) as restarted:
        assert restarted.settle(6).report(log).state == state
    assert look(store, state_dir=store.parent / "state").state == state


def test_a_server_that_shows_itself_only_in_its_last_output_was_not_cut_off(store):
    log = begin(store)
    command = log.begin_command("./run").background()
    log.end_run()
    command.cancel(STOPPED, BANNER)
    log.end()
    assert look(store).state == "COMPLETED"


def test_a_monitors_tests_are_counted_from_its_spool_file(store):
    log = begin(store, 30)
    monitor = log.monitor("pytest")
    log.end_run()
    log.advance(29 * MINUTE)
    monitor.spool("collected 4 items\n\ntest_a.py ..F")
    report = look(store)
    assert (report.state, report.phase, str(report.tests)) == ("RUNNING", "TESTING", "3 / 4, 1 failed")
    monitor.spool(".  [100%]\n=== 1 failed, 3 passed in 2.0s ===\n").exit(1)
    report = look(store)
    assert (report.state, str(report.tests)) == ("COMPLETED", "4 / 4, 1 failed")


@pytest.mark.parametrize(("persistent", "state"), [(False, "RUNNING"), (True, "STALE_UNKNOWN")])
def test_a_monitors_event_is_a_heartbeat_unless_it_is_persistent(store, persistent, state):
    log = begin(store, 30)
    log.monitor("./follow", persistent=persistent)
    log.advance(29 * MINUTE)
    log.run_event("inbox_item_queued", source={"source": "monitor_event"}, body="a line")
    assert look(store).state == state


def test_a_workflow_is_work_between_its_agents(store):
    log = begin(store)
    workflow = log.launch_workflow()
    log.end_run()
    agent = log.spawn_workflow_agent(workflow)
    agent.command("ls")
    agent.report()
    report = look(store)
    assert (report.state, outcomes(report)) == ("RUNNING", {"ok": 2})
    assert "a workflow has not finished" in report.reason
    workflow.finish()
    assert look(store).state == "COMPLETED"


def test_a_command_that_the_person_sends_to_the_background_outlives_its_run(store):
    log = begin(store)
    log.run_event("task_backgrounded", task_id=log.begin_command("./reindex").task_id)
    log.end_run()
    assert look(store).state == "RUNNING"


@pytest.mark.parametrize(
    "start", [lambda log: log.begin_command("./deploy.sh").background(), lambda log: log.monitor("./deploy.sh")]
)
def test_a_shutdown_leaves_an_effect_unknown(store, start):
    log = begin(store)
    start(log)
    log.end_run()
    log.shut_down()
    report = look(store)
    assert (report.state, list(report.unconfirmed_effects)) == ("INTERRUPTED", ["deploy.sh"])


def test_a_shutdown_that_cancels_the_run_cuts_it_off(store):
    log = begin(store)
    log.begin_command("./reindex").cancel(STOPPED)
    log.end_run("cancelled")
    log.end()
    assert look(store).state == "INTERRUPTED"


def test_a_shutdown_without_an_end_record_shows_once_the_process_is_gone(store, hold_locks):
    log = begin(store)
    command = log.begin_command("./reindex").background()
    log.end_run()
    process = hold_locks(log.folder)
    command.cancel(STOPPED)
    assert look(store).state == "COMPLETED"
    process.kill()
    process.wait()
    assert look(store).state == "INTERRUPTED"


@pytest.mark.parametrize(
    "stop",
    [
        lambda log, task: log.stop_work(task),
        lambda log, task: log.stop_by_hand(task),
        lambda log, task: (task.cancel(STOPPED), log.invoke("/tasks")),
        lambda log, task: (task.cancel(STOPPED), log.end_run(), log.wake_up()),
        lambda log, task: (log.end_run(), task.cancel(STOPPED), log.advance(5 * MINUTE)),
    ],
)
@pytest.mark.parametrize(("others", "state"), [(0, "COMPLETED"), (1, "INTERRUPTED")])
def test_a_stop_on_purpose_cuts_off_nothing_and_excuses_nothing_else(store, stop, others, state):
    log = begin(store, 10)
    first, *_ = [log.begin_command("./reindex").background() for _ in range(others + 1)]
    stop(log, first)
    if log.run_is_open:
        log.end_run()
    log.shut_down()
    assert look(store).state == state
