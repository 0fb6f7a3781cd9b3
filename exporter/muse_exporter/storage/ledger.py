"""The ledger as a command sees it: what `serve` and `ack` have saved, with nothing written back."""

import math
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from muse_exporter.errors import ExporterError
from muse_exporter.model.acknowledgement import Acknowledgement
from muse_exporter.model.transition import Standing
from muse_exporter.model.vocabulary import Problem
from muse_exporter.storage.database import connect_if_present
from muse_exporter.storage.entry import Entry
from muse_exporter.storage.read_batch import NOTHING_IS_NEW
from muse_exporter.storage.records import Answers, Records, SessionRow


class Ledger:
    """What a tracker knows from earlier starts. This one is read-only; `serve` has a `WritableLedger`."""

    def __init__(self, first_start: float, sessions: dict[str, SessionRow], answers: Answers) -> None:
        self.first_start = first_start
        """What was over by then is history."""
        self.sessions = sessions
        """By the path of the main log."""
        self.servers = {task_id for row in sessions.copy().values() for task_id in row.servers}
        """Those of all rows. The rows are copied first, since another thread may be adding one."""
        self._acknowledgements = dict(answers.acknowledgements)
        self.answers = answers._replace(acknowledgements=self._acknowledgements)
        self.resume_point = NOTHING_IS_NEW
        self.standings: Mapping[str, Standing] = {}
        """Of each listed session, as of its last transition."""
        self.faults: dict[str, Exception] = {}
        """Why a session's entries are held up, by its id."""
        self.problems: list[Problem] = []

    @property
    def commit_due_at(self) -> float:
        """When `commit` next has something to write."""
        return math.inf

    def acknowledge(self, session_id: str, acknowledgement: Acknowledgement) -> None:
        self._acknowledgements[session_id] = acknowledgement

    def enter(self, entry: Entry) -> None:
        """Accounts for news of a session."""

    def note_session(self, path: str, row: SessionRow) -> None:
        """Remembers whether a log is being followed."""

    def drop_gone(self, deleted_logs: set[str], now: float) -> bool:
        """Drops some of the rows of logs that have long been gone, and returns whether none is left to drop."""
        return True

    def release(self, session_id: str) -> None:
        """Frees what is cached for a session that is not followed any more."""

    def begin_round(self) -> set[str]:
        """Tries held-up entries again and picks up `ack`. Returns the ids of the sessions whose answers changed."""
        return set()

    def commit(self, now: float, *, at_once: bool = False) -> None:
        """Saves all that was entered, in one transaction."""


def read_ledger(state_dir: Path) -> Ledger:
    """Reads the state file, if there is one. One that cannot be read is a problem, and no error."""
    empty = Ledger(0.0, {}, Answers())
    try:
        if (connection := connect_if_present(state_dir)) is not None:
            with closing(connection):
                records = Records(connection)
                return Ledger(records.saved_first_start() or 0.0, records.sessions(), records.answers())
    except (ExporterError, sqlite3.Error) as error:
        empty.problems.append(Problem(str(state_dir), None, f"no acknowledgements: {error}"))
    return empty
