"""Writes logs in Muse Code's format, for the demo, the tests and the benchmarks."""

from muse_exporter.demo.writer.calls import Approval, Call
from muse_exporter.demo.writer.clock import Clock
from muse_exporter.demo.writer.model import ModelCall
from muse_exporter.demo.writer.session import SessionWriter, WorkerWriter
from muse_exporter.demo.writer.shell import Command

__all__ = ["Approval", "Call", "Clock", "Command", "ModelCall", "SessionWriter", "WorkerWriter"]
