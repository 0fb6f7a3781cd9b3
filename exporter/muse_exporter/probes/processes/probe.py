"""Process evidence for many sessions, from one look at the locks and the processes each round."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import psutil

from muse_exporter.agents.watched import AGENT
from muse_exporter.model.evidence import ProcessEvidence
from muse_exporter.model.vocabulary import Liveness
from muse_exporter.probes.files import is_plain_name, stamp
from muse_exporter.probes.processes.cpu import CpuMeter
from muse_exporter.probes.processes.hidden import LoggedCommand
from muse_exporter.probes.processes.liveness import LockWatch
from muse_exporter.probes.processes.lock_holders import holders_for
from muse_exporter.probes.processes.process_table import ProcessTable, TrackedProcess
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS, ask
from muse_exporter.probes.processes.sockets import is_listening
from muse_exporter.probes.processes.visibility import Visibility

_MEASURE_EVERY = 15.0


class _Usage(NamedTuple):
    cpu_seconds: float | None = None
    memory_bytes: int | None = None
    open_files: int | None = None


@dataclass(slots=True)
class _Session:
    watch: LockWatch
    own_ids: set[str | None]
    meters: dict[str, CpuMeter] = field(default_factory=dict)
    commands: Collection[LoggedCommand] = ()
    usage: _Usage = field(default_factory=_Usage)
    measured_pid: int | None = None
    measured_at: float = 0.0
    is_headless: bool = False


class ProcessProbe:
    """Reports each session's liveness, CPU activity and resource use.

    `proc` is where Linux's process file system is. Without one, as on macOS, psutil alone is asked.
    """

    def __init__(self, host: str, *, proc: Path = Path("/proc")) -> None:
        self._visibility = Visibility(host, proc)
        self._holders = holders_for(proc, self._visibility)
        self._table = ProcessTable()
        self._sessions: dict[str, _Session] = {}
        self._with_commands: set[str] = set()
        self._in_a_vm: set[str] = set()
        self._has_seen_a_holder = False

    @property
    def can_see(self) -> bool:
        """Whether the host's processes are visible. In a container or VM, not until a session proves to run there."""
        return self._has_seen_a_holder or (self._visibility.sees_all_pids and not self._in_a_vm)

    def refresh(self, now: float) -> None:
        """Starts a round."""
        self._holders.refresh(now)
        self._table.refresh(now)

    def is_locked(self, folder: Path | str) -> bool:
        """Whether the session's lock is held, for the cost of one `stat`. False does not prove the process gone."""
        path = f"{folder}/{AGENT.store.lock_name}"
        found = stamp(path)
        return found is not None and self._holders.cached_holder(path, found) is not None

    def observe(
        self, session_id: str, folder: Path | str, commands: Collection[LoggedCommand], now: float
    ) -> ProcessEvidence:
        """Looks at one session. `commands` are the running ones, whose CPU time is a heartbeat."""
        session = self._sessions.get(session_id)
        if session is None or session.watch.folder != folder:
            watch = LockWatch(folder, self._holders, self._visibility)
            session = self._sessions[session_id] = _Session(watch, {session_id, None})
        watch = session.watch
        watch.look(now)
        self._has_seen_a_holder |= watch.liveness is Liveness.ALIVE
        _note(self._in_a_vm, session_id, bool(watch.lock and self._visibility.is_shared_with_a_vm(watch.lock)))
        _note(self._with_commands, session_id, bool(commands))
        session.commands = commands
        cpu_active_at = self._cpu_active_at(session, now)
        self._measure(session, now)
        pid = watch.holder or (watch.lock.pid if watch.lock else None)
        host = self._visibility.host_of(watch.lock) if watch.lock else None
        return ProcessEvidence(watch.liveness, pid, host, cpu_active_at, *session.usage, session.is_headless)

    def is_listening(self, session_id: str, call_id: str) -> bool:
        """Whether one of the commands that `observe` was last given waits for connections."""
        if (session := self._sessions.get(session_id)) is None:
            return False
        return any(is_listening(self._members(session, each)) for each in session.commands if each.call_id == call_id)

    def forget(self, session_id: str) -> None:
        self._sessions.pop(session_id, None)
        self._with_commands.discard(session_id)
        self._in_a_vm.discard(session_id)

    def _cpu_active_at(self, session: _Session, now: float) -> float | None:
        session.meters = {each.call_id: session.meters.get(each.call_id) or CpuMeter() for each in session.commands}
        for command in session.commands:
            if (meter := session.meters[command.call_id]).is_due(now, len(self._with_commands)):
                meter.sample(self._members(session, command), now)
        return max((meter.active_at for meter in session.meters.values() if meter.active_at is not None), default=None)

    def _members(self, session: _Session, command: LoggedCommand) -> list[TrackedProcess]:
        """The processes of one call. The session must match too, since some providers only number their calls."""
        members = self._table.by_call().get(command.call_id, [])
        for other_id in {member.origin.session_id for member in members if member.origin} - session.own_ids:
            if other_id and is_plain_name(other_id) and _has_subagent(session.watch.folder, other_id):
                session.own_ids.add(other_id)
        own = [member for member in members if member.origin and member.origin.session_id in session.own_ids]
        return [*own, *self._table.matching(command)]

    def _measure(self, session: _Session, now: float) -> None:
        pid = session.watch.holder
        if pid and pid != session.measured_pid:
            session.is_headless = AGENT.is_headless(ask(lambda: psutil.Process(pid).cmdline()) or ())
        if pid != session.measured_pid or (pid and abs(now - session.measured_at) >= _MEASURE_EVERY):
            commands = (member.process for command in session.commands for member in self._members(session, command))
            session.usage = _usage_of(pid, commands) if pid else _Usage()
            session.measured_pid, session.measured_at = pid, now


def _note(members: set[str], session_id: str, belongs: bool) -> None:
    (members.add if belongs else members.discard)(session_id)


def _usage_of(pid: int, commands: Iterable[psutil.Process]) -> _Usage:
    try:
        processes = {psutil.Process(pid), *commands}
    except PSUTIL_ERRORS:
        return _Usage()
    cpu, memory, files = [], [], []
    for process in processes:
        with suppress(*PSUTIL_ERRORS):
            cpu.append(sum(process.cpu_times()[:4]))
            memory.append(process.memory_info().rss)
            files.append(process.num_fds())  # last, since another user's is refused
    return _Usage(sum(cpu) if cpu else None, sum(memory) if memory else None, sum(files) if files else None)


def _has_subagent(folder: Path | str, session_id: str) -> bool:
    try:
        with os.scandir(f"{folder}/{AGENT.store.children_folder}") as entries:
            children = {entry.name: entry.path for entry in entries if entry.is_dir(follow_symlinks=False)}
    except (OSError, ValueError):
        return False
    return session_id in children or any(_has_subagent(child, session_id) for child in children.values())
