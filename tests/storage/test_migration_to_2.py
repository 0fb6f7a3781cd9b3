"""A state file of format 1 gains tables and empty columns, and loses nothing."""

import gzip
import sqlite3
from contextlib import closing

from muse_exporter.model.transition import Standing, Transition
from muse_exporter.model.vocabulary import BlockerKind, State
from muse_exporter.storage.database import FILE_NAME, connect
from muse_exporter.storage.records import Records
from tests.golden.harness import DATA


def rows_by_table(connection):
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
    return {name: connection.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}


def test_every_row_of_format_1_is_kept_and_transitions_can_be_saved(tmp_path):
    (tmp_path / FILE_NAME).write_bytes(gzip.decompress((DATA / "state-1.db.gz").read_bytes()))
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (1,)
        before = rows_by_table(connection)
    with closing(connect(tmp_path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (2,)
        before["acknowledgements"] = [(*row, None, None, None, None) for row in before["acknowledgements"]]
        before["sessions"] = [(*row, None, None, "") for row in before["sessions"]]
        before["marks"] = [(*row, None) for row in before["marks"]]
        after = rows_by_table(connection)
        assert {name: after[name] for name in before} == before
        blocked = Standing(State.BLOCKED, "run", frozenset({BlockerKind.APPROVAL}))
        records, transition = Records(connection), Transition("session", 1.5, None, blocked)
        records.save_transitions([transition])
        assert (records.transitions("session"), records.standings()) == ([transition], {"session": blocked})
