"""Runs the test command, and reports on its output until it ends."""

import signal
import time
from collections.abc import Sequence

from muse_exporter.progress.test_wrapper.reporter import ProgressReporter
from muse_exporter.wrapping.child import Child

# `timeout` exits 124, and a shell between us and the runner reports its death as 128 and the signal's number.
_STOPPED_FROM_OUTSIDE = (124, *(128 + each for each in (signal.SIGHUP, signal.SIGINT, signal.SIGKILL, signal.SIGTERM)))


def run_tests(arguments: Sequence[str], reporter: ProgressReporter) -> int:
    """Runs the command and returns its exit code. If a signal killed it, the same one kills this process."""
    child = Child(arguments)
    reporter.start(time.time())
    child.relay(lambda chunk: reporter.feed(chunk, time.time()), lambda: reporter.flush_if_due(time.time()))
    was_killed = child.process.returncode < 0 or child.process.returncode in _STOPPED_FROM_OUTSIDE
    reporter.finish(time.time(), by_itself=not (was_killed or child.signals.signalled_at))
    return child.exit_code()
