"""Whether a session's process is alive, and whether its commands compute."""

from muse_exporter.evidence.processes.probe import CommandProcess, ProcessProbe

__all__ = ["CommandProcess", "ProcessProbe"]
