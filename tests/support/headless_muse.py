"""A stand-in for `muse exec`. Run as a program, it plays the script in its last argument in the default store."""

import fcntl
import os
import signal
import sys
import time

from muse_exporter.agents.watched import AGENT
from muse_exporter.demo.writer import SessionWriter

STORE = AGENT.store.default_root()


def opened(*, is_locked=True, **options):
    """A session with its run open. On SIGTERM or SIGINT it logs a cancellation, as Muse does."""
    log = SessionWriter(STORE, pid=os.getpid(), workspace=os.getcwd(), **options)
    if is_locked:
        lock = os.open(log.lock_path, os.O_CREAT | os.O_RDWR)
        fcntl.flock(lock, fcntl.LOCK_EX)
        log.write_lock_file()

    def shut_down(number, _):
        log.end_run("cancelled")
        log.shut_down()
        sys.exit(128 + number)

    signal.signal(signal.SIGTERM, shut_down)
    signal.signal(signal.SIGINT, shut_down)
    log.start_run()
    print(log.session_id, flush=True)
    return log


def wait():
    time.sleep(120)


if __name__ == "__main__":
    exec(sys.argv[-1])
