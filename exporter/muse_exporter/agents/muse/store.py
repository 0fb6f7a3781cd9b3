"""The layout of Muse's store: `sessions/YYYY/MM/DD/<session id>/`."""

import re
from collections.abc import Iterator
from pathlib import Path

from muse_exporter.agents.adapter import StoreLayout
from muse_exporter.xdg import xdg_folder

_SESSIONS = "sessions"
_OUTPUTS = "tool-outputs"


def _default_root() -> Path:
    return xdg_folder("XDG_DATA_HOME", ".local/share") / "muse"


def _folders_of(session_id: str) -> Iterator[Path]:
    for month in sorted((_default_root() / _SESSIONS).glob("[0-9]*/[0-9]*"), reverse=True):
        yield from (day / session_id for day in month.iterdir() if (day / session_id).is_dir())


def _live_output(task_id: str, call_id: str) -> tuple[str, ...]:
    """A monitor's spool moves to its task's folder once it has started, and reports differ on its name there."""
    monitor = f"{call_id}-monitor-stdout.txt"
    names = (
        f".spool/{call_id}-bash.txt.tmp",
        f"{task_id}/{monitor}",
        f"{task_id}/{monitor}.tmp",
        f".spool/{monitor}.tmp",
    )
    return tuple(f"{_OUTPUTS}/{name}" for name in names)


def _lock_owner(text: str) -> tuple[int | None, str | None]:
    pid = re.search(r"^pid=([1-9][0-9]{0,8})\s*$", text, re.MULTILINE)
    host = re.search(r"^host=(\S+)", text, re.MULTILINE)
    return int(pid[1]) if pid else None, host[1] if host else None


STORE = StoreLayout(
    default_root=_default_root,
    sessions_folder=_SESSIONS,
    folders_of=_folders_of,
    log_name="session.jsonl",
    children_folder="subagent",
    other_folders=frozenset({_OUTPUTS, "approval-review"}),
    outputs_folder=_OUTPUTS,
    saved_output=lambda task_id, call_id: f"{_OUTPUTS}/{task_id}/{call_id}-bash.txt",
    live_output=_live_output,
    lock_name=".session.lock",
    lock_owner=_lock_owner,
)
