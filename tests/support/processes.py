"""Real processes to observe."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil
import pytest

from tests.support.exporter import wait_for


@pytest.fixture
def spawn():
    """Starts a program in a process group of its own, and kills that group afterwards."""
    started = []

    def start(*command, **options):
        options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True} | options
        started.append(subprocess.Popen(list(map(str, command)), **options))
        return started[-1]

    def kill_all():
        for process in started:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)

    limit_on_a_hang = threading.Timer(120, kill_all)
    limit_on_a_hang.start()
    yield start
    limit_on_a_hang.cancel()
    kill_all()
    for process in started:
        process.wait()


@pytest.fixture
def hold_locks(spawn):
    """Starts a stand-in for Muse that holds the lock of each folder. A line on its input releases the first."""
    script = """
import fcntl, os, socket, sys
locks = [open(f"{folder}/.session.lock", "a") for folder in sys.argv[2:]]
for lock in locks:
    fcntl.flock(lock, fcntl.LOCK_EX)
    lock.truncate(0)
    print(f"pid={os.getpid()}\\nhost={sys.argv[1] or socket.gethostname()}", file=lock, flush=True)
print(flush=True)
for _ in sys.stdin:
    locks.pop(0).close()
    print(flush=True)
"""

    def start(*folders, host=""):
        process = spawn(sys.executable, "-c", script, host, *folders)
        process.stdout.readline()
        return process

    return start


def kill_without_reaping(process):
    process.kill()
    wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
