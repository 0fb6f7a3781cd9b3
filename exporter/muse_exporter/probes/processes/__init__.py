"""Whether a session's process is alive, and whether its commands compute."""

from muse_exporter.probes.processes.probe import CommandProcess, ProcessProbe

__all__ = ["CommandProcess", "ProcessProbe"]
