"""Reads and writes the state file's rows. The caller decides what shares a transaction."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from muse_exporter.model.report import Acknowledgement
from muse_exporter.storage.database import connect


class Mark(NamedTuple):
    """How far a log has been accounted for."""

    sequence: int
    recorded_at: float
    line: int


class SessionRow(NamedTuple):
    size: int
    followed: bool
    cpu_active_at: float | None
    """CPU use leaves no trace that a restart could read again."""


class Answers(NamedTuple):
    """What people have said with `ack`, by session id."""

    acknowledgements: Mapping[str, Acknowledgement] = {}
    findings: Mapping[str, Mapping[str, bool]] = {}


class Records:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany

    def first_start(self, now: float) -> float:
        if (saved := self.saved_first_start()) is not None:
            return saved
        self._execute("INSERT INTO facts VALUES ('first_start', ?)", (now,))
        return now

    def saved_first_start(self) -> float | None:
        row = self._execute("SELECT value FROM facts WHERE name = 'first_start'").fetchone()
        return float(row[0]) if row else None

    def mark(self, log: str) -> Mark | None:
        row = self._execute("SELECT sequence, recorded_at, line FROM marks WHERE log = ?", (log,)).fetchone()
        return Mark(*row) if row else None

    def save_marks(self, marks: Mapping[str, Mark]) -> None:
        self._execute_many("REPLACE INTO marks VALUES (?, ?, ?, ?)", ((log, *mark) for log, mark in marks.items()))

    def sessions(self) -> dict[str, SessionRow]:
        rows = self._execute("SELECT path, size, followed, cpu_active_at FROM sessions")
        return {os.fsdecode(path): SessionRow(size, bool(followed), cpu) for path, size, followed, cpu in rows}

    def save_sessions(self, sessions: Mapping[str, SessionRow]) -> None:
        rows = ((os.fsencode(path), *row) for path, row in sessions.items())
        self._execute_many("REPLACE INTO sessions VALUES (?, ?, ?, ?)", rows)

    def written_off(self, session_id: str) -> set[str]:
        return {step for (step,) in self._execute("SELECT step FROM written_off WHERE session_id = ?", (session_id,))}

    def save_written_off(self, steps: Iterable[tuple[str, str]]) -> None:
        self._execute_many("INSERT OR IGNORE INTO written_off VALUES (?, ?)", steps)

    def totals(self) -> dict[str, float]:
        return dict(self._execute("SELECT series, value FROM totals"))

    def save_totals(self, totals: Mapping[str, float]) -> None:
        self._execute_many("REPLACE INTO totals VALUES (?, ?)", totals.items())

    def answers(self) -> Answers:
        rows = self._execute("SELECT session_id, at, moves, by_person FROM acknowledgements")
        acknowledgements = {name: Acknowledgement(at, moves, bool(by_person)) for name, at, moves, by_person in rows}
        findings: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for session_id, call_id, happened in self._execute("SELECT session_id, call_id, happened FROM findings"):
            findings[session_id][call_id] = bool(happened)
        return Answers(acknowledgements, dict(findings))

    def save_acknowledgement(self, session_id: str, acknowledgement: Acknowledgement) -> None:
        self._execute("REPLACE INTO acknowledgements VALUES (?, ?, ?, ?)", (session_id, *acknowledgement))

    def save_finding(self, session_id: str, call_id: str, happened: bool, now: float) -> None:
        self._execute("REPLACE INTO findings VALUES (?, ?, ?, ?)", (session_id, call_id, happened, now))

    def version_of_others(self) -> int:
        """Changes whenever another connection commits."""
        return int(self._execute("PRAGMA data_version").fetchone()[0])


def set_first_start(state_dir: Path, at: float) -> None:
    """Dates a new state file's first start, so that what happened since then counts."""
    with closing(connect(state_dir)) as connection:
        Records(connection).first_start(at)
