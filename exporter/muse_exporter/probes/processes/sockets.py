"""Tells from a command's sockets whether it waits for connections."""

from collections.abc import Sequence

import psutil

from muse_exporter.probes.processes.hidden import is_shell
from muse_exporter.probes.processes.process_table import TrackedProcess
from muse_exporter.probes.processes.psutil_errors import ask

# Debuggers, and what training and data jobs open beside their work: torch, Spark, TensorBoard, Ray and Dask.
_SIDE_PORTS = frozenset({5005, 5678, 9222, 9229, 29500, 4040, 6006, 8265, 8787})
_FIRST_EPHEMERAL_PORT = 32768


def is_listening(members: Sequence[TrackedProcess]) -> bool:
    """Whether a command's processes listen as a server does.

    A port that the system chose is mostly a helper's, such as a browser driver's, so it counts only for a lone program.
    """
    is_alone = sum(not is_shell(ask(member.process.name) or "") for member in members) == 1
    ports = {port for member in members for port in _listening_ports(member.process)} - _SIDE_PORTS
    return any(is_alone or port < _FIRST_EPHEMERAL_PORT for port in ports)


def _listening_ports(process: psutil.Process) -> list[int]:
    connections = ask(lambda: process.net_connections("tcp")) or []
    return [each.laddr.port for each in connections if each.status == psutil.CONN_LISTEN and each.laddr]
