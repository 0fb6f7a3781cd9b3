"""The processes that belong to an agent's commands, found by the two ids that it puts in their environment.

Where an environment is hidden, the process is matched to the logged command instead.
"""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import psutil

from muse_exporter.agents.watched import AGENT
from muse_exporter.probes.processes.hidden import HiddenProcess, LoggedCommand
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS, ask

# A process caught between fork and exec still shows its parent's environment.
_LOOKS_AT_A_NEW_PROCESS = 2
# After a longer pause, a pid may have passed to another process unseen.
_TRUST_PIDS_FOR = 30.0
# Linux dates a process from a boot time in whole seconds.
_CLOCK_SLACK = 2.0


class CommandIds(NamedTuple):
    """The session and the call that started a process."""

    session_id: str | None
    call_id: str | None


@dataclass(slots=True)
class TrackedProcess:
    """A process of this host, and the command that it belongs to, if any."""

    process: psutil.Process
    origin: CommandIds | None = None
    is_wrapper: bool = False
    """Our own `test` command, whose bookkeeping is not the agent's work."""
    looks: int = 0
    parent_pid: int = 0
    is_hidden: bool = False
    """Its environment cannot be read."""
    seen: HiddenProcess | None = None

    def hidden_since(self, command: LoggedCommand) -> HiddenProcess | None:
        """Describes it if it is hidden and no older than the command. Most are older, and are asked nothing more."""
        if not self.is_hidden or (ask(self.process.create_time) or 0.0) < command.began_at - _CLOCK_SLACK:
            return None
        self.seen = self.seen or HiddenProcess.of(self.process)
        return self.seen


class ProcessTable:
    """Groups processes by call. Scans at most once a round, on demand, and inspects only new processes."""

    def __init__(self) -> None:
        self._members: dict[int, TrackedProcess] = {}
        self._by_call: dict[str | None, list[TrackedProcess]] | None = None
        self._unclaimed: list[TrackedProcess] = []
        self._now = 0.0
        self._scanned_at: float | None = None

    def refresh(self, now: float) -> None:
        self._now, self._by_call = now, None

    def by_call(self) -> dict[str | None, list[TrackedProcess]]:
        if self._by_call is None:
            self._by_call = self._scan()
        return self._by_call

    def unclaimed(self) -> list[TrackedProcess]:
        """The processes that no environment, their own or an ancestor's, ties to a command."""
        self.by_call()
        return self._unclaimed

    def matching(self, command: LoggedCommand) -> list[TrackedProcess]:
        """The processes with a hidden environment that run the command, and their descendants."""
        described = ((each, each.hidden_since(command)) for each in self.unclaimed())
        found = {each.process.pid: each for each, hidden in described if hidden and hidden.runs(command)}
        parents = set(found)
        while parents:
            children = {each.process.pid: each for each in self._unclaimed if each.parent_pid in parents}
            parents = children.keys() - found.keys()
            found |= children
        return list(found.values())

    def _scan(self) -> dict[str | None, list[TrackedProcess]]:
        if self._scanned_at is None or abs(self._now - self._scanned_at) > _TRUST_PIDS_FOR:
            self._members = {}
        self._scanned_at = self._now
        known, self._members = self._members, {}
        parents: dict[int, int] = {}
        for pid in _pids():
            with suppress(*PSUTIL_ERRORS):
                member = self._members[pid] = known.get(pid) or TrackedProcess(psutil.Process(pid))
                if member.looks < _LOOKS_AT_A_NEW_PROCESS:
                    member.looks += 1
                    parents[pid] = member.parent_pid = member.process.ppid()
                    _inspect(member)
        self._inherit(parents)
        self._unclaimed = [member for member in self._members.values() if member.origin is None]
        by_call = defaultdict(list)
        for member in self._members.values():
            if member.origin:
                by_call[member.origin.call_id].append(member)
        return dict(by_call)

    def _inherit(self, parents: dict[int, int]) -> None:
        """Gives a process its parent's ids if its environment is unreadable, or was cleared as by tox or `env -i`."""
        for pid in parents:
            ancestor, seen = pid, set()
            while ancestor in parents and ancestor not in seen and self._members[ancestor].origin is None:
                seen.add(ancestor)
                ancestor = parents[ancestor]
            if ancestor in self._members:
                self._members[pid].origin = self._members[ancestor].origin


def _pids() -> list[int]:
    try:
        return psutil.pids()
    except (IndexError, *PSUTIL_ERRORS):
        return []


def _inspect(member: TrackedProcess) -> None:
    process = member.process
    # The rest of the environment holds the user's secrets, and is dropped here.
    environment = ask(process.environ) or {}
    origin = CommandIds(*map(environment.get, (AGENT.session_variable, AGENT.call_variable)))
    member.is_hidden, member.seen = not (environment or _is_the_kernels(member)), None
    if any(origin):
        member.origin = origin
    if member.origin or member.is_hidden:
        member.is_wrapper = any(
            os.path.basename(program) in ("muse-exporter", "muse_exporter") and subcommand == "test"
            for program, subcommand in pairwise((ask(process.cmdline) or [])[:4])
        )


def _is_the_kernels(member: TrackedProcess) -> bool:
    """Linux's kernel threads have no environment, and no memory of their own."""
    memory = ask(member.process.memory_info)
    return memory is not None and memory.vms == 0
