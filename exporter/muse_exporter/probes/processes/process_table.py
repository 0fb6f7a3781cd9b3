"""The processes that belong to an agent's commands, found by the two ids that it puts in their environment."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import psutil

from muse_exporter.agents.watched import AGENT

# A process caught between fork and exec still shows its parent's environment.
_LOOKS_AT_A_NEW_PROCESS = 2
# After a longer pause, a pid may have passed to another process unseen.
_TRUST_PIDS_FOR = 30.0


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


class ProcessTable:
    """Groups processes by call. Scans at most once a round, on demand, and inspects only new processes."""

    def __init__(self) -> None:
        self._members: dict[int, TrackedProcess] = {}
        self._by_call: dict[str | None, list[TrackedProcess]] | None = None
        self._now = 0.0
        self._scanned_at: float | None = None

    def refresh(self, now: float) -> None:
        self._now, self._by_call = now, None

    def by_call(self) -> dict[str | None, list[TrackedProcess]]:
        if self._by_call is None:
            self._by_call = self._scan()
        return self._by_call

    def _scan(self) -> dict[str | None, list[TrackedProcess]]:
        if self._scanned_at is None or abs(self._now - self._scanned_at) > _TRUST_PIDS_FOR:
            self._members = {}
        self._scanned_at = self._now
        known, self._members = self._members, {}
        parents: dict[int, int] = {}
        for pid in _pids():
            with suppress(psutil.Error, OSError):
                member = self._members[pid] = known.get(pid) or TrackedProcess(psutil.Process(pid))
                if member.looks < _LOOKS_AT_A_NEW_PROCESS:
                    member.looks += 1
                    parents[pid] = member.process.ppid()
                    _inspect(member)
        self._inherit(parents)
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
    except (OSError, IndexError):
        return []


def _inspect(member: TrackedProcess) -> None:
    # The rest of the environment holds the user's secrets, and is dropped here.
    origin = CommandIds(*map(member.process.environ().get, (AGENT.session_variable, AGENT.call_variable)))
    if any(origin):
        member.origin = origin
        member.is_wrapper = any(
            os.path.basename(program) in ("muse-exporter", "muse_exporter") and subcommand == "test"
            for program, subcommand in pairwise(member.process.cmdline()[:4])
        )
