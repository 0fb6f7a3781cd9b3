"""Counts passed, failed and skipped tests in a runner's output, as it arrives."""

from muse_exporter.test_counts.counter import TestCounter, runner_named_in

__all__ = ["TestCounter", "runner_named_in"]
