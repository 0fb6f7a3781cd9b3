"""Reads and writes the state file's rows. The caller decides what shares a transaction."""

import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from muse_exporter.errors import ExporterError
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.decision import Decision
from muse_exporter.model.effects import CallAnswers
from muse_exporter.model.transition import Standing, Transition
from muse_exporter.storage.database import connect, transaction

MAX_TRANSITIONS = 20_000
MAX_DECISIONS = 100_000
"""The oldest beyond these are deleted."""
SHOWN_DECISIONS = 5_000
"""Older ones stay in the file, and are not read."""


class Mark(NamedTuple):
    """How far a log has been accounted for."""

    sequence: int
    recorded_at: float
    line: int


class SessionRow(NamedTuple):
    """What a restart needs to tell whether a log has to be read."""

    size: int
    followed: bool
    cpu_active_at: float | None
    """CPU use leaves no trace that a restart could read again."""
    session_id: str | None = None
    gone_at: float | None = None
    """When the log was first found to be deleted."""
    servers: frozenset[str] = frozenset()
    """The task ids of the commands that were found to be servers."""


class Answers(NamedTuple):
    """What people have said with `ack` and `answer`, by session id."""

    acknowledgements: Mapping[str, Acknowledgement] = {}
    call_answers: Mapping[str, CallAnswers] = {}
    decisions: Mapping[str, tuple[Decision, ...]] = {}
    """Oldest first."""


