"""Runs the test command, and reports on its output until it ends."""

import time
from collections.abc import Sequence

from muse_exporter.model.vocabulary import was_stopped
from muse_exporter.progress.test_wrapper.reporter import ProgressReporter
from muse_exporter.wrapping.child import Child


def run_tests(arguments: Sequence[str], reporter: ProgressReporter) -> int:
    """Runs the command and returns its exit code. If a signal killed it, the same one kills this process."""
    child = Child(arguments)
    reporter.start(time.time())
    child.relay(lambda chunk: reporter.feed(chunk, time.time()), lambda: reporter.flush_if_due(time.time()))
    reporter.finish(time.time(), by_itself=not (was_stopped(child.process.returncode) or child.signals.signalled_at))
    return child.exit_code()
