"""The state file's tables. A release that changes them adds a migration and never edits an earlier one."""

MIGRATIONS = (
    """
    CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;
    CREATE TABLE sessions (
        path BLOB PRIMARY KEY, size INTEGER NOT NULL, followed INTEGER NOT NULL, cpu_active_at REAL
    ) WITHOUT ROWID;
    CREATE TABLE marks (
        log TEXT PRIMARY KEY, sequence INTEGER NOT NULL, recorded_at REAL NOT NULL, line INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE written_off (session_id TEXT NOT NULL, step TEXT NOT NULL, PRIMARY KEY (session_id, step))
        WITHOUT ROWID;
    CREATE TABLE totals (series TEXT PRIMARY KEY, value REAL NOT NULL) WITHOUT ROWID;
    CREATE TABLE acknowledgements (
        session_id TEXT PRIMARY KEY, at REAL NOT NULL, moves INTEGER NOT NULL, by_person INTEGER NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE findings (
        session_id TEXT NOT NULL, call_id TEXT NOT NULL, happened INTEGER NOT NULL, at REAL NOT NULL,
        PRIMARY KEY (session_id, call_id)
    ) WITHOUT ROWID;
    CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, queued_at REAL NOT NULL, set_aside INTEGER NOT NULL DEFAULT 0,
        span BLOB NOT NULL
    );
    CREATE INDEX outbox_by_place ON outbox (set_aside, id);
    CREATE TABLE deliveries (result TEXT PRIMARY KEY, spans INTEGER NOT NULL) WITHOUT ROWID;
    """,
    """
    CREATE TABLE standings (session_id TEXT PRIMARY KEY, standing TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE transitions (id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, transition TEXT NOT NULL);
    CREATE INDEX transitions_by_session ON transitions (session_id);
    ALTER TABLE sessions ADD COLUMN session_id TEXT;
    ALTER TABLE sessions ADD COLUMN gone_at REAL;
    ALTER TABLE sessions ADD COLUMN servers TEXT NOT NULL DEFAULT '';
    ALTER TABLE marks ADD COLUMN session_id TEXT;
    CREATE INDEX marks_by_session ON marks (session_id);
    CREATE TABLE incidents (key TEXT PRIMARY KEY, incident TEXT NOT NULL) WITHOUT ROWID;
    CREATE TABLE channels (key TEXT PRIMARY KEY, since REAL NOT NULL) WITHOUT ROWID;
    ALTER TABLE acknowledgements ADD COLUMN incidents TEXT;
    ALTER TABLE acknowledgements ADD COLUMN person TEXT;
    ALTER TABLE acknowledgements ADD COLUMN until REAL;
    ALTER TABLE acknowledgements ADD COLUMN note TEXT;
    CREATE TABLE decisions (
        id INTEGER PRIMARY KEY, session_id TEXT NOT NULL, key TEXT, decision TEXT NOT NULL, UNIQUE (session_id, key)
    );
    """,
)
"""The script at index n takes a file from format version n to n + 1."""

FORMAT_VERSION = len(MIGRATIONS)
