"""Whether a session's process is alive, and whether its commands compute."""

from muse_exporter.probes.processes.hidden import LoggedCommand
from muse_exporter.probes.processes.probe import ProcessProbe
from muse_exporter.probes.processes.survivors import CommandProcess, live_commands

__all__ = ["CommandProcess", "LoggedCommand", "ProcessProbe", "live_commands"]