class Records:
    """One method for each kind of row."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany
        self._last_decision: int | None = None
        self._decisions: dict[str, tuple[Decision, ...]] = {}

    def first_start(self, now: float) -> float:
        """When `serve` first ran on this file, which is now if it never has."""
        if (saved := self.saved_first_start()) is not None:
            return saved
        self._execute("INSERT INTO facts VALUES ('first_start', ?)", (now,))
        return now

    def saved_first_start(self) -> float | None:
        saved = self.fact("first_start")
        return None if saved is None else float(saved)

    def secret(self) -> bytes:
        """The key that signs forms and buttons, which is made at the first call."""
        if (saved := self.fact("secret")) is None:
            self.save_fact("secret", saved := os.urandom(32).hex())
        return bytes.fromhex(saved)

    def fact(self, name: str) -> str | None:
        row = self._execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else None

    def save_fact(self, name: str, value: str) -> None:
        self._execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def mark(self, log: str) -> Mark | None:
        row = self._execute("SELECT sequence, recorded_at, line FROM marks WHERE log = ?", (log,)).fetchone()
        return Mark(*row) if row else None

    def save_marks(self, marks: Mapping[str, tuple[Mark, str]]) -> None:
        """Takes each log's mark with the id of the session that the log belongs to."""
        rows = ((log, *mark, session_id) for log, (mark, session_id) in marks.items())
        self._execute_many("REPLACE INTO marks VALUES (?, ?, ?, ?, ?)", rows)

    def sessions(self) -> dict[str, SessionRow]:
        rows = self._execute("SELECT path, size, followed, cpu_active_at, session_id, gone_at, servers FROM sessions")
        return {
            os.fsdecode(path): SessionRow(size, bool(followed), cpu_at, session_id, gone_at, frozenset(servers.split()))
            for path, size, followed, cpu_at, session_id, gone_at, servers in rows
        }

    def save_sessions(self, sessions: Mapping[str, SessionRow | None]) -> None:
        """None deletes a row."""
        for path, row in sessions.items():
            if row is None:
                self._execute("DELETE FROM sessions WHERE path = ?", (os.fsencode(path),))
            else:
                values = (os.fsencode(path), *row[:-1], " ".join(row.servers))
                self._execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?)", values)

    def delete_session(self, session_id: str) -> None:
        """Deletes what only a session's logs give a meaning to. Its decisions stay on record."""
        self._execute("DELETE FROM marks WHERE log = ?", (session_id,))  # format 1 names no session
        for table in ("marks", "written_off", "acknowledgements", "findings"):
            self._execute(f"DELETE FROM {table} WHERE session_id = ?", (session_id,))

    def written_off(self, session_id: str) -> set[str]:
        return {step for (step,) in self._execute("SELECT step FROM written_off WHERE session_id = ?", (session_id,))}

    def save_written_off(self, steps: Iterable[tuple[str, str]]) -> None:
        self._execute_many("INSERT OR IGNORE INTO written_off VALUES (?, ?)", steps)

    def totals(self) -> dict[str, float]:
        return dict(self._execute("SELECT series, value FROM totals"))

    def save_totals(self, totals: Mapping[str, float]) -> None:
        self._execute_many("REPLACE INTO totals VALUES (?, ?)", totals.items())

    def answers(self) -> Answers:
        acknowledgements = {}
        rows = self._execute("SELECT session_id, at, incidents, person, until, note, by_person FROM acknowledgements")
        for session_id, at, listed, by, until, note, by_person in rows:
            incidents = listed and msgspec.json.decode(listed, type=frozenset[str])
            acknowledgements[session_id] = Acknowledgement(at, incidents, by, until, note, bool(by_person))
        call_answers: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for session_id, call_id, happened in self._execute("SELECT session_id, call_id, happened FROM findings"):
            call_answers[session_id][call_id] = bool(happened)
        return Answers(acknowledgements, dict(call_answers), self._newest_decisions())

    def _newest_decisions(self) -> dict[str, tuple[Decision, ...]]:
        """Decodes them again only when one was added."""
        if (last := self._execute("SELECT max(id) FROM decisions").fetchone()[0]) != self._last_decision:
            found: defaultdict[str, list[Decision]] = defaultdict(list)
            query = "SELECT session_id, decision FROM decisions WHERE id > ? ORDER BY id"
            for session_id, decision in self._execute(query, (last - SHOWN_DECISIONS,)):
                found[session_id].append(msgspec.json.decode(decision, type=Decision))
            self._last_decision, self._decisions = last, {name: tuple(each) for name, each in found.items()}
        return self._decisions

    def save_decision(self, session_id: str, decision: Decision) -> None:
        """Appends it, unless one with its key is on record."""
        row = session_id, decision.key, msgspec.json.encode(decision).decode()
        self._execute("INSERT OR IGNORE INTO decisions (session_id, key, decision) VALUES (?, ?, ?)", row)
        self._keep_newest("decisions", MAX_DECISIONS)
        self.save_fact("answers_version", os.urandom(8).hex())

    def save_acknowledgement(self, session_id: str, given: Acknowledgement) -> None:
        listed = None if given.incidents is None else msgspec.json.encode(sorted(given.incidents)).decode()
        row = session_id, given.at, given.by_person, listed, given.by, given.until, given.note
        self._execute("REPLACE INTO acknowledgements VALUES (?, ?, 0, ?, ?, ?, ?, ?)", row)

    def delete_acknowledgement(self, session_id: str) -> None:
        self._execute("DELETE FROM acknowledgements WHERE session_id = ?", (session_id,))

    def save_call_answer(self, session_id: str, call_id: str, happened: bool, now: float) -> None:
        self._execute("REPLACE INTO findings VALUES (?, ?, ?, ?)", (session_id, call_id, happened, now))

    def standings(self) -> dict[str, Standing]:
        rows = self._execute("SELECT session_id, standing FROM standings")
        return {session_id: msgspec.json.decode(standing, type=Standing) for session_id, standing in rows}

    def transitions(self, session_id: str) -> list[Transition]:
        """Oldest first."""
        rows = self._execute("SELECT transition FROM transitions WHERE session_id = ? ORDER BY id", (session_id,))
        stored = tuple[float, Standing | None, Standing | None]
        return [Transition(session_id, *msgspec.json.decode(transition, type=stored)) for (transition,) in rows]

    def save_transitions(self, transitions: Sequence[Transition]) -> None:
        """Appends them, and brings the standings up to date."""
        for each in transitions:
            row = each.session_id, msgspec.json.encode((each.at, each.before, each.after)).decode()
            self._execute("INSERT INTO transitions (session_id, transition) VALUES (?, ?)", row)
            if each.after is None:
                self._execute("DELETE FROM standings WHERE session_id = ?", (each.session_id,))
            else:
                row = each.session_id, msgspec.json.encode(each.after).decode()
                self._execute("REPLACE INTO standings VALUES (?, ?)", row)
        self._keep_newest("transitions", MAX_TRANSITIONS)

    def answers_version(self) -> str | None:
        """Changes with each decision, and so with each answer of a person's, but with no other commit."""
        return self.fact("answers_version")

    def _keep_newest(self, table: str, count: int) -> None:
        self._execute(f"DELETE FROM {table} WHERE id <= (SELECT max(id) FROM {table}) - ?", (count,))


@contextmanager
def open_records(state_dir: Path) -> Iterator[Records]:
    """Opens the state file beside any `serve` that is using it. The block is a transaction."""
    try:
        with closing(connect(state_dir)) as connection, transaction(connection):
            yield Records(connection)
    except sqlite3.Error as error:
        raise ExporterError(f"cannot write the state file in {state_dir}: {error}") from error


def set_first_start(state_dir: Path, at: float) -> None:
    """Dates a new state file's first start, so that what happened since then counts."""
    with closing(connect(state_dir)) as connection:
        Records(connection).first_start(at)
