"""The rows of the outbox of notices. The caller decides what shares a transaction."""

import sqlite3
from collections.abc import Mapping

import msgspec

from muse_exporter.model.incident import Incident


class IncidentRows:
    """The incidents by their keys, and since when each channel has been configured."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute

    def incidents(self) -> dict[str, Incident]:
        rows = self._execute("SELECT key, incident FROM incidents")
        return {key: msgspec.json.decode(incident, type=Incident) for key, incident in rows}

    def save_changes(self, before: Mapping[str, Incident], after: Mapping[str, Incident]) -> None:
        for key in before.keys() - after.keys():
            self._execute("DELETE FROM incidents WHERE key = ?", (key,))
        for key, incident in after.items():
            if incident is not before.get(key) and incident != before.get(key):
                self._execute("REPLACE INTO incidents VALUES (?, ?)", (key, msgspec.json.encode(incident).decode()))

    def channels(self) -> dict[str, float]:
        return dict(self._execute("SELECT key, since FROM channels"))

    def save_channels(self, since: Mapping[str, float]) -> None:
        self._execute("DELETE FROM channels")
        for row in since.items():
            self._execute("INSERT INTO channels VALUES (?, ?)", row)
