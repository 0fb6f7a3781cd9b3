"""All that the exporter knows of a coding agent. `watched.AGENT` is the one in use.

`beat` imports this at every start, so the events and their decoder load only with a reader.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from muse_exporter.model.events import Event


OnEvent = Callable[["Event", float], None]
"""Takes an event, and the time of the last earlier record that showed the process to be alive."""


class SkipListener(Protocol):
    """Hears of what a reader could not translate."""

    def unknown_record(self, record_type: str) -> None:
        """Notes a record that was skipped because its type is not known."""

    def bad_line(self, cause: str, message: str) -> None:
        """Notes a line that was skipped. `cause` is a metric label, and `message` quotes nothing of the line."""


class LogReader(Protocol):
    """Translates one log's lines, in order, into events."""

    file_time: float
    """Stands in where a record has no real time. The caller keeps it at the file's mtime."""
    log_id: str | None
    sequence: int
    first_at: float | None
    newest_at: float
    alive_at: float
    ends_with_marker: bool
    """The last line stands for a command's output, and has no time of its own."""

    @property
    def has_real_times(self) -> bool:
        """False where the records have no time, or a made-up one."""

    @property
    def flaws(self) -> list[str]:
        """What is wrong with the log as a whole, once it has been read to its end."""

    def read(self, line: bytes) -> None:
        """Translates one line."""

    def is_whole(self, line: bytes) -> bool:
        """Whether a last line that lacks its newline is complete all the same."""


class StoreLayout(NamedTuple):
    """Where an agent keeps its sessions, and what one session's folder holds."""

    default_root: Callable[[], Path]
    sessions_folder: str
    """The folder in the root that holds all sessions."""
    folders_of: Callable[[str], Iterable[Path]]
    """Finds a session's folder in the default store by its id, without a walk of the whole store."""
    log_name: str
    children_folder: str
    """Holds a folder for each child, laid out like the session's own."""
    other_folders: frozenset[str]
    """Those in a session's folder that hold no session."""
    outputs_folder: str
    saved_output: Callable[[str, str], str]
    """Given a task id and a call id, the file that has the whole of a result that was cut."""
    live_output: Callable[[str, str], tuple[str, ...]]
    """Given a task id and a call id, the files that a running command's output may be spooled to."""
    lock_name: str
    """The file that a process keeps locked while it has the session open."""
    lock_owner: Callable[[str], tuple[int | None, str | None]]
    """The pid and the host that a lock file's text names."""


class Adapter(NamedTuple):
    """One coding agent: its names, its files, and a reader for its logs."""

    name: str
    provider: str
    store: StoreLayout
    new_reader: Callable[[OnEvent, SkipListener | None], LogReader]
    process_name: re.Pattern[str]
    is_headless: Callable[[Sequence[str]], bool]
    """Given the command line of the agent's process, whether it runs without a terminal to answer in."""
    session_variable: str
    """The environment variable that gives a command its session's id."""
    call_variable: str
    """The environment variable that gives a command its call's id."""
    workspace_folder: str
    """The agent's own folder in a workspace."""
    resume_command: Callable[[str], tuple[str, ...]]
    """Given a session's id, the command that opens it again."""
    common_tools: tuple[str, ...]
    rarer_tools: tuple[str, ...]
    is_bookkeeping_tool: Callable[[str], bool]
    """Whether a tool only keeps the agent's own plans, goals and subagents."""
