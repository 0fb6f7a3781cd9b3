"""A session whose agent waits in a real `ask`."""

import os
import subprocess
from contextlib import contextmanager

from tests.support.exporter import EXECUTABLE
from tests.support.sessions import begin

ABOUT_TO = "run the migration on staging:\n- drop `orders_legacy` (2.1M rows)\n- rebuild <the index> on `orders`"
_REST = {
    "--why": "Nothing has read the table since March, and it makes the nightly backup 40 minutes longer.",
    "--considered": "Archiving it first, which needs a bucket that I cannot write to.",
    "--if-no": "I leave the table, and remove only the code that wrote to it.",
}


def session_in(store, workspace, minutes_ago=1):
    workspace.mkdir()
    log = begin(store, minutes_ago, workspace=workspace)
    log.begin_command("muse-exporter ask")
    return log


@contextmanager
def waiting_ask(log, workspace, about_to=ABOUT_TO):
    """Yields the process once its question is open."""
    command = [EXECUTABLE, "ask", "--about-to", about_to, *(word for pair in _REST.items() for word in pair)]
    options = {"cwd": workspace, "env": {**os.environ, "MUSE_SESSION_ID": log.session_id}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options) as process:
        try:
            assert "Waiting" in process.stderr.readline()
            yield process
        finally:
            process.kill()


def outcome_of(process):
    """Its exit code and what it printed."""
    printed = process.communicate(timeout=30)[0]
    return process.returncode, printed
