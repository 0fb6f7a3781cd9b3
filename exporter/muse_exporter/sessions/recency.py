"""Knows the most recent session of each workspace, which takes the progress records that name none."""

from muse_exporter.model.snapshot import Snapshot


class Recency:
    """A container of session ids."""

    def __init__(self) -> None:
        self._workspaces: dict[str, str | None] = {}
        self._times: dict[str | None, dict[str, tuple[float, float]]] = {}
        self._most_recent: dict[str | None, str] = {}

    def __contains__(self, session_id: object) -> bool:
        return session_id in self._workspaces

    def most_recent(self, workspace: str | None) -> str | None:
        return self._most_recent.get(workspace)

    def note(self, log: Snapshot) -> str | None:
        """Returns the id of the session that was the most recent, if this one has overtaken it."""
        session_id, workspace = log.session_id, log.workspace
        if self._workspaces.get(session_id, workspace) != workspace:
            self.forget(session_id)
        self._workspaces[session_id] = workspace
        times = self._times.setdefault(workspace, {})
        times[session_id] = log.heartbeat_at or 0, log.active_at
        leader = self._most_recent.setdefault(workspace, session_id)
        if leader == session_id or times[session_id] < times[leader]:
            return None
        self._most_recent[workspace] = session_id
        return leader

    def forget(self, session_id: str) -> str | None:
        """Returns the id of the session that is the most recent in its place, if it was."""
        if session_id not in self._workspaces:
            return None
        times = self._times[workspace := self._workspaces.pop(session_id)]
        del times[session_id]
        if not times:
            del self._times[workspace], self._most_recent[workspace]
        elif self._most_recent[workspace] == session_id:
            heir = self._most_recent[workspace] = max(times, key=times.__getitem__)
            return heir
        return None
