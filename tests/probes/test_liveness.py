"""Real processes hold and lose real locks, seen the Linux way and the macOS way."""

import fcntl
import os
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from muse_exporter.model.vocabulary import Liveness
from muse_exporter.probes.processes import ProcessProbe, lock_holders
from tests.support.exporter import wait_for
from tests.support.processes import kill_without_reaping

HOST = socket.gethostname()
UNUSED_PID = 99_999_999
HOST_NAMESPACE = "pid:[4026531836]"

needs_proc_locks = pytest.mark.skipif(not Path("/proc/locks").exists(), reason="Linux only")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "session").mkdir()
    return tmp_path / "session"


@pytest.fixture(params=[pytest.param("/proc", marks=needs_proc_locks, id="linux"), pytest.param("none", id="macos")])
def new_probe(request, tmp_path):
    return lambda: ProcessProbe(HOST, proc=tmp_path / request.param)


def look(probe, folder, later=0):
    now = time.time() + later
    probe.refresh(now)
    return probe.observe(folder.name, folder, (), now)


def write_lock(folder, pid=UNUSED_PID, host=HOST):
    (folder / ".session.lock").write_text(f"pid={pid}\n" + (f"host={host}\n" if host else ""))


def test_a_holder_is_alive_and_measured(new_probe, folder, hold_locks):
    holder = hold_locks(folder)
    seen = look(new_probe(), folder)
    assert (seen.liveness, seen.pid, seen.host) == (Liveness.ALIVE, holder.pid, HOST)
    assert seen.memory_bytes > 2**20
    assert seen.open_files >= 4
    assert seen.cpu_seconds >= 0


def test_a_killed_holder_is_gone_even_as_a_zombie_and_to_a_newcomer(new_probe, folder, hold_locks):
    holder, probe = hold_locks(folder), new_probe()
    look(probe, folder)
    kill_without_reaping(holder)
    for seen in (look(probe, folder), look(new_probe(), folder)):
        assert (seen.liveness, seen.memory_bytes) == (Liveness.GONE, None)


def test_a_resume_is_alive_again(new_probe, folder, hold_locks):
    probe = new_probe()
    kill_without_reaping(hold_locks(folder))
    assert look(probe, folder).liveness is Liveness.GONE
    resumed = hold_locks(folder)
    seen = probe.observe(folder.name, folder, (), time.time())  # in a round that began before the resume
    assert (seen.liveness, seen.pid) == (Liveness.ALIVE, resumed.pid)


def test_a_reused_pid_is_not_the_holder(new_probe, folder, spawn):
    write_lock(folder, spawn("sleep", 600).pid)
    assert look(new_probe(), folder).liveness is Liveness.GONE


def test_one_process_closes_one_of_its_sessions(new_probe, folder, tmp_path, hold_locks):
    holder, probe = hold_locks(folder, tmp_path), new_probe()
    assert [look(probe, each).liveness for each in (folder, tmp_path)] == [Liveness.ALIVE] * 2
    holder.stdin.write(b"\n")
    holder.stdin.flush()
    holder.stdout.readline()
    assert [look(probe, each, later=5).liveness for each in (folder, tmp_path)] == [Liveness.GONE, Liveness.ALIVE]


def test_a_copy_of_a_session_in_use_is_unknown(new_probe, folder, tmp_path, hold_locks):
    hold_locks(folder)
    copy = shutil.copytree(folder, tmp_path / "backup" / folder.name)
    assert look(new_probe(), copy, later=5).liveness is Liveness.UNKNOWN


def test_no_lock_file_is_unknown(new_probe, folder):
    assert look(new_probe(), folder).liveness is Liveness.UNKNOWN


def test_a_lock_from_another_host_is_unknown(new_probe, folder):
    write_lock(folder, host="another-host")
    seen = look(new_probe(), folder)
    assert (seen.liveness, seen.host) == (Liveness.UNKNOWN, "another-host")


def test_a_holder_under_another_name_is_gone_only_to_one_who_saw_it(new_probe, folder, hold_locks):
    holder, probe = hold_locks(folder, host="a-container"), new_probe()
    assert look(probe, folder).liveness is Liveness.ALIVE
    kill_without_reaping(holder)
    assert [look(each, folder).liveness for each in (probe, new_probe())] == [Liveness.GONE, Liveness.UNKNOWN]


def test_a_lock_file_that_is_still_being_made_is_not_gone(new_probe, folder):
    (folder / ".session.lock").touch()
    assert look(new_probe(), folder).liveness is Liveness.UNKNOWN
    with (folder / ".session.lock").open("w") as unlocked:
        print(f"pid={os.getpid()}", file=unlocked, flush=True)
        assert look(new_probe(), folder).liveness is not Liveness.GONE


def test_a_lock_file_that_cannot_be_read_is_unknown(new_probe, folder):
    os.mkfifo(folder / ".session.lock")
    assert look(new_probe(), folder, later=60).liveness is Liveness.UNKNOWN


def test_the_probe_never_takes_a_lock(new_probe, folder, monkeypatch):
    for name in ("flock", "lockf", "fcntl"):
        monkeypatch.delattr(fcntl, name)
    write_lock(folder, os.getpid())
    assert look(new_probe(), folder).liveness is Liveness.GONE


