import os
import subprocess
import time

import psutil

from muse_exporter.progress.reader import ProgressReader
from tests.support.exporter import wait_for
from tests.support.programs import program


def git(folder, *arguments, **variables):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "protocol.file.allow=always"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull} | variables
    command = [program("git"), "-C", folder, *settings, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=environment).stdout.strip()


def read_record(session_id, workspace, reader=None, *, takes_unnamed=False, others=()):
    reader = reader or ProgressReader()
    return reader.for_session(
        session_id, workspace, takes_unnamed=takes_unnamed, other_sessions=others, now=time.time()
    )


def in_session(session_id, **variables):
    return os.environ | {"MUSE_SESSION_ID": session_id} | variables


def kill_without_reaping(process):
    process.kill()
    wait_for(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)


def pytest_output(marks, total):
    return f"{'=' * 20} test session starts {'=' * 20}\ncollected {total} items\n\ntest_app.py {marks}"
