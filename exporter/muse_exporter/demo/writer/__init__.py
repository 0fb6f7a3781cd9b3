"""Writes logs in Muse Code's format, for the demo, the tests and the benchmarks."""

from muse_exporter.demo.writer.calls import Approval, Call
from muse_exporter.demo.writer.clock import Clock
from muse_exporter.demo.writer.command import Command
from muse_exporter.demo.writer.model_call import ModelCall
from muse_exporter.demo.writer.session import SessionWriter, WorkerWriter

__all__ = ["Approval", "Call", "Clock", "Command", "ModelCall", "SessionWriter", "WorkerWriter"]