def test_live_folders_are_picked_out(new_probe, folder, tmp_path, spawn):
    muse = shutil.copy(shutil.which("sleep"), tmp_path / "muse-bin-1.4.13")
    with (folder / ".session.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        spawn(muse, 600, pass_fds=[lock.fileno()])
    write_lock(tmp_path)
    probe = new_probe()
    assert [probe.is_locked(each) for each in (str(folder), tmp_path, tmp_path / "missing")] == [True, False, False]


@needs_proc_locks
def test_one_search_of_the_kernels_table_serves_a_rounds_old_locks_but_not_a_new_one(tmp_path, hold_locks, monkeypatch):
    old = [tmp_path / f"old-{number}" for number in range(20)]
    for folder in old:
        folder.mkdir()
        write_lock(folder)
    readings, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: readings.append(path.name) or read_bytes(path))
    monkeypatch.setattr(lock_holders, "_SETTLES_WITHIN", 0.02)
    time.sleep(0.05)
    probe = ProcessProbe(HOST)
    probe.refresh(time.time())
    assert {probe.observe(each.name, each, (), time.time()).liveness for each in old} == {Liveness.GONE}
    assert readings.count("locks") <= 3
    hold_locks(tmp_path)
    assert probe.observe("new", tmp_path, (), time.time()).liveness is Liveness.ALIVE


@needs_proc_locks
def test_a_waiter_is_not_the_holder(folder, hold_locks, spawn):
    holder = hold_locks(folder)
    waiter = spawn("flock", folder / ".session.lock", "true")
    wait_for(
        lambda: any("->" in line and f" {waiter.pid} " in line for line in Path("/proc/locks").read_text().split("\n"))
    )
    assert look(ProcessProbe(HOST), folder).pid == holder.pid


@needs_proc_locks
def test_a_container_without_the_hosts_pids_does_not_say_gone(folder, hold_locks):
    isolated = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"], capture_output=True).returncode:
        pytest.skip("namespaces are not allowed here")
    script = f"""
import subprocess, sys, time, pathlib
from muse_exporter.probes.processes import ProcessProbe
def look():
    probe = ProcessProbe({HOST!r})
    print(probe.observe("s", pathlib.Path(sys.argv[1]), (), time.time()).liveness, probe.can_see)
look()
subprocess.run(["sh", "-c", "rm $0; echo pid=$$ > $0; echo host={HOST} >> $0", sys.argv[1] + "/.session.lock"])
look()
"""
    hold_locks(folder)
    seen = subprocess.run([*isolated, sys.executable, "-c", script, folder], capture_output=True, text=True)
    outside, inside = seen.stdout.splitlines()
    assert outside == "unknown False"
    assert inside.startswith("gone")


class TestWithAMadeUpProc:
    """Mounts that a test cannot make."""

    @pytest.fixture
    def probe_on(self, tmp_path):
        def make(file_system, locks="", namespace=HOST_NAMESPACE, host=HOST):
            proc = tmp_path / "proc"
            (proc / "self/ns").mkdir(parents=True)
            (proc / "self/ns/pid").symlink_to(namespace)
            point = str(tmp_path.resolve()).replace("/", "\\057")
            mounts = f"1 1 8:1 / / rw - ext4 /dev/a rw\n2 1 0:250 / {point} ro shared:1 - {file_system} x rw\n"
            (proc / "self/mountinfo").write_text(mounts)
            (proc / "locks").write_text(locks)
            return ProcessProbe(host, proc=proc)

        return make

    @pytest.mark.parametrize(
        ("file_system", "host", "liveness", "can_see"),
        [
            ("btrfs", None, Liveness.GONE, True),
            ("overlay", f"{HOST.upper()}.local", Liveness.GONE, True),
            ("nfs4", HOST, Liveness.GONE, True),
            ("nfs4", None, Liveness.UNKNOWN, True),
            ("virtiofs", HOST, Liveness.UNKNOWN, False),
            ("fuse.grpcfuse", HOST, Liveness.UNKNOWN, False),
            ("fakeowner", None, Liveness.UNKNOWN, False),
            ("9p", HOST, Liveness.UNKNOWN, False),
        ],
    )
    def test_an_unheld_lock_by_file_system(self, probe_on, folder, file_system, host, liveness, can_see):
        write_lock(folder, host=host)
        probe = probe_on(file_system)
        assert (look(probe, folder).liveness, probe.can_see) == (liveness, can_see)

    @pytest.mark.parametrize(
        ("entry", "liveness"),
        [
            ("FLOCK  ADVISORY  WRITE 77 00:fa", Liveness.ALIVE),
            ("OFDLCK ADVISORY  WRITE -1 00:fa", Liveness.ALIVE),
            ("FLOCK  ADVISORY  WRITE 77 00:fb", Liveness.GONE),
            ("-> FLOCK  ADVISORY  WRITE 77 00:fa", Liveness.GONE),
            ("LEASE  ACTIVE    READ 77 00:fa", Liveness.GONE),
        ],
    )
    def test_the_table_may_name_the_mounts_device(self, probe_on, folder, entry, liveness):
        write_lock(folder)
        table = f"1: {entry}:{(folder / '.session.lock').stat().st_ino} 0 EOF\n"
        assert look(probe_on("btrfs", table), folder).liveness is liveness

    def test_a_sidecar_with_the_hosts_pids_is_told_the_hosts_name(self, probe_on, folder):
        write_lock(folder, host="build-2.example.org")
        assert look(probe_on("ext4", host="build-2"), folder).liveness is Liveness.GONE

    def test_a_sidecar_without_them_knows_nothing(self, probe_on, folder):
        write_lock(folder, pid=2)
        assert look(probe_on("ext4", namespace="pid:[4026532999]"), folder, later=60).liveness is Liveness.UNKNOWN
