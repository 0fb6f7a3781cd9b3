"""Finds the background commands that are servers, where only their spool file or their sockets show it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from muse_exporter.fold.call_in_progress import CallInProgress
from muse_exporter.model.stamp import Stamp
from muse_exporter.probes.output import find_spool, read_ends
from muse_exporter.sessions.session_logs import SessionLogs

_SOCKETS_EVERY = 5.0


@dataclass(slots=True)
class _Looks:
    spool: Stamp | None = None
    sockets_at: float = 0.0


class ServerFinder:
    """Tells one session's fold, which reads no file, what shows of the commands that may be servers."""

    def __init__(self, found: frozenset[str]) -> None:
        self.found = found
        """The servers' task ids. They are saved, since a socket or a spool file does not outlast its command."""
        self._looks: dict[CallInProgress, _Looks] = {}

    def look(self, logs: SessionLogs, is_listening: Callable[[str], bool], now: float) -> bool:
        """Returns whether any command has changed between work and server. `is_listening` is given a call id."""
        candidates = {
            current: Path(log.folder)
            for agent, log in logs.relevant_agents()
            if log.folder
            for current in agent.calls
            if current.serving is not None and current.call.background
        }
        self._looks = {current: self._looks.get(current) or _Looks() for current in candidates}
        before = [current.call.goes_on for current in candidates]
        for current, folder in candidates.items():
            self._read_spool(current, folder)
            self._ask_for_sockets(current, is_listening, now)
            if task_id := current.call.task_id:
                self.found = self.found | {task_id} if current.call.goes_on else self.found - {task_id}
        return before != [current.call.goes_on for current in candidates]

    def _read_spool(self, current: CallInProgress, folder: Path) -> None:
        spool, looks = find_spool(folder, current.call.task_id, current.call.call_id), self._looks[current]
        if spool is not None and spool.stamp != looks.spool:
            looks.spool = spool.stamp
            current.judge_serving(read_ends(folder, spool))

    def _ask_for_sockets(self, current: CallInProgress, is_listening: Callable[[str], bool], now: float) -> None:
        signs, looks = current.serving, self._looks[current]
        if signs is not None and not signs.listens and abs(now - looks.sockets_at) >= _SOCKETS_EVERY:
            looks.sockets_at, signs.listens = now, is_listening(current.call.call_id)
            current.judge_serving()
