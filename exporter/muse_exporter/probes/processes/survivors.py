"""Lists the commands of a session that are still alive, whether or not the agent is."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

import psutil

from muse_exporter.probes.processes.hidden import LoggedCommand
from muse_exporter.probes.processes.lock_holders import is_alive
from muse_exporter.probes.processes.process_table import ProcessTable, TrackedProcess
from muse_exporter.probes.processes.psutil_errors import PSUTIL_ERRORS, ask


class CommandProcess(NamedTuple):
    """A command that is alive, by its oldest process."""

    pid: int
    name: str
    call_id: str | None
    started_at: float
    is_certain: bool
    """False where its environment is hidden, and only its time and place fit the command."""


def live_commands(session_ids: Collection[str], logged: Collection[LoggedCommand] = ()) -> list[CommandProcess]:
    """Finds the sessions' live commands, oldest first, except the one that we run in.

    `logged` are the commands to look for among the processes whose environment is hidden.
    """
    our_pids = {os.getpid(), os.getppid(), *(parent.pid for parent in ask(psutil.Process().parents) or [])}
    found = []
    for member, call_id, is_certain in _candidates(ProcessTable(), session_ids, logged):
        process = member.process
        with suppress(*PSUTIL_ERRORS):
            if process.pid not in our_pids and is_alive(process):
                name = ask(process.name) or "unnamed"
                found.append(CommandProcess(process.pid, name, call_id, process.create_time(), is_certain))
    certain_pids = {each.pid for each in found if each.is_certain}
    oldest: dict[str | None, CommandProcess] = {}
    for each in sorted(found, key=lambda each: (not each.is_certain, each.started_at, each.pid)):
        if each.is_certain or each.pid not in certain_pids:
            oldest.setdefault(each.call_id, each)
    return list(oldest.values())


def _candidates(
    table: ProcessTable, session_ids: Collection[str], logged: Collection[LoggedCommand]
) -> Iterator[tuple[TrackedProcess, str | None, bool]]:
    """Yields each process with its call's id, and whether it certainly belongs to that call."""
    for call_id, members in table.by_call().items():
        own = [member for member in members if member.origin and member.origin.session_id in session_ids]
        if call_id is None or all(member.process.pid != os.getpid() for member in own):
            yield from ((member, call_id, True) for member in own)
    for command in logged:
        yield from ((member, command.call_id, True) for member in table.matching(command))
        for member in table.unclaimed():
            hidden = member.hidden_since(command)
            if hidden and hidden.could_belong_to(command) and _may_be_the_users(member.process, command):
                yield member, command.call_id, False


def _may_be_the_users(process: psutil.Process, command: LoggedCommand) -> bool:
    """Whether it runs as we do, or as the workspace's owner. Every other user's environment is hidden anyway."""
    try:
        return process.uids().real in (os.getuid(), *(os.stat(folder).st_uid for folder in command.folders[:1]))
    except (ValueError, *PSUTIL_ERRORS):
        return True
