"""Test counts from a runner's output, as it arrives."""

from muse_exporter.commands.counters.counter import TestCounter

__all__ = ["TestCounter"]
