"""Opens the state file, bringing an older format up to date and refusing a newer one."""

import fcntl
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from muse_exporter.errors import ExporterError, UsageError
from muse_exporter.storage.schema import FORMAT_VERSION, MIGRATIONS

logger = logging.getLogger(__name__)

FILE_NAME = "state.db"
_BUSY_TIMEOUT = 2.0
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedStateError(ExporterError):
    """SQLite cannot read the state file."""


def connect(state_dir: Path) -> sqlite3.Connection:
    """A connection in autocommit mode, for one thread at a time."""
    path = _create_folder(state_dir) / FILE_NAME
    with _explained(path):
        if not path.exists():  # opening and closing a live file would drop this process's SQLite locks
            path.touch(mode=0o600)
        connection = sqlite3.connect(path, _BUSY_TIMEOUT, isolation_level=None, check_same_thread=False)
        try:
            if _format_version(connection, path) < FORMAT_VERSION:
                _migrate(connection, path)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA journal_size_limit = 8388608")
        except BaseException:
            connection.close()
            raise
    return connection


def in_memory() -> sqlite3.Connection:
    """A state that lasts as long as its one connection."""
    connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    connection.executescript(";".join(MIGRATIONS))
    return connection


def connect_if_present(state_dir: Path) -> sqlite3.Connection | None:
    """For commands that only look, and so must not create a state file."""
    return connect(state_dir) if os.path.isfile(state_dir / FILE_NAME) else None


def connect_or_rebuild(state_dir: Path) -> sqlite3.Connection:
    """Like `connect`, but sets a damaged file aside and starts a new one."""
    path = state_dir / FILE_NAME
    try:
        with closing(connect(state_dir)) as connection, _explained(path):
            if connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise DamagedStateError(f"the state file {path} is damaged")
    except DamagedStateError as error:
        kept = f"{path}.damaged-{time.strftime('%Y%m%dT%H%M%S')}"
        for suffix in ("", "-wal", "-shm"):
            if os.path.exists(f"{path}{suffix}"):
                os.replace(f"{path}{suffix}", f"{kept}{suffix}")
        logger.error("%s; kept as %s. Totals start again from 0; `backfill` can resend spans", error, kept)
    return connect(state_dir)


@contextmanager
def transaction(connection: sqlite3.Connection) -> Iterator[None]:
    """Commits the block's writes together, or none of them."""
    connection.execute("BEGIN IMMEDIATE")
    try:
        yield
        connection.execute("COMMIT")
    finally:
        if connection.in_transaction:
            connection.execute("ROLLBACK")


@contextmanager
def exclusive(state_dir: Path) -> Iterator[None]:
    """Keeps a second `serve` out, which would count everything twice."""
    path = _create_folder(state_dir) / "serve.lock"
    with _explained(path):
        descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(f"another muse-exporter is already using the state folder {state_dir}") from None
        yield
    finally:
        os.close(descriptor)


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES


def _create_folder(state_dir: Path) -> Path:
    with _explained(state_dir):
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    return state_dir


def _format_version(connection: sqlite3.Connection, path: Path) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise UsageError(
            f"the state file {path} has format version {version}, from a newer muse-exporter; "
            f"this one reads up to {FORMAT_VERSION}. Upgrade, or choose another --state-dir"
        )
    return version


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    with transaction(connection):
        # Read again under the lock: `ack` and `serve` may both find a new file.
        for script in MIGRATIONS[_format_version(connection, path) :]:
            for statement in script.split(";"):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turns an error of the file system or of SQLite into one that names the path."""
    try:
        yield
    except OSError as error:
        raise UsageError(f"--state-dir: cannot use {path}: {error.strerror}") from error
    except sqlite3.Error as error:
        if is_damage(error):
            raise DamagedStateError(f"the state file {path} is damaged ({error})") from error
        raise ExporterError(f"cannot use the state file {path}: {error}") from error
