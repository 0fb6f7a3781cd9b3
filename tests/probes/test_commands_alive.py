"""CPU time as a heartbeat, and commands that outlive Muse."""

import os
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from muse_exporter.probes.processes import LoggedCommand, ProcessProbe, live_commands
from muse_exporter.probes.processes.cpu import CpuMeter
from muse_exporter.probes.processes.process_table import ProcessTable, TrackedProcess
from tests.support.exporter import EXECUTABLE, wait_for
from tests.support.processes import kill_without_reaping
from tests.support.progress import in_session

BURN = "import time\nwhile time.process_time() < 0.25: pass"


@pytest.fixture
def is_active_after(spawn, session_id, tmp_path):
    """Whether the work that a command does between two looks is a heartbeat of the session."""

    def run(work, *, owner=session_id, call_ids=("call_1",)):
        script = f"import subprocess, sys\nprint(flush=True); input()\n{work}\nprint(flush=True); input()"
        command = spawn(sys.executable, "-c", script, env=in_session(owner, MUSE_TOOL_USE_ID="call_1"), bufsize=0)
        probe = ProcessProbe("host")
        for now in (1000, 1001):
            command.stdout.readline()
            probe.refresh(now)
            active_at = probe.observe(session_id, tmp_path, list(map(LoggedCommand, call_ids)), now).cpu_active_at
            command.stdin.write(b"\n")
        return active_at == 1001

    return run


def test_a_command_that_computes_is_a_heartbeat(is_active_after):
    assert is_active_after(f"exec({BURN!r})")


def test_a_command_that_merely_exists_is_not(is_active_after):
    assert not is_active_after("pass")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS does not report the time of children that have ended")
def test_a_child_that_came_and_went_between_looks_counts(is_active_after):
    assert is_active_after(f"subprocess.run([sys.executable, '-c', {BURN!r}])")


def test_a_child_without_the_environment_counts(is_active_after):
    child = f"{BURN}\nprint(flush=True); input()"
    assert is_active_after(
        f"c = subprocess.Popen([sys.executable, '-c', {child!r}], env={{}}, stdout=-1); c.stdout.read(1)"
    )


def test_a_command_that_is_not_open_work_does_not_count(is_active_after):
    assert not is_active_after(f"exec({BURN!r})", call_ids=["call_2"])


def test_a_workers_command_counts_and_a_strangers_with_the_same_call_id_does_not(is_active_after, tmp_path):
    (tmp_path / "subagent/child/subagent/grandchild").mkdir(parents=True)
    assert is_active_after(f"exec({BURN!r})", owner="grandchild")
    assert not is_active_after(f"exec({BURN!r})", owner="stranger")


def member(pid, own, reaped=0.0, *, is_wrapper=False):
    times = SimpleNamespace(user=own, system=0, children_user=reaped, children_system=0)
    return TrackedProcess(SimpleNamespace(pid=pid, cpu_times=lambda: times), is_wrapper=is_wrapper)


def last_active(members_at, seconds=600):
    meter = CpuMeter()
    for now in range(0, seconds + 1, 2):
        meter.sample(members_at(now), now)
    return meter.active_at


def test_time_spent_before_the_first_look_is_only_a_baseline():
    assert last_active(lambda now: [member(1, own=500)]) is None


def test_polling_is_not_a_heartbeat():
    assert last_active(lambda now: [member(1, own=now * 0.01)]) is None
    assert last_active(lambda now: [member(1, own=0, reaped=now // 30 * 0.4)]) is None


def test_the_heartbeat_stops_when_the_computing_does():
    assert last_active(lambda now: [member(1, own=min(now, 100))]) == 100


def test_computing_after_a_long_wait_is_noticed():
    assert last_active(lambda now: [member(1, own=max(0, now - 590))]) == 600


def test_an_idle_child_that_ends_is_not_counted_again():
    assert last_active(lambda now: [member(1, 0), member(2, 90)] if now < 300 else [member(1, 0, reaped=90)]) is None


def test_the_wrappers_own_time_does_not_count_but_its_childrens_does():
    assert last_active(lambda now: [member(1, own=now, is_wrapper=True)]) is None
    assert last_active(lambda now: [member(1, own=0, reaped=now, is_wrapper=True)]) == 600


def test_the_wrapper_is_told_from_the_command_that_it_runs(spawn, session_id, workspace):
    environment = in_session(session_id, MUSE_TOOL_USE_ID=session_id)
    wrapper = spawn(EXECUTABLE, "test", "--", "sh", "-c", "echo $$; read line", env=environment, cwd=workspace)
    command = int(wrapper.stdout.readline())
    table = ProcessTable()
    table.refresh(time.time())
    flags = {member.process.pid: member.is_wrapper for member in table.by_call()[session_id]}
    assert (flags[wrapper.pid], flags[command]) == (True, False)


def test_a_command_that_outlived_muse_is_listed_once(spawn, session_id):
    script = "MUSE_SESSION_ID=$0 MUSE_TOOL_USE_ID=call_1 sh -c 'sleep 600 & echo $$; wait' & wait"
    muse = spawn("sh", "-c", script, session_id)
    pid = int(muse.stdout.readline())
    kill_without_reaping(muse)
    (command,) = live_commands({session_id, "another"})
    assert (command.pid, command.call_id, command.started_at) == (pid, "call_1", psutil.Process(pid).create_time())
    assert live_commands({"another"}) == []
    os.killpg(muse.pid, 9)
    assert wait_for(lambda: live_commands({session_id}) == [])


def test_the_command_that_asks_is_not_listed(spawn, session_id):
    ask = f"from muse_exporter.probes.processes import live_commands; print(live_commands([{session_id!r}]))"
    environment = in_session(session_id, MUSE_TOOL_USE_ID="call_1")
    assert spawn("sh", "-c", '"$0" -c "$1" | cat', sys.executable, ask, env=environment).stdout.read() == b"[]\n"
